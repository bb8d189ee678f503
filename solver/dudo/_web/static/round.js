// One round's rules, looked up in the tables that tables.py wrote, and the odds that follow from them.

import { isBid, quantityOf } from "./dice.js";
import { sum, upTo } from "./numbers.js";

export const ENDINGS = ["call", "exact"];

export class Round {
  constructor(tables) {
    Object.assign(this, tables);
    this.seats = this.dice.length;
    this.total = sum(this.dice);
    this.priors = upTo(this.seats).map((seat) => this.deal(seat).prior);
  }

  deal = (seat) => this.deals[this.dice[seat]];
  legal = (state) => [...this.bids.filter((_, id) => this.next_state[state][id] >= 0), ...this.endings[state]];
  stateAfter = (state, bid) => this.next_state[state][this.bids.indexOf(bid)];

  /** `[hand]`: how many of a seat's dice count for the standing bid. */
  matches = (seat, state) => this.deal(seat).matches[this.count_row[state]];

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

  /** The turn that `moves` lead to, as far as they are legal. `illegal` is the first one that is not. */
  follow(moves) {
    const turn = { moves: [], state: 0 };
    for (const move of moves) {
      if (turn.ending || !this.legal(turn.state).includes(move)) {
        turn.illegal = move;
        break;
      }
      turn.moves.push(move);
      if (isBid(move)) turn.state = this.stateAfter(turn.state, move);
      else turn.ending = move;
    }
    const bids = turn.moves.filter(isBid);
    const seat = bids.length % this.seats;
    return { ...turn, bids, seat, bidder: (seat + this.seats - 1) % this.seats, standing: bids.at(-1) };
  }

  /** The faces that count for the standing bid. */
  countedFaces(state) {
    const allShowing = (face) => this.findHand(0, new Array(this.dice[0]).fill(face));
    return upTo(this.faces, 1).filter((face) => this.matches(0, state)[allShowing(face)] > 0);
  }

  /** `[k]`: the chance that k dice count for the standing bid. A seat whose range is null is left out. */
  countChances(state, ranges) {
    return ranges.reduce((before, range, seat) => {
      if (!range) return before;
      const after = new Array(before.length + this.dice[seat]).fill(0);
      for (const [hand, own] of this.matches(seat, state).entries()) {
        before.forEach((chance, count) => (after[count + own] += chance * range[hand]));
      }
      return after;
    }, [1]);
  }

  /** `[hand]`: the mean of `score(count)` for each hand of `seat`, when the others hold `ranges`. */
  expected(seat, state, score, ranges = this.priors) {
    const others = this.countChances(state, ranges.with(seat, null));
    return this.matches(seat, state).map((own) => sum(others.map((chance, count) => chance * score(own + count))));
  }

  /** `[hand]`: the chance that the standing bid is true. */
  chanceTrue(seat, { state, standing }, ranges) {
    return this.expected(seat, state, (count) => count >= quantityOf(standing), ranges);
  }

  /** `[seat]`: the entry of `changes` or `payoffs` when a bid meets an ending, and `count` dice count. */
  settled(table, { bidder, standing, ending }, count) {
    return this[table][bidder][ENDINGS.indexOf(ending)][count - quantityOf(standing) + this.total];
  }
}
