// One round's rules, looked up in the tables that tables.py wrote, and the odds that follow from them.

import { faceOf, isBid, largest, paintMoves, quantityOf, sum, upTo } from "./drawing.js";

const ENDINGS = ["call", "exact"];

export class Round {
  constructor(tables) {
    Object.assign(this, tables);
    this.seats = this.dice.length;
    this.total = sum(this.dice);
    this.bidIds = new Map(this.bids.map((bid, id) => [bid, id]));
  }

  deal(seat) {
    return this.deals[this.dice[seat]];
  }

  /** The faces in a hand typed as 13356 or 1 3 3 5 6, or null if there is anything else in it. */
  typedFaces(text) {
    if (/[^\d\s,.;-]/.test(text)) return null;
    const runTogether = this.faces < 10 && /^\s*\d+\s*$/.test(text);
    return (text.match(runTogether ? /\d/g : /\d+/g) ?? []).map(Number);
  }

  /** The row of a hand given as faces or typed, in any order; -1 if the seat cannot hold it. */
  findHand(seat, hand) {
    const faces = typeof hand === "string" ? this.typedFaces(hand) : hand;
    const wanted = faces?.toSorted((a, b) => a - b).join();
    return this.deal(seat).hands.findIndex((each) => each.join() === wanted);
  }

  /** Whether typing on could make this text a hand. */
  beginsHand(seat, text) {
    const faces = this.typedFaces(text);
    return faces !== null && faces.length <= this.dice[seat] && faces.every((face) => face && face <= this.faces);
  }

  /** The bidding state after a bid, or -1 if the bid is illegal. */
  stateAfter(state, bid) {
    return this.next_state[state][this.bidIds.get(bid)] ?? -1;
  }

  /** Where `moves` lead, as far as they are legal. `illegal` is the first one that is not. */
  follow(moves) {
    const turn = { bids: [], state: 0, ending: null, illegal: null };
    for (const move of moves) {
      if (turn.ending || !this.legal(turn.state).includes(move)) {
        turn.illegal = move;
        break;
      }
      if (isBid(move)) {
        turn.state = this.stateAfter(turn.state, move);
        turn.bids.push(move);
      } else turn.ending = move;
    }
    const seat = turn.bids.length % this.seats;
    return { ...turn, seat, bidder: (seat + this.seats - 1) % this.seats, standing: turn.bids.at(-1) };
  }

  legal(state) {
    return [...this.bids.filter((_, id) => this.next_state[state][id] >= 0), ...this.endings[state]];
  }

  /** The faces that count for the standing bid. */
  countedFaces(state) {
    const matches = this.deal(0).matches[this.count_row[state]];
    const allShowing = (face) => this.findHand(0, new Array(this.dice[0]).fill(face));
    return upTo(this.faces)
      .map((index) => index + 1)
      .filter((face) => matches[allShowing(face)] > 0);
  }

  priors() {
    return upTo(this.seats).map((seat) => this.deal(seat).prior);
  }

  /** `[k]`: the chance that k dice count for the standing bid. A seat whose range is null is left out. */
  countChances(state, ranges) {
    return ranges.reduce(
      (before, range, seat) => {
        if (!range) return before;
        const own = new Array(this.dice[seat] + 1).fill(0);
        this.deal(seat).matches[this.count_row[state]].forEach((count, hand) => (own[count] += range[hand]));
        const after = new Array(before.length + this.dice[seat]).fill(0);
        before.forEach((chance, count) => own.forEach((share, more) => (after[count + more] += chance * share)));
        return after;
      },
      [1],
    );
  }

  /** `[hand]`: the mean of `score(count)` for each hand of `seat`, when the others hold `ranges`. */
  expected(seat, state, ranges, score) {
    const others = this.countChances(
      state,
      ranges.map((range, each) => (each === seat ? null : range)),
    );
    const byOwnCount = upTo(this.dice[seat] + 1).map((own) =>
      sum(others.map((chance, count) => chance * score(own + count)))
    );
    return this.deal(seat).matches[this.count_row[state]].map((own) => byOwnCount[own]);
  }

  /** `[hand]`: the chance that the standing bid is true. */
  chanceTrue(seat, { state, standing }, ranges = this.priors()) {
    return this.expected(seat, state, ranges, (count) => count >= quantityOf(standing));
  }

  /** `[seat]`: the entry of `changes` or `payoffs` when a bid meets an ending, and `count` dice count. */
  settled(table, bidder, bid, ending, count) {
    return this[table][bidder][ENDINGS.indexOf(ending)][count - quantityOf(bid) + this.total];
  }

  /** A spot with no solving, as `dudo advise --seconds 0` gives it: every bid is taken to be called at once. */
  spotByOdds({ seat, bidder, state, standing }) {
    const lowest = new Map();
    for (const move of this.legal(state)) {
      const kind = isBid(move) ? faceOf(move) : move;
      if (!lowest.has(kind)) lowest.set(kind, move);
    }
    // Highest first: of two equally safe bids, the higher leaves the next player less room.
    const moves = [...lowest.values()].sort((a, b) => (this.bidIds.get(b) ?? -1) - (this.bidIds.get(a) ?? -1));
    const ranges = this.priors();
    const scores = (table, score) =>
      moves.map((move) => {
        const showdown = isBid(move) ? [seat, move, "call"] : [bidder, standing, move];
        const counted = isBid(move) ? this.stateAfter(state, move) : state;
        return this.expected(seat, counted, ranges, (count) => score(this.settled(table, ...showdown, count)[seat]));
      });
    const values = scores("payoffs", (payoff) => payoff);
    const best = this.deal(seat).matches[this.count_row[state]].map((held, hand) => {
      // An ending that the hand's own dice prove wrong is a last resort.
      const hopeless = (move) => !isBid(move) && held >= quantityOf(standing) + ENDINGS.indexOf(move);
      const worth = moves.map((move, column) => values[column][hand] - 1000 * hopeless(move));
      return worth.findIndex((value) => value > largest(worth) - 1e-12);
    });
    const play = moves.map((_, column) => best.map((each) => Number(each === column)));
    return { moves, play, values, wins: scores("changes", (change) => change >= 0), ranges, scale: 1, source: "odds" };
  }
}

export const normalised = (weights) => {
  const total = sum(weights);
  return total ? weights.map((weight) => weight / total) : null;
};

/** A spot as spots.py or `spotByOdds` gives it, ready to draw. Each of its moves holds one number a hand. */
export function readSpot(round, seat, stored) {
  const fractions = (numbers) => numbers.map((number) => number / stored.scale);
  const ranges = stored.ranges.map((weights, each) => normalised(weights) ?? round.deal(each).prior);
  const average = (numbers) => sum(numbers.map((number, hand) => number * ranges[seat][hand]));
  const moves = stored.moves.map((move, column) => {
    const [play, value] = [fractions(stored.play[column]), fractions(stored.values[column])];
    const win = stored.wins ? fractions(stored.wins[column]) : value.map((each) => (each + 1) * (1 - 1 / round.seats));
    const [ties, estimated] = [stored.ties?.[column], stored.estimated?.includes(move)];
    return { move, play, value, win, ties, estimated, share: average(play) };
  });
  paintMoves(moves);

  /** The moves of one hand, or their means over the range for null, in the form of `dudo advise --json`. */
  function choices(hand) {
    const read = (numbers) => (hand === null ? average(numbers) : numbers[hand]);
    const rows = moves.map((move) => ({
      ...move,
      probability: read(move.play),
      value: read(move.value),
      win: read(move.win),
      within_noise: move.ties && read(move.ties) >= 0.5,
    }));
    const best = largest(rows.map((row) => row.value));
    for (const row of rows) row.loss = best - row.value;
    return rows.sort((a, b) => b.probability - a.probability || b.value - a.value);
  }
  return { ...stored, seat, ranges, range: ranges[seat], hands: round.deal(seat).hands, moves, average, choices };
}
