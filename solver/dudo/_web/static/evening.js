// Evening: follow a real game, and advise the user at each of their turns.

import { adviceByOdds, adviceCard, adviceFigures } from "./advice.js";
import { board, markTiles, rulesFold } from "./board.js";
import { oneAtATime } from "./browser.js";
import { installDice, isBid } from "./dice.js";
import { busy, button, byId, columns, el, heading, hint, panel, problem, redraw } from "./dom.js";
import { chairOfMove, currentEvening, describeEntry, eveningLog, roundAsked, turnSeed } from "./evening_log.js";
import { heldDice, lacksDice, outcomeChoices, prompting, shownDice, untidyFold } from "./evening_round.js";
import { keepDraft, openForm } from "./evening_setup.js";
import { describeRules } from "./forms.js";
import { keep } from "./kept.js";
import { toast } from "./notices.js";
import { countOf, diceCount, sum } from "./numbers.js";
import { advisorAt } from "./players.js";
import { tablePanel } from "./seats.js";
import { ask, askAdvisor, knownRound, roundOf } from "./server.js";

const OUTCOMES_FETCHED = 3; // The next round's rules come ahead for so many, so that it can be entered with no server.
const LINKS = {
  "Correct the table": "#screen=evening&form=correct",
  "Review the evening": "#screen=review&from=evening",
  "New evening": "#screen=evening&form=new",
};
const links = () => el("div.actions", Object.entries(LINKS).map(([text, href]) => el("a.plain", { href }, text)));

/** Has the server load all that this round may need, and then solve the user's duels that may follow it. */
async function solveAhead(evening, signal) {
  const { position } = evening.round;
  for (const each of [position, ...await ask("ahead", { position }, { signal })]) {
    if (each.chairs.includes(0)) await askAdvisor("ready", advisorAt(evening, each), { ahead: true }, { signal });
  }
}

export function eveningScreen(root) {
  let evening, played, names; // `played` is the round in play, as the log has it.
  let round, turn; // These are null until the server has given the round's rules.
  let solvingAhead = null;
  const workAhead = oneAtATime();
  const work = oneAtATime((error) => redraw(byId("card") ?? root, problem(error.message)));

  const rewrite = (entries, options) => keep("evening", entries) && show(options);
  const enter = (entry) => rewrite([...eveningLog(), entry]);
  const play = (move) => enter({ move });
  const undoButton = () => button("#undo.quiet", undo, { "data-repeats": "undo" }, "Undo");

  function undo() {
    const last = eveningLog().at(-1);
    if (!keep("evening", eveningLog().slice(0, -1))) return;
    if (!eveningLog().length) keepDraft(last.table);
    toast("Undid ", describeEntry(last, currentEvening()), ".");
    show();
  }

  /** Typing replaces its own last entry, so that Undo takes back the dice shown in one step. */
  function typeShown(chair, text, hand) {
    const earlier = eveningLog().at(-1).shown ? eveningLog().slice(0, -1) : eveningLog();
    rewrite([...earlier, { shown: { ...played.shown, [chair]: { text, hand } } }], { typing: true });
  }

  function show({ typing = false } = {}) {
    evening = currentEvening();
    const form = openForm(evening, show);
    if (form) return work(() => redraw(root, form));
    [played, names] = [evening.round, evening.names];
    work(played.position.game ? (signal) => follow(typing, signal) : drawWinner);
  }

  /** Draws the round, and then asks the server for what it lacks. */
  async function follow(typing, signal) {
    const { position, leaving } = played;
    round = leaving === undefined ? knownRound(position.game) : null;
    if (typing) redraw(byId("card"), card()); // Drawing the field again would close a phone's keyboard.
    else draw();
    if (leaving !== undefined) {
      const later = await ask("leave", { position, chair: leaving }, { signal });
      const others = eveningLog().filter((entry) => entry.position || !("left" in entry));
      return rewrite([...others, { left: leaving, position: later }]);
    }
    if (!round) {
      round = await roundOf(position.game, signal);
      draw();
    }
    if (turn.ending) await askOutcomes(signal);
    else if (position.chairs.includes(0)) await advise(signal);
  }

  async function askOutcomes(signal) {
    const outcomes = await ask("outcomes", roundAsked(played), { signal });
    redraw(byId("card"), card(outcomes));
    const games = outcomes.slice(0, OUTCOMES_FETCHED).map(({ position }) => position.game);
    await Promise.all(games.map((game) => game && roundOf(game, signal)));
  }

  async function advise(signal) {
    const advisor = advisorAt(evening, played.position);
    if (solvingAhead !== JSON.stringify(advisor)) workAhead((signal) => solveAhead(evening, signal));
    solvingAhead = JSON.stringify(advisor);
    const [isOwnTurn, hand] = [chairOfMove(played) === 0 && !lacksDice(played), played.hand];
    function report(progress) {
      redraw(byId("progress"), busy(progress));
      if (isOwnTurn && !byId("caveat")) redraw(byId("card"), adviceCard(adviceByOdds(round, turn, hand), play));
    }
    const question = { bids: turn.bids, hand, seed: turnSeed(evening) };
    if (isOwnTurn) drawAdvice(await askAdvisor("advice", advisor, question, { signal, report }));
    else await ask("ready", advisor, { signal, report });
    redraw(byId("progress"));
  }

  function drawAdvice(advice) {
    const takenFor = advice.against.map((model, seat) => model && ` ${names[played.position.chairs[seat]]}: ${model}.`);
    redraw(byId("card"), adviceCard(advice, play));
    redraw(byId("figures"), adviceFigures(advice), hint("How they are taken to bid.", takenFor));
    markTiles(byId("moves"), advice.moves);
  }

  function card(outcomes) {
    if (turn?.ending) return outcomeChoices(round, turn, outcomes, names, enter);
    return prompting(played, round, turn, names, enter);
  }

  function drawWinner() {
    const winner = played.position.chairs[0];
    const title = heading(winner ? `${names[winner]} wins` : "You win!", undoButton());
    redraw(root, panel("#winner", title, hint(`After ${countOf(evening.finished.length, "round")}.`), links()));
  }

  function drawTable(hasEnded) {
    const { position: { dice: counts, palifico }, moves } = played;
    const title = `Round ${evening.finished.length + 1} · ${diceCount(sum(counts))}${palifico ? " · palifico" : ""}`;
    const rules = el("small#rules-name", describeRules(evening.table));
    const top = el("div.heading", el("div", el("h2", title), rules), undoButton());
    const hand = counts[0] > 0 && !(hasEnded && lacksDice(played)) && heldDice(played, enter);
    const placeOf = (step) => chairOfMove(played, step);
    return tablePanel({ top, names, counts, toMove: hasEnded ? null : chairOfMove(played), hand, moves, placeOf });
  }

  function draw() {
    const hasEnded = !played.moves.every(isBid);
    turn = round?.follow(played.moves);
    installDice(round ?? played.position.game);
    const moves = round && (hasEnded ? shownDice(played, round, names, typeShown) : board(round, turn.state, play));
    const left = [
      drawTable(hasEnded),
      panel(hasEnded ? "#card" : "#card.steady", { "aria-live": "polite" }, card()),
      panel("#moves", moves ?? busy("Waiting for the server"), el("div#progress")),
      round && !hasEnded && untidyFold(played, round, turn, names, enter),
    ];
    redraw(root, columns(left, [panel("#figures"), links(), round && rulesFold(round)]));
  }

  /** Digits add a die to the hand, and u undoes. */
  const onKey = (key) => byId(key === "u" ? "undo" : `face-${key}`)?.click();
  const leave = () => Promise.all([work(), workAhead()]);
  return { show, onKey, leave, shows: ["evening", "styles"] };
}
