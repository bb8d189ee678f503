// Practise: spots from rounds among modelled people, graded by what the chosen move costs.

import { adviceCard, adviceFigures, gradeOf, PASSING } from "./advice.js";
import { bidList, board, nameLabel, RARE_MOVE, rulesFold, seating } from "./board.js";
import {
  bar,
  busy,
  button,
  byId,
  columns,
  dice,
  diceCount,
  element,
  heading,
  hint,
  installDice,
  moveLabel,
  oneAtATime,
  panel,
  percent,
  problem,
  randomSeed,
  sum,
} from "./drawing.js";
import { advisorOf, describeRules, gameOf, tableFold } from "./forms.js";
import { keep, recall } from "./kept.js";
import { redraw } from "./keyboard.js";
import { ask, askAdvice, roundOf, settings } from "./server.js";

const RECENT_KEPT = 8;
const RETRY_AFTER = 4; // A missed spot comes back after this many others, and no other comes back in between.
const NO_SCORE = { scores: {}, streak: 0, missed: [], repeatedAt: -RETRY_AFTER };

/** A kind of spot, at random. The more of its recent tries were missed, the likelier it is. */
function chooseKind(scores) {
  const weights = Object.keys(settings.kinds).map((kind) => {
    const recent = scores[kind]?.recent ?? [];
    return [kind, 1 + (6 * recent.filter((passed) => !passed).length + 1) / (recent.length + 1)];
  });
  let left = Math.random() * sum(weights.map(([, weight]) => weight));
  return (weights.find(([, weight]) => (left -= weight) < 0) ?? weights[0])[0];
}

export function practiseScreen(root) {
  const work = oneAtATime();
  let round, advice, fault;

  /** The score, and { table, spot, move, graded }. `table` holds only what the user changed. */
  const kept = () => ({ table: {}, ...NO_SCORE, ...recall("practice", {}) });
  const tries = () => sum(Object.values(kept().scores).map((score) => score.tries));
  const change = (fields) => keep("practice", { ...kept(), ...fields });
  const report = (progress) => byId("progress") && redraw(byId("progress"), progress && busy(progress));

  /** The fields of the record that a new spot changes. */
  async function deal({ table: chosen, scores, missed, repeatedAt }, signal, mayRepeat) {
    if (mayRepeat && missed[0]?.due <= tries() && tries() > repeatedAt + RETRY_AFTER) {
      return { spot: { ...missed[0], again: true }, missed: missed.slice(1), repeatedAt: tries() };
    }
    const table = { ...settings.table, ...chosen };
    const question = { game: gameOf(table), kind: chooseKind(scores), seed: randomSeed() };
    return { spot: { ...(await ask("deal", question, { signal })), table, seed: randomSeed() } };
  }

  function record(row) {
    const { scores, spot, missed, streak } = kept();
    const passed = PASSING.includes(gradeOf(row, round));
    const before = scores[spot.kind] ?? { tries: 0, passed: 0, cost: 0, recent: [] };
    const score = {
      tries: before.tries + 1,
      passed: before.passed + passed,
      cost: before.cost + (row.within_noise ? 0 : row.loss),
      recent: [...before.recent, passed].slice(-RECENT_KEPT),
    };
    return change({
      scores: { ...scores, [spot.kind]: score },
      missed: passed ? missed : [...missed, { ...spot, due: tries() + 1 + RETRY_AFTER }],
      streak: passed ? streak + 1 : 0,
      graded: true,
    });
  }

  /** With `changes`, the next spot is dealt under them. They are kept with it, so that no other tab deals one too. */
  function update(changes = null) {
    fault = null;
    work(
      async (signal) => {
        if (changes || !kept().spot) {
          const dealt = await deal({ ...kept(), ...changes }, signal, !changes?.table);
          if (!change({ ...changes, ...dealt, move: null, graded: false })) return;
        }
        const { spot, move, graded } = kept();
        round = await roundOf(gameOf(spot.table), signal);
        installDice(round);
        hear(null);
        // With no move yet, this solves the spot while the user thinks.
        const question = { bids: spot.bids, hand: spot.hand, move, seed: spot.seed ?? 0 };
        const meanwhile = (byOdds) => move && hear(byOdds);
        const answer = await askAdvice(advisorOf(spot.table, round), question, { signal, report, meanwhile });
        if (!move) return report(null);
        if (graded || record(answer.moves.find((row) => row.move === move))) hear(answer);
      },
      (error) => {
        fault = error.message;
        draw({ ...kept().table, ...changes?.table });
      },
    );
  }

  function hear(news) {
    advice = news;
    draw(kept().table);
  }

  function card() {
    const { spot, move: chosen } = kept();
    const progress = element("div", { id: "progress" }, chosen && busy("Grading"));
    const answer = advice && element("div", { class: "answer" }, hint("The advice"), adviceCard(advice));
    if (!chosen) return [element("h2", {}, spot.bids.length ? "What do you say?" : "What do you open with?"), progress];
    if (!advice || advice.source === "odds") return [progress, answer];
    const row = advice.moves.find(({ move }) => move === chosen);
    const grade = gradeOf(row, round);
    let cost = ` costs ${row.estimated ? "about " : ""}${row.loss.toFixed(3)}.`;
    if (row.within_noise) cost = " is tied with the best.";
    if (row.probability >= RARE_MOVE) cost = ` is what the advice plays ${percent(row.probability)} of the time.`;
    return [
      element(
        "div",
        { class: "headline" },
        element(
          "p",
          { id: "verdict" },
          element("b", { class: `grade ${grade.toLowerCase()}` }, grade),
          " ",
          moveLabel(row.move),
          cost,
        ),
        button({ id: "next", class: "primary", "data-next": "", click: () => update({}) }, "Next"),
      ),
      answer,
    ];
  }

  function score() {
    const scores = Object.entries(kept().scores);
    const total = (field) => sum(scores.map(([, each]) => each[field]));
    const kindBar = ([kind, { tries, passed }]) => bar(passed / tries, settings.kinds[kind], `${passed} of ${tries}`);
    const reset = () => confirm("Forget your score?") && update(NO_SCORE);
    return panel(
      { id: "score" },
      heading("Your score", tries() > 0 && button({ class: "plain", click: reset }, "Start again")),
      hint(
        tries()
          ? [
            `${total("passed")} of ${tries()} good or best, and ${kept().streak} in a row. `,
            `Average cost ${(total("cost") / tries()).toFixed(3)}. Your weaker kinds of spot come more often.`,
          ]
          : "Spots that you miss come back.",
      ),
      element("ul", { class: "bars" }, scores.map(kindBar)),
    );
  }

  function draw(chosen) {
    const chooser = tableFold(
      { ...settings.table, ...chosen },
      (fields) => update({ table: { ...chosen, ...fields } }),
    );
    if (fault) return redraw(root, chooser, problem(fault));
    const { spot, move } = kept();
    const turn = round.follow(spot.bids);
    const other = (seat) => (round.seats === 2 ? "Opponent" : `Player ${seat + 1}`);
    const names = round.dice.map((_, seat) => (seat === turn.seat ? "You" : other(seat)));
    const nameAt = (step) => nameLabel(names[step % round.seats], names);
    const title = `${diceCount(round.total)} on the table${round.game.palifico ? " · palifico" : ""}`;
    const again = spot.again && element("span", { class: "badge" }, `Missed before, ${describeRules(spot.table)}`);
    const ownDice = element("div", { class: "own-dice", role: "group", "aria-label": "Your dice" }, dice(spot.hand));
    const choose = (picked) => change({ move: picked }) && update();
    const left = [
      panel(
        { id: "dealt" },
        heading(title, again),
        seating(round.dice, nameAt, turn.seat),
        element("div", { class: "in-play" }, ownDice, bidList(spot.bids, nameAt)),
      ),
      panel({ id: "card", "aria-live": "polite" }, card()),
      !move && panel({ id: "moves" }, board(round, turn.state, null, choose)),
    ];
    const figures = advice && panel({ id: "figures" }, adviceFigures(advice, round, move));
    redraw(root, chooser, columns(left, [figures, score(), rulesFold(round)]));
    byId("next")?.focus({ preventScroll: true });
  }

  return { show: () => update(), leave: () => work(), shows: ["practice"] };
}
