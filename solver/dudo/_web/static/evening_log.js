// An evening is a list of what was entered, so Undo drops the last entry and a reload reads the list again.
//   { table, position, fresh, seed, known }   a new evening. Its moves are drawn by `seed`; `known` is a saved Agent
//   { table, position, goesOn }               a correction; `goesOn` is what stays of the round in play
//   { hand } { move, by } { shown }           the round in play; `by` is the chair that ends it out of turn
//   { outcome }                               how it ended, with the next position
//   { left, position }                        the chair that leaves; the position follows from the server
// Players keep their chair all evening, and chair 0 is the user's.

import { moveLabel } from "./dice.js";
import { recall } from "./kept.js";
import { sayOnce } from "./notices.js";

const SEEDS_A_ROUND = 1000; // more than a round has turns

export const eveningLog = () => recall("evening", []);

function readEvening(log) {
  let evening = null;
  function deal(position) {
    evening.round = { position, hand: [], moves: [], shown: {} };
    evening.deals += 1;
  }
  for (const { table, position, fresh, seed, known, goesOn, hand, move, by, shown, outcome, left } of log) {
    if (fresh) evening = { finished: [], seed, known, deals: 0 };
    if (table) Object.assign(evening, { table, names: table.players.map(({ name }) => name) });
    if (goesOn) evening.round = { ...goesOn, position };
    else if (position) deal(position);
    else if (left !== undefined) evening.round.leaving = left;
    if (hand) evening.round.hand = hand;
    if (move) Object.assign(evening.round, { moves: [...evening.round.moves, move], caller: by });
    if (shown) evening.round.shown = shown;
    if (outcome) {
      evening.finished.push({ ...evening.round, outcome });
      deal(outcome.position);
    }
  }
  return evening;
}

/** The evening in play, if there is one that can be read. */
export function currentEvening() {
  try {
    return readEvening(eveningLog());
  } catch {
    sayOnce("the evening that was kept cannot be read, so a new one has to be started");
    return null;
  }
}

/** The seed of the present turn. It is the same after a reload or an Undo, and in every browser. */
export const turnSeed = ({ seed, deals, round }) => seed + SEEDS_A_ROUND * deals + round.moves.length;

/** The chair that made a round's move, or is to make it. */
export function chairOfMove({ position: { chairs }, moves, caller }, step = moves.length) {
  return (step === moves.length - 1 ? caller : null) ?? chairs[step % chairs.length];
}

/** What an entry did to the evening before it, in words that follow "Undid". */
export function describeEntry({ fresh, table, hand, move, by, shown, outcome, left }, before) {
  if (fresh) return "the start of the evening";
  if (table) return "the correction of the table. The players keep their styles";
  if (hand) return "the last change to your dice";
  if (shown) return "the dice that were shown";
  if (outcome) return `the end of round ${before.finished.length + 1}`;
  const chair = left ?? by ?? chairOfMove(before.round);
  return [chair ? `${before.names[chair]}'s ` : "your ", move ? moveLabel(move) : "leaving"];
}

/** A round as the server reads it. `hands` are those that are wholly known, by chair. */
export function roundAsked({ position, moves, hand, shown, caller, outcome }) {
  const hands = Object.fromEntries(Object.entries(shown).map(([chair, typed]) => [chair, typed.hand]));
  if (hand.length && hand.length === position.dice[0]) hands[0] = hand;
  return { position, moves, hands, caller, count: outcome?.count, changes: outcome?.changes };
}

/** The rounds that have moves, the one in play included. */
export const roundsPlayed = ({ finished, round }) => [...finished, round].filter(({ moves }) => moves.length);
