// Advice for one hand: the fields of `dudo advise --json`, with the move that was drawn and the reason for it.

import { moveTable, RARE_MOVE, sourceNote } from "./board.js";
import { button, element, heading, hint, instruction, moveLabel, percent } from "./drawing.js";

const MIX_LISTED = 4;

/** How the move was chosen. A user who always made the most played one could be read, and beaten. */
function mixNote({ moves, source, drawn }) {
  if (source === "odds") return element("p", { id: "caveat", class: "badge" }, "By the odds, not solved yet");
  const played = moves.filter(({ move, probability }) => probability >= RARE_MOVE || move === drawn);
  const share = ({ move, probability }) => element("span", {}, moveLabel(move), ` ${percent(probability)}`);
  const listed = played.filter(({ move }, place) => place < MIX_LISTED || move === drawn);
  const more = listed.length < played.length && "…";
  return played.length > 1 &&
    element("p", { id: "mix", class: "hint" }, "Drawn from", listed.map(share), more);
}

/** The drawn move and its reason. With `play`, the move is a button that makes it. */
export function adviceCard(advice, play = null) {
  const told = advice.moves.find(({ move }) => move === advice.drawn);
  const words = [...instruction(told.move), told.bluff && element("em", {}, "bluff")];
  const attributes = { id: "advised", "data-advised": told.move };
  const kind = advice.source === "odds" ? "quiet" : "primary";
  return [
    element(
      "div",
      { class: "headline" },
      play
        ? button({ ...attributes, class: kind, click: () => play(told.move) }, words)
        : element("h2", attributes, words),
      element("span", {}, element("b", {}, percent(told.win)), " to lose no die"),
    ),
    mixNote(advice),
    element("p", { id: "why" }, advice.why_drawn),
  ];
}

/** The figures behind the advice. */
export function adviceFigures(advice, round, marked = null) {
  const truth = advice.bid_true;
  return [
    heading("The figures"),
    truth &&
    element(
      "p",
      { id: "bid-true", class: "hint" },
      moveLabel(advice.bids.at(-1).move),
      ` is true ${percent(truth.own_dice)} of the time from your dice alone, `,
      `and ${percent(truth.given_bids)} given the bids.`,
    ),
    moveTable(advice.moves, round.units, { marked }),
    hint(sourceNote(advice)),
  ];
}

// A grade holds up to this cost, as a share of the gap between winning the round and losing it.
const GRADES = [
  ["Best", 0.01],
  ["Good", 0.03],
  ["Loose", 0.08],
  ["Mistake", 0.2],
  ["Blunder", Infinity],
];
export const PASSING = ["Best", "Good"];

export function gradeOf(row, round) {
  if (row.within_noise) return "Best";
  return GRADES.find(([, most]) => row.loss <= most * round.stake)[0];
}
