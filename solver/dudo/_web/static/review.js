// Review: what each move of an evening cost, and how each player bids.

import { gradeBadge, gradeOf } from "./advice.js";
import { getComputedStyle, history, oneAtATime, pageAddress } from "./browser.js";
import { dice, installDice, moveLabel } from "./dice.js";
import { bar, busy, button, columns, el, heading, hint, panel, problem, redraw } from "./dom.js";
import { currentEvening, roundAsked, roundsPlayed } from "./evening_log.js";
import { adoptStyle } from "./evening_setup.js";
import { describeRules, gameOf } from "./forms.js";
import { keep, recall } from "./kept.js";
import { countOf, percent, sum } from "./numbers.js";
import { knownStyles } from "./players.js";
import { ask, settings } from "./server.js";

const SAMPLE = `players: Ana 5, Ben 5, Chus 5
Ana: two 3s
Ben: four 5s
Chus: dudo
dice: Ana 13356, Ben 22456, Chus 12345`;

const HABITS = {
  bluffs: "Raises with no regard to own dice",
  calls: "Calls a bid less likely than",
  stays: "Just says one more of the same",
  believes: "Believes earlier bids",
  opens: "Opens high",
};

/** The `text`, whether it is `reviewed`, and if it was taken from an evening, as `written` and with its `seed`. */
const kept = () => recall("notes", { text: "" });
const change = (fields) => keep("notes", { ...kept(), ...fields });
const hasEvening = () => currentEvening() && roundsPlayed(currentEvening()).length > 0;
const ownName = () => currentEvening()?.names[0].toLowerCase();

/** A judged move and its grade, after the words `what`. */
function verdict(move, { rounds }, ...what) {
  const better = move.mistake && hint("Better: ", moveLabel(move.better));
  const cost = [!move.within_noise && `${move.loss.toFixed(3)} `, gradeBadge(gradeOf(move, rounds[move.round - 1]))];
  return el("li", el("span", what, moveLabel(move.move), better), el("span.cost", cost));
}

function playerFindings({ name, moves, cost, worst, habits, advice_habits: advised, evidence, style }, review) {
  if (evidence === "none") return hint("No move of theirs was made with known dice, so nothing can be said.");
  function mistake(move) {
    const what = move.history.length ? ["After ", moveLabel(move.history.at(-1)), " said "] : "Opened ";
    return verdict(move, review, hint(`Round ${move.round} · `, dice(move.hand)), what);
  }
  function habit([key, share]) {
    return bar(share, el("span", HABITS[key], el("small", `The advice: ${percent(advised[key])}`)), percent(share));
  }
  function adopt({ target }) {
    if (adoptStyle(name, style)) target.textContent = `Advice against ${name} now uses this style`;
  }
  return [
    hint(`${countOf(moves, "move")} judged, costing ${cost.toFixed(3)} in all.`),
    worst.length > 0 && [el("h3", "Worst mistakes"), el("ol.reviewed", worst.map(mistake))],
    [el("h3", "Habits"), el("ul.bars", Object.entries(habits).map(habit))],
    hint(`There is ${evidence} evidence for this. For --against: `, el("code", style)),
    name.toLowerCase() !== ownName() && button(".plain", adopt, "Use this style in the evening"),
  ];
}

function findings(review) {
  const line = (move) => verdict(move, review, `${move.player} `, dice(move.hand), " said ");
  const rounds = review.outcomes.map(({ round, palifico, text }) => [
    el("h3", `Round ${round}`, palifico && " · palifico"),
    el("ol.reviewed", review.moves.filter((move) => move.round === round).map(line)),
    hint(text),
  ]);
  const how = hint(
    "Each is judged by what its player could know then. ",
    "Its cost is the value given up against the best move, where losing a die is worth −1.",
  );
  const playerPanel = (player) => panel(".reviewed-player", heading(player.name), playerFindings(player, review));
  return [review.players.map(playerPanel), panel("#every-move", heading("Every move"), how, rounds)];
}

/** Each player is judged as their known style. An evening's notes are judged as that evening was advised. */
function opponents() {
  const evening = currentEvening();
  const seen = evening && kept().seed === evening.seed ? { known: evening.known } : null;
  const { against, risk } = seen ? evening.table : settings.table;
  const { [ownName()]: _own, ...styles } = knownStyles();
  return { against: against.includes(",") ? "people" : against, styles, risk, seen };
}

function selectLine(notes, number) {
  const lines = notes.value.split("\n");
  const start = sum(lines.slice(0, number - 1).map((line) => line.length + 1));
  notes.focus();
  notes.setSelectionRange(start, start + lines[number - 1].length);
  notes.scrollTo(0, (number - 0.5) * parseFloat(getComputedStyle(notes).lineHeight) - notes.clientHeight / 2);
}

export function reviewScreen(root) {
  const plainText = { wrap: "off", spellcheck: "false", autocapitalize: "off" };
  const notes = el("textarea#notes", plainText, { rows: 9, placeholder: SAMPLE, "aria-label": "Notes", input: typed });
  const [actions, status] = [el("div.actions"), el("div#review-status")];
  const [age, results] = [el("p#notes-age.warning"), el("div#results")];
  const introduction = hint(
    "List the players and their dice, then one move a line. After a call, add whatever dice you saw. ",
    `They are read under the ${describeRules(settings.table)}, unless they start with a line such as `,
    [el("code", "rules: perudo"), "."],
  );
  root.append(columns(panel("", heading("Notes"), introduction, notes, actions, status), [age, results]));

  const work = oneAtATime(({ message }) => {
    redraw(status, problem(message));
    const [, line] = message.match(/^line (\d+)/) ?? [];
    if (line) selectLine(notes, Number(line));
    status.scrollIntoView({ block: "nearest" });
  });

  function typed() {
    work();
    for (const part of [age, status, results]) redraw(part);
    change({ text: notes.value, reviewed: false, ...(!notes.value.trim() && { written: null, seed: null }) });
  }

  /** Notes that were typed are not written over unasked. */
  function replaceNotes(text, seed = null) {
    const isTyped = notes.value.trim() && notes.value !== kept().written;
    if (isTyped && !confirm("Replace the notes that are here?")) return false;
    redraw(results);
    return change({ text: notes.value = text, written: text, seed, reviewed: true });
  }

  /** Notes that were taken from this evening follow it. Once edited, or if from another, they are marked as old. */
  async function followEvening(take, signal) {
    const evening = currentEvening();
    const wasTaken = () => kept().written && kept().written !== SAMPLE;
    const rounds = hasEvening() && (take || wasTaken()) && roundsPlayed(evening).map(roundAsked);
    const now = rounds && await ask("notes", { names: evening.names, rounds }, { signal });
    const follows = kept().text === kept().written && kept().seed === evening?.seed;
    if (now && (take || (follows && now !== kept().written))) replaceNotes(now, evening.seed);
    redraw(age, wasTaken() && kept().written !== now && "These notes are not the evening as it stands now.");
  }

  /** Judges the notes, if they are marked to be. With `take`, those of the evening replace them first. */
  async function judge(take, signal) {
    await followEvening(take, signal);
    if (!kept().reviewed) return redraw(status);
    const report = (text) => redraw(status, busy(text));
    report("Reading");
    const question = { notes: notes.value, start: gameOf(settings.table), ...opponents() };
    const review = await ask("review", question, { signal, report });
    installDice(review.rounds[0]);
    redraw(status, el("p#assumed.hint", review.assumed));
    redraw(results, findings(review));
    results.firstChild.scrollIntoView({ block: "nearest" });
  }

  function show() {
    const review = (take = false) => work((signal) => judge(take, signal));
    const other = hasEvening()
      ? button(".plain", () => review(true), "Take this evening")
      : button(".plain", () => replaceNotes(SAMPLE) && review(), "Try an example");
    redraw(actions, button("#run-review.primary", () => change({ reviewed: true }) && review(), "Review"), other);
    redraw(results);
    notes.value = kept().text;
    review(hasEvening() && pageAddress().get("from") === "evening");
    history.replaceState(null, "", "#screen=review");
  }

  return { show, leave: work, shows: ["notes", "evening"] };
}
