// Evening: follow a real game, and advise the user at each of their turns.

import { adviceCard, adviceFigures } from "./advice.js";
import { bidList, board, dicePad, heldDice, markTile, nameLabel, rulesFold, seating } from "./board.js";
import { history, scrollTo } from "./browser.js";
import {
  busy,
  button,
  byId,
  columns,
  countOf,
  diceCount,
  element,
  heading,
  hint,
  installDice,
  isBid,
  moveLabel,
  oneAtATime,
  pageAddress,
  panel,
  percent,
  present,
  problem,
  sum,
} from "./drawing.js";
import {
  chairOfMove,
  currentEvening,
  describeEntry,
  readEvening,
  roundAsked,
  turnSeed,
  withEntry,
} from "./evening_log.js";
import { outcomeChoices, shownDice, untidyFold } from "./evening_round.js";
import { formLeftOpen, keepDraft, setupForm } from "./evening_setup.js";
import { describeRules } from "./forms.js";
import { keep, recall } from "./kept.js";
import { redraw } from "./keyboard.js";
import { toast } from "./notices.js";
import { ask, askAdvice, knownRound, roundOf } from "./server.js";
import { styleOf } from "./styles.js";

const OUTCOMES_FETCHED = 3;

/** What the advisor needs to know of a position. */
function advisorAt({ players, risk }, { chairs, game }) {
  const styles = chairs.map((chair) => chair && styleOf(players[chair]));
  const others = new Set(styles.filter(Boolean));
  return { game, against: others.size === 1 ? [...others][0] : styles.map((style) => style || "me"), risk };
}

/** Has the server solve this round's table, and then the user's duels that may follow it. */
async function solveAhead(table, position, signal) {
  await ask("ready", advisorAt(table, position), { signal });
  for (const later of await ask("ahead", { position }, { signal })) {
    if (later.chairs.includes(0)) await ask("ready", advisorAt(table, later), { signal });
  }
}

export function eveningScreen(root) {
  const [work, workAhead] = [oneAtATime(), oneAtATime()];
  let evening, round, turn; // The last two are null until the server has given the round's rules.
  let answer = {}; // The latest from the server: { error }, { advice } or { outcomes }.
  let solvingAhead = null;

  const log = () => recall("evening", []);
  const nameOf = (chair) => evening.table.players[chair].name;
  const labelOf = (chair) => nameLabel(nameOf(chair), evening.table.players.map(({ name }) => name));
  const ownSeat = () => evening.round.position.chairs.indexOf(0);
  const chairToMove = () => chairOfMove(evening.round, evening.round.moves.length);
  const hasEnded = () => !evening.round.moves.every(isBid);
  const diceMissing = () => evening.round.hand.length < evening.round.position.dice[0];

  const rewrite = (entries, options) => keep("evening", entries) && update(options);
  const enter = (entry) => rewrite(withEntry(log(), entry));
  const play = (move) => enter({ move });

  function undo() {
    const [earlier, last] = [log().slice(0, -1), log().at(-1)];
    if (!keep("evening", earlier)) return;
    if (!earlier.length) keepDraft({ draft: last.table, correcting: false });
    toast("Undid ", describeEntry(last, readEvening(earlier)), ".");
    update();
  }

  /** Typing replaces its own last entry, so that Undo takes back the dice shown in one step. */
  function typeShown(chair, text, hand) {
    const entry = { shown: { ...evening.round.shown, [chair]: { text, hand } } };
    rewrite([...(log().at(-1).shown ? log().slice(0, -1) : log()), entry], { typing: true });
  }

  function update({ typing = false } = {}) {
    [evening, answer] = [currentEvening(), {}];
    const form = evening ? pageAddress().get("form") : "new";
    if (form) return work(() => redraw(root, setupForm(evening, form === "correct", closeForm)));
    if (!evening.round.position.game) return work(drawWinner);
    work(
      async (signal) => {
        const { position, leaving } = evening.round;
        round = leaving === undefined ? knownRound(position.game) : null;
        if (typing) hear({}); // Drawing the field again would close a phone's keyboard.
        else draw();
        if (leaving !== undefined) {
          const later = await ask("leave", { position, chair: leaving }, { signal });
          return rewrite([...log().filter((entry) => entry.position || !("left" in entry)), {
            left: leaving,
            position: later,
          }]);
        }
        if (!round) {
          round = await roundOf(position.game, signal);
          draw();
        }
        await askAboutTurn(signal);
      },
      (error) => (round ? hear({ error }) : redraw(root, problem(error.message), undoButton(), tools())),
    );
  }

  async function askAboutTurn(signal) {
    const { position, hand } = evening.round;
    if (turn.ending) {
      const outcomes = await ask("outcomes", roundAsked(evening.round), { signal });
      hear({ outcomes });
      // With the next round's rules at hand, it can be entered even if the server goes away.
      const games = present(outcomes.slice(0, OUTCOMES_FETCHED).map((outcome) => outcome.position.game));
      return Promise.all(games.map((game) => roundOf(game, signal)));
    }
    if (ownSeat() < 0) return;
    const advisor = advisorAt(evening.table, position);
    if (solvingAhead !== JSON.stringify(advisor)) workAhead((signal) => solveAhead(evening.table, position, signal));
    solvingAhead = JSON.stringify(advisor);

    const report = (progress) => redraw(byId("progress"), busy(progress));
    if (chairToMove() === 0 && !diceMissing()) {
      const question = { bids: turn.bids, hand, seed: turnSeed(evening) };
      hear({ advice: await askAdvice(advisor, question, { signal, report, meanwhile: (advice) => hear({ advice }) }) });
    } else {
      await ask("ready", advisor, { signal, report });
    }
    redraw(byId("progress"));
  }

  function hear(news) {
    answer = news;
    redraw(byId("card"), card());
    redraw(byId("figures"), answer.advice && adviceFigures(answer.advice, round));
    if (answer.advice?.source === "odds") return;
    for (const { move, probability } of answer.advice?.moves ?? []) markTile(byId("moves"), move, probability);
  }

  function closeForm() {
    history.replaceState(null, "", "#screen=evening");
    update();
    scrollTo(0, 0);
  }

  const undoButton = () => button({ id: "undo", class: "quiet", "data-repeats": "undo", click: undo }, "Undo");
  const link = (address, text) => element("a", { class: "plain", href: `#${address}` }, text);
  const tools = () =>
    element(
      "div",
      { class: "actions" },
      link("screen=evening&form=correct", "Correct the table"),
      link("screen=review&from=evening", "Review the evening"),
      link("screen=evening&form=new", "New evening"),
    );

  function drawWinner() {
    const winner = evening.round.position.chairs[0];
    const title = heading(winner ? `${nameOf(winner)} wins` : "You win!", undoButton());
    redraw(root, panel({ id: "winner" }, title, hint(`After ${countOf(evening.finished.length, "round")}.`), tools()));
  }

  function card() {
    if (answer.error) return problem(answer.error.message);
    if (answer.advice) return adviceCard(answer.advice, play);
    if (turn?.ending) return outcomeChoices(round, turn, answer.outcomes, nameOf, (outcome) => enter({ outcome }));
    const { position, hand, moves, leaving } = evening.round;
    if (leaving !== undefined) return element("h2", {}, `${nameOf(leaving)} leaves`);
    const ownTitle = moves.length ? "Your turn" : "You open";
    const othersTitle = `What does ${nameOf(chairToMove())} ${moves.length ? "say" : "open with"}?`;
    const add = (face) => enter({ hand: [...hand, face] });
    return [
      element("h2", {}, diceMissing() ? "Tap in your dice" : chairToMove() ? othersTitle : ownTitle),
      diceMissing() && dicePad(position.game.faces, add),
      round && turnHint(),
    ];
  }

  function turnHint() {
    if (!diceMissing() && chairToMove() === 0) return busy("Thinking");
    if (ownSeat() < 0) {
      return hint("You are out, so there is no more advice. Go on entering the others' moves, or start a new evening.");
    }
    if (round.game.palifico && !turn.standing) return hint(Object.fromEntries(round.explained).Palifico);
    if (diceMissing()) return hint("Then tap each bid below as it is said.");
    const row = round.findHand(ownSeat(), evening.round.hand);
    const truth = turn.standing && percent(round.chanceTrue(ownSeat(), turn)[row]);
    return hint(
      "Tap it below.",
      truth && [" From your dice alone, ", moveLabel(turn.standing), ` is true ${truth} of the time.`],
    );
  }

  function tablePanel() {
    const { position, hand, moves } = evening.round;
    const title = present([
      `Round ${evening.finished.length + 1}`,
      diceCount(sum(position.dice)),
      position.palifico && "palifico",
    ]).join(" · ");
    const rules = element("small", { id: "rules-name" }, describeRules(evening.table));
    const showsHand = ownSeat() >= 0 && !(hasEnded() && diceMissing());
    return panel(
      { id: "table" },
      element("div", { class: "heading" }, element("div", {}, element("h2", {}, title), rules), undoButton()),
      seating(position.dice, labelOf, hasEnded() ? null : chairToMove()),
      element(
        "div",
        { class: "in-play" },
        showsHand && heldDice(position.dice[0], hand, (faces) => enter({ hand: faces })),
        bidList(moves, (step) => labelOf(chairOfMove(evening.round, step))),
      ),
    );
  }

  function movesPanel() {
    if (!round) return busy("Waiting for the server");
    return turn.ending ? shownDice(round, evening.round, nameOf, typeShown) : board(round, turn.state, null, play);
  }

  function draw() {
    const { position, moves } = evening.round;
    turn = round?.follow(moves);
    installDice(round ?? position.game);
    const left = [
      tablePanel(),
      panel({ id: "card", class: hasEnded() ? "panel" : "panel steady", "aria-live": "polite" }, card()),
      panel({ id: "moves" }, movesPanel(), element("div", { id: "progress" })),
      round && !turn.ending && untidyFold(round, turn, position, nameOf, enter),
    ];
    redraw(root, columns(left, [panel({ id: "figures" }), tools(), round && rulesFold(round)]));
  }

  /** Digits add a die to the hand. */
  function onKey({ key }) {
    if (key === "u" && byId("undo")) undo();
    if (/^[1-9]$/.test(key)) root.querySelector(`.pad [data-face="${key}"]`)?.click();
  }

  function show() {
    const form = formLeftOpen();
    if (form) history.pushState(null, "", `#screen=evening&form=${form}`);
    update();
  }

  function leave() {
    work();
    workAhead();
  }

  return { show, onKey, leave, shows: ["evening", "styles"] };
}
