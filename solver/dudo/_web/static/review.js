// Review: what each move of an evening cost, and how each player bids.

import { gradeOf } from "./advice.js";
import { getComputedStyle, history } from "./browser.js";
import {
  bar,
  busy,
  button,
  columns,
  countOf,
  dice,
  element,
  heading,
  hint,
  installDice,
  moveLabel,
  oneAtATime,
  pageAddress,
  panel,
  percent,
  problem,
  sum,
} from "./drawing.js";
import { currentEvening, eveningRounds } from "./evening_log.js";
import { adoptStyle } from "./evening_setup.js";
import { describeRules, gameOf } from "./forms.js";
import { keep, recall } from "./kept.js";
import { redraw } from "./keyboard.js";
import { ask, settings } from "./server.js";
import { knownStyles } from "./styles.js";

const SAMPLE_NOTES = `players: Ana 5, Ben 5, Chus 5
Ana: two 3s
Ben: four 5s
Chus: dudo
dice: Ana 13356, Ben 22456, Chus 12345`;

const UNSEEN = "No move of theirs was made with known dice, so nothing can be said.";
const EVIDENCE = {
  little: "There is little evidence for this yet.",
  some: "There is some evidence for this.",
  much: "There is much evidence for this.",
};

const HABITS = {
  bluffs: "Raises with no regard to own dice",
  calls: "Calls a bid less likely than",
  stays: "Just says one more of the same",
};

/** A judged move and its grade, after the words `what`. */
function verdict(move, { rounds }, ...what) {
  const grade = gradeOf(move, rounds[move.round - 1]);
  const better = move.mistake && hint("Better: ", moveLabel(move.better));
  const badge = element("b", { class: `grade ${grade.toLowerCase()}` }, grade);
  return element(
    "li",
    { "data-loss": move.loss },
    element("span", {}, what, moveLabel(move.move), better),
    element("span", { class: "cost" }, move.within_noise ? "" : `${move.loss.toFixed(3)} `, badge),
  );
}

function playerPanel(player, knownAs, review) {
  const { worst } = player;
  if (player.evidence === "none") return panel({ class: "panel reviewed-player" }, heading(player.name), hint(UNSEEN));
  const mistake = (move) =>
    verdict(
      move,
      review,
      hint(`Round ${move.round} · `, dice(move.hand)),
      move.history.length ? ["After ", moveLabel(move.history.at(-1)), " said "] : "Opened ",
    );
  const habit = ([name, text]) => {
    const advised = player.advice_habits && element("small", {}, `The advice: ${percent(player.advice_habits[name])}`);
    return bar(player.habits[name], element("span", {}, text, advised), percent(player.habits[name]));
  };
  function adopt({ target }) {
    if (adoptStyle(knownAs, player.style)) target.textContent = `Advice against ${player.name} now uses this style`;
  }
  const isUser = currentEvening()?.table.players[0].name.toLowerCase() === knownAs.toLowerCase();
  return panel(
    { class: "panel reviewed-player" },
    heading(player.name),
    hint(`${countOf(player.moves, "move")} judged, costing ${player.cost.toFixed(3)} in all.`),
    worst.length > 0 && [element("h3", {}, "Worst mistakes"), element("ol", { class: "reviewed" }, worst.map(mistake))],
    element("h3", {}, "Habits"),
    element("ul", { class: "bars" }, Object.entries(HABITS).map(habit)),
    hint(`${EVIDENCE[player.evidence]} For --against: `, element("code", {}, player.style)),
    !isUser && button({ class: "plain", click: adopt }, "Use this style in the evening"),
  );
}

function roundsPanel(review) {
  const line = (move) => verdict(move, review, `${move.player} `, dice(move.hand), " said ");
  const round = ({ round: number, palifico, text }) => [
    element("h3", {}, `Round ${number}`, palifico && " · palifico"),
    element("ol", { class: "reviewed" }, review.moves.filter((move) => move.round === number).map(line)),
    hint(text),
  ];
  return panel(
    { id: "every-move" },
    heading("Every move"),
    hint(
      "Each is judged by what its player could know then. ",
      "Its cost is the value given up against the best move, where losing a die is worth −1.",
    ),
    review.outcomes.map(round),
  );
}

export function reviewScreen(root) {
  const work = oneAtATime();
  const notes = element("textarea", {
    id: "notes",
    rows: 9,
    wrap: "off",
    placeholder: SAMPLE_NOTES,
    spellcheck: "false",
    autocapitalize: "off",
    "aria-label": "Notes",
    input: typed,
  });
  const [actions, age, status, results] = ["actions", "notes-age", "review-status", "results"].map((id) =>
    element("div", { id })
  );
  const introduction = hint(
    "List the players and their dice, then one move a line. After a call, add whatever dice you saw. ",
    `They are read under the ${describeRules(settings.table)}, unless they start with a line such as `,
    element("code", {}, "rules: perudo"),
    ".",
  );
  root.append(columns(panel({}, heading("Notes"), introduction, notes, actions, status), [age, results]));

  /** `written` is the text as it was taken from an evening, and `seed` is that evening's. */
  const kept = () => recall("notes", { text: "" });
  const change = (fields) => keep("notes", { ...kept(), ...fields });
  const hasEvening = () => currentEvening() && eveningRounds(currentEvening()).rounds.length > 0;
  const isFromEvening = () => kept().written && kept().written !== SAMPLE_NOTES;

  function typed() {
    work();
    for (const part of [age, status, results]) redraw(part);
    change({ text: notes.value, reviewed: false, ...(!notes.value.trim() && { written: null, seed: null }) });
  }

  /** Notes that were typed are not written over unasked. */
  function replaceNotes(text, seed = null) {
    const isTyped = notes.value.trim() && notes.value !== kept().written;
    if (isTyped && !confirm("Replace the notes that are here?")) return false;
    return change({ text: notes.value = text, written: text, seed, reviewed: true });
  }

  /** Notes that were taken from this evening follow it. Once edited, or if from another, they are marked as old. */
  async function followEvening(take, signal) {
    const evening = currentEvening();
    const now = hasEvening() && (take || isFromEvening()) && (await ask("notes", eveningRounds(evening), { signal }));
    const follows = kept().text === kept().written && kept().seed === evening?.seed;
    if (now && (take || (follows && now !== kept().written))) replaceNotes(now, evening.seed);
    const isOld = isFromEvening() && kept().written !== now;
    redraw(age, isOld && element("p", { class: "warning" }, "These notes are not the evening as it stands now."));
  }

  /** Each player is judged as their known style. An evening's notes are judged at that evening's risk. */
  function opponents() {
    const evening = currentEvening();
    const { against, risk } = evening && kept().seed === evening.seed ? evening.table : settings.table;
    const { [evening?.table.players[0].name.toLowerCase()]: _own, ...styles } = knownStyles();
    return { against: against.includes(",") ? "people" : against, styles, risk };
  }

  function review({ take = false, judge = true } = {}) {
    redraw(status, judge && busy("Reading"));
    work(
      async (signal) => {
        await followEvening(take, signal);
        if (!judge || (take && !kept().reviewed)) return redraw(status);
        if (!kept().reviewed && !change({ reviewed: true })) return;
        if (results.dataset.of !== notes.value) redraw(results);
        const question = { notes: notes.value, start: gameOf(settings.table), ...opponents() };
        draw(await ask("review", question, { signal, report: (text) => redraw(status, busy(text)) }));
      },
      (error) => {
        redraw(status, problem(error.message));
        selectLine(Number(error.message.match(/^line (\d+)/)?.[1]));
      },
    );
  }

  function selectLine(number) {
    if (!number) return;
    const lines = notes.value.split("\n");
    const start = sum(lines.slice(0, number - 1).map((line) => line.length + 1));
    notes.focus();
    notes.setSelectionRange(start, start + lines[number - 1].length);
    notes.scrollTo(0, (number - 0.5) * parseFloat(getComputedStyle(notes).lineHeight) - notes.clientHeight / 2);
    status.scrollIntoView({ block: "nearest" });
  }

  function draw(answer) {
    installDice(answer.rounds[0]);
    const players = answer.players.map((player, place) => playerPanel(player, answer.known_as[place], answer));
    redraw(status, element("p", { id: "assumed", class: "hint" }, answer.assumed));
    redraw(results, players, roundsPanel(answer));
    results.dataset.of = notes.value;
    results.firstChild.scrollIntoView({ block: "nearest" });
  }

  function show() {
    const take = hasEvening() && pageAddress().get("from") === "evening";
    history.replaceState(null, "", "#screen=review");
    notes.value = kept().text;
    redraw(results);
    const other = hasEvening()
      ? button({ class: "plain", click: () => review({ take: true }) }, "Take this evening")
      : button({ class: "plain", click: () => replaceNotes(SAMPLE_NOTES) && review() }, "Try an example");
    const run = button({ id: "run-review", class: "primary", click: () => review() }, "Review");
    redraw(actions, element("div", { class: "actions" }, run, other));
    review({ take, judge: Boolean(take || kept().reviewed) });
  }

  return { show, leave: () => work(), shows: ["notes", "evening"] };
}
