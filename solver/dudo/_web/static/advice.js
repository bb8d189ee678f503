// Advice for one hand: the fields of `dudo advise --json`, with the move that was drawn and the reason for it.

import { isBid, moveLabel, RARE_MOVE, swatch } from "./dice.js";
import { button, el, expandable, heading, hint } from "./dom.js";
import { countOf, percent, signed } from "./numbers.js";
import { readSpot, spotByOdds } from "./spots.js";

// Longer lists would not fit on a phone.
const MIX_LISTED = 4;
const UNPLAYED_LISTED = 4;

const BY_ODDS = "By the odds, each move is judged by the hand alone, as if the dice were counted right after it.";

// A grade holds up to this cost, as a share of the gap between winning the round and losing it.
const GRADES = { Best: 0.01, Good: 0.03, Loose: 0.08, Mistake: 0.2, Blunder: Infinity };

export function gradeOf({ within_noise: isTied, loss }, { stake }) {
  return Object.keys(GRADES).find((grade) => isTied || loss <= GRADES[grade] * stake);
}

export const gradeBadge = (grade) => el(`b.grade.${grade.toLowerCase()}`, grade);

/** How the move was chosen. A user who always made the most played one could be read, and beaten. */
function mixNote({ moves, source, drawn }) {
  if (source === "odds") return el("p#caveat.badge", "By the odds, not solved yet");
  const played = moves.filter(({ move, probability }) => probability >= RARE_MOVE || move === drawn);
  const listed = played.filter(({ move }, place) => place < MIX_LISTED || move === drawn);
  const shares = listed.map(({ move, probability }) => el("span", moveLabel(move), ` ${percent(probability)}`));
  return played.length > 1 && el("p#mix.hint", "Drawn from", shares, listed.length < played.length && "…");
}

/** What stands in for advice while the server solves the round. */
export function adviceByOdds(round, turn, hand) {
  const moves = readSpot(round, turn.seat, spotByOdds(round, turn)).choices(round.findHand(turn.seat, hand));
  return { moves, source: "odds", drawn: moves[0].move, why_drawn: BY_ODDS };
}

/** The drawn move and its reason. With `play`, the move is a button that makes it. */
export function adviceCard(advice, play = null) {
  const { move, bluff, win } = advice.moves.find(({ move }) => move === advice.drawn);
  const words = isBid(move) ? ["Bid ", moveLabel(move)] : move === "call" ? "Call" : "Say exact";
  const contents = [{ "data-advised": move }, words, bluff && el("em", "bluff")];
  const kind = advice.source === "odds" ? "quiet" : "primary";
  const told = play ? button(`#advised.${kind}`, () => play(move), contents) : el("h2#advised", contents);
  const chance = el("span", el("b", percent(win)), " to lose no die");
  return [el("div.headline", told, chance), mixNote(advice), el("p#why", advice.why_drawn)];
}

/** The figures behind the advice. */
export function adviceFigures(advice, marked = null) {
  const truth = advice.bid_true && hint(
    moveLabel(advice.bids.at(-1).move),
    ` is true ${percent(advice.bid_true.own_dice)} of the time from your dice alone, `,
    `and ${percent(advice.bid_true.given_bids)} given the bids.`,
  );
  return [heading("The figures"), truth, moveTable(advice.moves, advice.units, marked), sourceNote(advice)];
}

/** The moves with their figures. Of the bids that are not played, only the best few are listed until asked for. */
export function moveTable(choices, units, marked = null) {
  const spare = choices.filter((row) => row.probability < RARE_MOVE && isBid(row.move) && row.move !== marked);
  const hidden = spare.sort((a, b) => a.loss - b.loss).slice(UNPLAYED_LISTED);
  const hasTies = choices.filter((row) => row.within_noise).length > 1;
  function line(row) {
    const remarks = [row.bluff && el("em", "bluff"), hasTies && row.within_noise && el("em.tied", "tied")];
    const name = [row.hue && swatch(row), moveLabel(row.move), remarks];
    const cost = [row.estimated && "≈", row.loss.toFixed(3)];
    const cells = [name, percent(row.probability), percent(row.win), signed(row.value), cost];
    const kind = row.move === marked ? "marked" : row.probability < RARE_MOVE && "unplayed";
    return el("tr", { class: kind, "data-move": row.move }, cells.map((cell) => el("td", cell)));
  }
  const titles = el("tr", ["Move", "How often", "Lose no die", "Value", "Cost"].map((title) => el("th", title)));
  const listed = choices.filter((row) => !hidden.includes(row));
  const table = expandable((showAll, toggle) => [
    el("table.moves", el("thead", titles), el("tbody", (showAll ? choices : listed).map(line))),
    !showAll && hidden.length > 0 && button(".plain", toggle, `Show ${countOf(hidden.length, "more bid")}`),
  ]);
  const key = hint(
    [el("b", "Lose no die"), " is the chance of that in this round. "],
    [el("b", "Value"), ` is the average result. ${units} `],
    [el("b", "Cost"), " is the value given up against the best move listed."],
    hasTies && " Tied moves are no mistake: they are played, or are as good as the mix within the solver's noise.",
    choices.some((row) => row.estimated) && " ≈ marks a rough figure.",
  );
  return [table, key];
}

/** Where an answer comes from, and how far it can be trusted. */
export function sourceNote({ source, alike, worst_case: worstCase }) {
  const line = alike?.join(" ");
  if (line) return hint(`These bids are not in the file. This is the answer after ${line}. No proof covers it.`);
  if (source === "odds") return hint(BY_ODDS);
  if (worstCase === null) return hint("Solved for this spot. No proof covers advice at a full table.");
  return hint(
    "Solved and proved: if you always play this way, a perfect opponent gains ",
    `at most ${Number(worstCase.toPrecision(3))} a round on the game's value, averaged over both seats.`,
  );
}
