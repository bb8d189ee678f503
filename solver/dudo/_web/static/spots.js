// A spot is the answer for every hand at one turn. tables.py writes the solved ones.

import { faceOf, isBid, moveHue, quantityOf } from "./dice.js";
import { largest, normalised, sum } from "./numbers.js";
import { ENDINGS } from "./round.js";

const PATTERNS = ["solid", "stripes", "dots", "bars"];

/** A spot with no solving, as `dudo advise --seconds 0` gives it: every bid is taken to be called at once. */
export function spotByOdds(round, { bids, seat, state, standing }) {
  const legal = round.legal(state);
  const lowest = legal.filter((bid) => bid === legal.find((each) => faceOf(each) === faceOf(bid)));
  // Highest first: of two equally safe bids, the higher leaves the next player less room.
  const moves = [...lowest.reverse(), ...round.endings[state]];
  const showdowns = moves.map((move) => round.follow([...bids, move, "call"]));
  const scores = (table, score) =>
    showdowns.map((end) => round.expected(seat, end.state, (count) => score(round.settled(table, end, count)[seat])));
  const [values, wins] = [scores("payoffs", Number), scores("changes", (change) => change >= 0)];
  const best = round.matches(seat, state).map((held, hand) => {
    // An ending that the hand's own dice prove wrong is a last resort.
    const hopeless = (move) => !isBid(move) && held >= quantityOf(standing) + ENDINGS.indexOf(move);
    const worth = moves.map((move, column) => values[column][hand] - 1000 * hopeless(move));
    return worth.findIndex((value) => value > largest(worth) - 1e-12);
  });
  const play = moves.map((_, column) => best.map((each) => Number(each === column)));
  return { moves, play, values, wins, ranges: round.priors, scale: 1, source: "odds" };
}

/** A spot, ready to draw. Each of its moves holds one number a hand. */
export function readSpot(round, seat, stored) {
  const fractions = (numbers) => numbers.map((number) => number / stored.scale);
  const ranges = stored.ranges.map((weights, each) => normalised(weights) ?? round.priors[each]);

  /** The number of one hand, or for null their mean over the range. */
  const read = (numbers, hand) => numbers[hand] ?? sum(numbers.map((number, each) => number * ranges[seat][each]));

  const moves = stored.moves.map((move, column) => {
    const [play, value] = [fractions(stored.play[column]), fractions(stored.values[column])];
    const win = stored.wins ? fractions(stored.wins[column]) : value.map((each) => (each + 1) * (1 - 1 / round.seats));
    const [ties, estimated] = [stored.ties?.[column], stored.estimated?.includes(move)];
    return { move, play, value, win, ties, estimated, share: read(play, null), hue: moveHue(move) };
  });
  for (const move of moves) {
    const morePlayed = moves.filter(({ hue, share }) => hue === move.hue && share > move.share);
    move.pattern = PATTERNS[morePlayed.length] ?? PATTERNS.at(-1);
  }

  /** The moves in the form of `dudo advise --json`. */
  function choices(hand) {
    const best = largest(moves.map((move) => read(move.value, hand)));
    const rows = moves.map((move) => {
      const [probability, value, win] = [move.play, move.value, move.win].map((numbers) => read(numbers, hand));
      const isTied = move.ties && read(move.ties, hand) >= 0.5;
      return { ...move, probability, value, win, loss: best - value, within_noise: isTied };
    });
    return rows.sort((a, b) => b.probability - a.probability || b.value - a.value);
  }
  return { ...stored, ranges, range: ranges[seat], hands: round.deal(seat).hands, moves, read, choices };
}
