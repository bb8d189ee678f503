// What the screens share: the board of legal moves, the bids so far, the pad for a hand, and the list of moves.

import {
  button,
  countOf,
  diceCount,
  die,
  element,
  faceOf,
  fold,
  hint,
  isBid,
  largest,
  moveHue,
  moveLabel,
  percent,
  quantityOf,
  signed,
  swatch,
  upTo,
} from "./drawing.js";
import { redraw, useArrowKeys } from "./keyboard.js";

export const RARE_MOVE = 0.005;
const BOARD_ROWS = 4;
const UNPLAYED_LISTED = 4;
const SHORT_NAME = 4; // So many letters always fit.
const TIES_NOTE =
  " Tied moves are played, or are worth as much as the mix within the solver's noise: none of them is a mistake.";

/** For each face, the quantities that the board shows: the lowest legal ones, or those that people open with. */
function boardColumns(round, state, legal, wanted, showAll) {
  const columns = upTo(round.faces).map((index) => legal.filter((bid) => faceOf(bid) === index + 1).map(quantityOf));
  const ordinary = columns.filter((column, index) => column.length && index + 1 !== round.wild);
  const lowest = Math.min(...ordinary.map((column) => column[0]));
  const usual = Math.round((round.total * (round.wild ? 2 : 1)) / round.faces);
  const base = state || showAll ? lowest : Math.max(lowest, usual - 3);
  return columns.map((column, index) => {
    if (!column.length) return [];
    const linedUp = column[0] <= base + 1 && (index + 1 !== round.wild || column[0] >= lowest);
    const first = linedUp ? base : column[0];
    const rows = showAll ? round.total : BOARD_ROWS + (state ? 0 : 1);
    const near = upTo(rows)
      .map((row) => first + row)
      .filter((quantity) => quantity <= round.total);
    const far = column.filter((quantity) => !near.includes(quantity) && wanted(`${quantity}x${index + 1}`));
    return [...near, ...far].sort((a, b) => a - b);
  });
}

/** Writes on a move's button how often it is made. */
export function markTile(grid, move, chance) {
  const tile = grid.querySelector(`.tile[data-move="${move}"]`);
  if (!tile || chance < RARE_MOVE) return;
  tile.classList.add("played");
  tile.style = `--hue: ${moveHue(move)}; --heat: ${chance}`;
  tile.ariaLabel = `${move}: ${percent(chance)}`;
  tile.append(element("small", {}, percent(chance)));
}

/** Every legal move as a button. `choices` say how often each is made, if that is known. */
export function board(round, state, choices, play, showAll = false) {
  const legal = round.legal(state);
  const chances = new Map((choices ?? []).map(({ move, probability }) => [move, probability]));
  const played = (move) => chances.get(move) >= RARE_MOVE;
  const tile = (move, label) => {
    if (!legal.includes(move)) return element("span", { class: "tile illegal" });
    const attributes = { class: "tile", "data-move": move, "aria-label": move, click: () => play(move) };
    return button(attributes, element("span", {}, label));
  };

  const columns = boardColumns(round, state, legal.filter(isBid), played, showAll);
  const cells = upTo(largest(columns.map((column) => column.length))).flatMap((row) =>
    columns.map((column, index) => tile(`${column[row]}x${index + 1}`, [`${column[row]}`, die(index + 1)]))
  );
  const endings = legal.filter((move) => !isBid(move)).map((move) => tile(move, moveLabel(move)));
  const grid = element(
    "div",
    { class: "board", role: "group", "aria-label": "Legal moves", "data-next": "" },
    endings.length > 0 && element("div", { class: "endings" }, endings),
    element("div", { class: "bids", style: `--faces: ${round.faces}` }, cells),
  );
  useArrowKeys(grid, grid.querySelector(`[data-move="${choices?.[0].move}"]`));
  for (const [move, chance] of chances) markTile(grid, move, chance);

  const holder = element("div");
  const toggle = () => redraw(holder, board(round, state, choices, play, !showAll));
  const partial = grid.querySelectorAll("button").length < legal.length;
  const label = showAll ? "Show fewer bids" : "Show every legal bid";
  redraw(
    holder,
    grid,
    (partial || showAll) && button({ class: "plain", "data-key": "all-bids", click: toggle }, label),
  );
  return holder;
}

/** One of several names. Where it must be cut, it loses first the beginning that it shares with another. */
export function nameLabel(name, names) {
  const sharedWith = (other) => upTo(name.length).find((place) => name[place] !== other[place]) ?? 0;
  const shared = largest([0, ...names.map(sharedWith)]);
  const cut = shared < SHORT_NAME ? 0 : name.lastIndexOf(" ", shared - 1) + 1 || shared;
  const beginning = cut > 0 && element("span", { class: "shared" }, name.slice(0, cut));
  return element("span", { class: "name", title: name }, beginning, element("span", {}, name.slice(cut)));
}

/** The moves so far, each under the name of whoever made it. */
export function bidList(moves, nameAt) {
  const item = (move, turn) => element("li", {}, element("small", {}, nameAt(turn)), moveLabel(move));
  const list = element("ol", { class: "said", "aria-label": "Bids so far" }, moves.map(item));
  if (!moves.length) list.append(element("li", { class: "none" }, "No bids yet"));
  queueMicrotask(() => (list.scrollLeft = list.scrollWidth));
  return list;
}

/** The players in order with their dice, and whose turn it is. */
export function seating(counts, nameAt, toMove) {
  return element(
    "ol",
    { class: "seating" },
    counts.map((count, place) =>
      element(
        "li",
        { class: count ? null : "out", "aria-current": place === toMove ? "true" : null },
        element("b", {}, nameAt(place)),
        element("small", {}, count ? diceCount(count) : "out"),
      )
    ),
  );
}

/** A hand that is being tapped in. A die that is tapped again is taken back. */
export function heldDice(size, hand, change) {
  const held = (face, place) =>
    button(
      { class: "held", "aria-label": `Take back the ${face}`, click: () => change(hand.toSpliced(place, 1)) },
      die(face),
    );
  const empty = upTo(size - hand.length).map(() => element("span", { class: "held empty" }));
  return useArrowKeys(
    element("div", { class: "own-dice", role: "group", "aria-label": "Your dice" }, hand.map(held), empty),
  );
}

/** A button for each face, which adds a die to a hand. */
export function dicePad(faces, add) {
  const key = (face) =>
    button({ "data-face": face, "data-key": `face-${face}`, "data-repeats": "pad", click: () => add(face) }, die(face));
  const keys = upTo(faces).map((index) => key(index + 1));
  return useArrowKeys(
    element("div", { class: "pad", role: "group", "aria-label": "Add a die", "data-next": "" }, keys),
  );
}

/** The moves with their figures. Of the bids that are not played, only the best few are listed until asked for. */
export function moveTable(choices, units, { marked = null, showAll = false } = {}) {
  const spare = choices.filter((row) => row.probability < RARE_MOVE && isBid(row.move) && row.move !== marked);
  const hidden = showAll ? [] : spare.sort((a, b) => a.loss - b.loss).slice(UNPLAYED_LISTED);
  const hasTies = choices.filter((row) => row.within_noise).length > 1;
  const line = (row) =>
    element(
      "tr",
      {
        class: row.move === marked ? "marked" : row.probability < RARE_MOVE ? "unplayed" : null,
        "data-move": row.move,
      },
      element(
        "td",
        {},
        [row.hue && swatch(row), moveLabel(row.move), row.bluff && element("em", {}, "bluff")],
        hasTies && row.within_noise && element("em", { class: "tied" }, "tied"),
      ),
      element("td", {}, percent(row.probability)),
      element("td", {}, percent(row.win)),
      element("td", {}, signed(row.value)),
      element("td", {}, row.estimated && "≈", row.loss.toFixed(3)),
    );
  const titles = ["Move", "How often", "Lose no die", "Value", "Cost"].map((title) => element("th", {}, title));
  const holder = element("div");
  const more = () => redraw(holder, moveTable(choices, units, { marked, showAll: true }));
  redraw(
    holder,
    element(
      "table",
      { class: "moves" },
      element("thead", {}, element("tr", {}, titles)),
      element("tbody", {}, choices.filter((row) => !hidden.includes(row)).map(line)),
    ),
    hidden.length > 0 && button({ class: "plain", click: more }, `Show ${countOf(hidden.length, "more bid")}`),
    hint(
      element("b", {}, "Lose no die"),
      " is the chance of that in this round. ",
      element("b", {}, "Value"),
      ` is the average result. ${units} `,
      element("b", {}, "Cost"),
      " is the value given up against the best move listed.",
      hasTies && TIES_NOTE,
      choices.some((row) => row.estimated) && " ≈ marks a rough figure.",
    ),
  );
  return holder;
}

/** Where an answer comes from, and how far it can be trusted. */
export function sourceNote({ source, alike, worst_case: worstCase }) {
  if (alike) {
    const line = alike.join(" ");
    return `These bids are not in the file. This is the answer after ${line}, which ends alike. No proof covers it.`;
  }
  if (source === "odds") {
    return "By the odds, not solved: each move is judged by the hand alone, as if the dice were counted right after.";
  }
  if (worstCase === null) return "Solved for this spot. No proof covers advice at a full table.";
  const most = `at most ${Number(worstCase.toPrecision(3))} a round on the game's value`;
  return `Solved and proved: if you always play this way, a perfect opponent gains ${most}, averaged over both seats.`;
}

export const rulesFold = (round) =>
  fold(
    "Rules",
    round.explained.map(([title, text]) => element("p", {}, element("b", {}, `${title}. `), text)),
  );
