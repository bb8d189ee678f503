// The board of legal moves, and the rules that it follows.

import { die, faceOf, isBid, moveHue, moveLabel, quantityOf, RARE_MOVE } from "./dice.js";
import { button, el, expandable, fold, group } from "./dom.js";
import { useArrowKeys } from "./input.js";
import { largest, percent, upTo } from "./numbers.js";

const BOARD_ROWS = 4; // More would push the figures off a phone's screen.

/** For each face, the quantities that the board shows: the lowest legal ones, or those that people open with. */
function boardColumns(round, state, bids, isPlayed, showAll) {
  const columns = upTo(round.faces, 1).map((face) => bids.filter((bid) => faceOf(bid) === face).map(quantityOf));
  const ordinary = columns.filter((column, index) => column.length && index + 1 !== round.wild);
  const lowest = Math.min(...ordinary.map((column) => column[0]));
  const usual = Math.round((round.total * (round.wild ? 2 : 1)) / round.faces);
  const base = state || showAll ? lowest : Math.max(lowest, usual - 3);
  const rows = showAll ? round.total : BOARD_ROWS + (state ? 0 : 1);
  return columns.map((column, index) => {
    if (!column.length) return [];
    const linedUp = column[0] <= base + 1 && (index + 1 !== round.wild || column[0] >= lowest);
    const near = upTo(rows, linedUp ? base : column[0]).filter((quantity) => quantity <= round.total);
    const far = column.filter((quantity) => !near.includes(quantity) && isPlayed(`${quantity}x${index + 1}`));
    return [...near, ...far].sort((a, b) => a - b);
  });
}

/** Writes on each move's button how often it is made. */
export function markTiles(grid, choices) {
  for (const { move, probability } of choices) {
    const tile = grid.querySelector(`.tile[data-move="${move}"]`);
    if (!tile || probability < RARE_MOVE) continue;
    tile.classList.add("played");
    tile.style = `--hue: ${moveHue(move)}; --heat: ${probability}`;
    tile.ariaLabel = `${move}: ${percent(probability)}`;
    tile.append(el("small", percent(probability)));
  }
}

/** Every legal move as a button. `choices` say how often each is made, if that is known. */
export function board(round, state, play, choices = []) {
  const legal = round.legal(state);
  const isPlayed = (bid) => choices.some(({ move, probability }) => move === bid && probability >= RARE_MOVE);
  function tile(move, label) {
    if (!legal.includes(move)) return el("span.tile.illegal");
    return button(".tile", () => play(move), { "data-move": move, "aria-label": move }, el("span", label));
  }
  const bidTile = (quantity, face) => tile(`${quantity}x${face}`, [quantity, die(face)]);
  return expandable((showAll, toggle) => {
    const columns = boardColumns(round, state, legal.filter(isBid), isPlayed, showAll);
    const row = (place) => columns.map((column, index) => bidTile(column[place], index + 1));
    const rows = upTo(largest(columns.map((column) => column.length))).map(row);
    const endings = el("div.endings", round.endings[state].map((move) => tile(move, moveLabel(move))));
    const bids = el("div.bids", { style: `--faces: ${round.faces}` }, rows);
    const grid = group(".board", "Legal moves", { "data-next": true }, endings, bids);
    markTiles(grid, choices);
    const other = button("#all-bids.plain", toggle, showAll ? "Show fewer bids" : "Show every legal bid");
    const isPartial = grid.querySelectorAll("button").length < legal.length;
    return [useArrowKeys(grid, `[data-move="${choices[0]?.move}"]`), (isPartial || showAll) && other];
  });
}

export function rulesFold(round) {
  return fold("Rules", round.explained.map(([title, text]) => el("p", el("b", `${title}. `), text)));
}
