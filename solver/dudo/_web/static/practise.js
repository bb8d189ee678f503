// Practise: spots from rounds among modelled people, graded by what the chosen move costs.

import { adviceByOdds, adviceCard, adviceFigures, gradeBadge, gradeOf } from "./advice.js";
import { board, rulesFold } from "./board.js";
import { oneAtATime } from "./browser.js";
import { dice, installDice, moveLabel, RARE_MOVE } from "./dice.js";
import { bar, busy, button, byId, columns, el, group, heading, hint, panel, problem, redraw } from "./dom.js";
import { advisorOf, describeRules, gameOf, tableFold } from "./forms.js";
import { keep, recall } from "./kept.js";
import { diceCount, percent, randomSeed, sum } from "./numbers.js";
import { tablePanel } from "./seats.js";
import { ask, askAdvisor, roundOf, settings } from "./server.js";

const RECENT_KEPT = 8; // tries of each kind of spot, which decide how often it comes
const RETRY_AFTER = 4; // A missed spot comes back after this many others, and no other comes back in between.
const NO_SCORE = { scores: {}, streak: 0, missed: [], repeatedAt: -RETRY_AFTER };

/** The score, and { table, spot, move, graded }. `table` holds only what the user changed. */
const kept = () => ({ table: {}, ...NO_SCORE, ...recall("practice", {}) });
const change = (fields) => keep("practice", { ...kept(), ...fields });
const total = (field) => sum(Object.values(kept().scores).map((score) => score[field]));

/** A kind of spot, at random. The more of its recent tries were missed, the likelier it is. */
function chooseKind(scores) {
  const weights = Object.keys(settings.kinds).map((kind) => {
    const recent = scores[kind]?.recent ?? [];
    return [kind, 1 + (6 * recent.filter((passed) => !passed).length + 1) / (recent.length + 1)];
  });
  let left = Math.random() * sum(weights.map(([, weight]) => weight));
  return (weights.find(([, weight]) => (left -= weight) < 0) ?? weights[0])[0];
}

/** The fields of the record that a new spot changes. */
async function deal({ table: chosen, scores, missed, repeatedAt }, mayRepeat, signal) {
  if (mayRepeat && missed[0]?.due <= total("tries") && total("tries") > repeatedAt + RETRY_AFTER) {
    return { spot: { ...missed[0], again: true }, missed: missed.slice(1), repeatedAt: total("tries") };
  }
  const table = { ...settings.table, ...chosen };
  const question = { game: gameOf(table), kind: chooseKind(scores), seed: randomSeed() };
  return { spot: { ...(await ask("deal", question, { signal })), table, seed: randomSeed() } };
}

/** Adds the chosen move to the score. Costs are added up in a round's own unit, whatever that of the advice. */
function record(advice, round) {
  const { scores, spot, move, missed, streak } = kept();
  const row = advice.moves.find((each) => each.move === move);
  const passed = ["Best", "Good"].includes(gradeOf(row, advice));
  const before = scores[spot.kind] ?? { tries: 0, passed: 0, cost: 0, recent: [] };
  const cost = before.cost + (row.within_noise ? 0 : (row.loss * round.stake) / advice.stake);
  const recent = [...before.recent, passed].slice(-RECENT_KEPT);
  return change({
    scores: { ...scores, [spot.kind]: { tries: before.tries + 1, passed: before.passed + passed, cost, recent } },
    missed: passed ? missed : [...missed, { ...spot, due: total("tries") + 1 + RETRY_AFTER }],
    streak: passed ? streak + 1 : 0,
    graded: true,
  });
}

function card({ spot, move }, advice, next) {
  if (!move) return [el("h2", spot.bids.length ? "What do you say?" : "What do you open with?"), el("div#progress")];
  if (!advice) return el("div#progress", busy("Grading"));
  const answer = el("div.answer", hint("The advice"), adviceCard(advice));
  const row = advice.moves.find((each) => each.move === move);
  let cost = ` costs ${row.estimated ? "about " : ""}${row.loss.toFixed(3)}.`;
  if (row.within_noise) cost = " is tied with the best.";
  if (row.probability >= RARE_MOVE) cost = ` is what the advice plays ${percent(row.probability)} of the time.`;
  const verdict = el("p#verdict", gradeBadge(gradeOf(row, advice)), " ", moveLabel(move), cost);
  return [el("div.headline", verdict, button("#next.primary", next, { "data-next": true }, "Next")), answer];
}

function scorePanel({ scores, streak }, reset) {
  const tries = total("tries");
  if (!tries) return panel("#score", heading("Your score"), hint("Spots that you miss come back."));
  const kindBar = ([kind, { tries, passed }]) => bar(passed / tries, settings.kinds[kind], `${passed} of ${tries}`);
  const summary = hint(
    `${total("passed")} of ${tries} good or best, and ${streak} in a row. `,
    `Average cost ${(total("cost") / tries).toFixed(3)} of a die. Your weaker kinds of spot come more often.`,
  );
  const again = button(".plain", () => confirm("Forget your score?") && reset(), "Start again");
  return panel("#score", heading("Your score", again), summary, el("ul.bars", Object.entries(scores).map(kindBar)));
}

function spotPanel({ hand: faces, bids: moves, again, table }, round, toMove) {
  const other = (seat) => (round.seats === 2 ? "Opponent" : `Player ${seat + 1}`);
  const names = round.dice.map((_, seat) => (seat === toMove ? "You" : other(seat)));
  const title = `${diceCount(round.total)} on the table${round.game.palifico ? " · palifico" : ""}`;
  const top = heading(title, again && el("span.badge", `Missed before, ${describeRules(table)}`));
  const hand = group(".own-dice", "Your dice", dice(faces));
  return tablePanel({ top, names, counts: round.dice, toMove, hand, moves, placeOf: (step) => step % round.seats });
}

export function practiseScreen(root) {
  let chosen; // the table in the form, which is kept only once a spot has been dealt at it
  const changeTable = (fields) => show({ table: { ...chosen, ...fields } });
  const chooser = () => tableFold({ ...settings.table, ...chosen }, changeTable);
  const work = oneAtATime((error) => redraw(root, chooser(), problem(error.message)));

  /** With `changes`, the next spot is dealt under them. They are kept with it, so that no other tab deals one too. */
  async function load(changes, signal) {
    chosen = changes?.table ?? kept().table;
    if (changes || !kept().spot) {
      const dealt = await deal({ ...kept(), ...changes }, !changes?.table, signal);
      if (!change({ ...changes, ...dealt, move: null, graded: false })) return;
    }
    const { spot: { table, bids, hand, seed = 0 }, move, graded } = kept();
    const round = await roundOf(gameOf(table), signal);
    draw(round, null);
    // With no move yet, this solves the spot while the user thinks. Having `seen` nobody, the agent takes them as set.
    const meanwhile = move && adviceCard(adviceByOdds(round, round.follow(bids), hand));
    const report = (progress) => redraw(byId("progress"), busy(progress), meanwhile);
    const advisor = { ...advisorOf(table, round), seen: {} };
    const advice = await askAdvisor("advice", advisor, { bids, hand, move, seed }, { signal, report });
    if (!move) redraw(byId("progress"));
    else if (graded || record(advice, round)) draw(round, advice);
  }

  function draw(round, advice) {
    const { spot, move } = kept();
    const turn = round.follow(spot.bids);
    const left = [
      spotPanel(spot, round, turn.seat),
      panel("#card", { "aria-live": "polite" }, card(kept(), advice, () => show({}))),
      !move && panel("#moves", board(round, turn.state, (picked) => change({ move: picked }) && show())),
    ];
    const figures = advice && panel("#figures", adviceFigures(advice, move));
    installDice(round);
    redraw(root, chooser(), columns(left, [figures, scorePanel(kept(), () => show(NO_SCORE)), rulesFold(round)]));
    byId("next")?.focus({ preventScroll: true });
  }

  const show = (changes) => work((signal) => load(changes, signal));
  return { show, leave: work, shows: ["practice"] };
}
