// The explorer's grid of hands.

import { dice, moveLabel, paint, RARE_MOVE, swatch } from "./dice.js";
import { button, el, group, heading, hint, select, tickBox } from "./dom.js";
import { useArrowKeys } from "./input.js";
import { largest, percent, upTo } from "./numbers.js";

const MOST_HANDS_DRAWN = 500; // More would make every tap slow.
const FEW_HANDS = 56; // Up to so many are drawn large.

// For each order, a hand's place in it. By move, the surest hands of each favourite move come first.
const ORDERS = {
  "by dice": (_, hand) => hand,
  "by move": (spot, hand) => {
    const play = spot.moves.map((move) => move.play[hand]);
    return 2 * play.indexOf(largest(play)) - largest(play);
  },
  "most likely first": (spot, hand) => -spot.range[hand],
};

const sorted = (hands, spot, place) => hands.toSorted((a, b) => place(spot, a) - place(spot, b));

/** `only` is the one move to show, if any. `set` changes that, the `order` or whether the bars are `scaled`. */
export function handsPanel({ spot, only, order, scaled }, picked, pick, set) {
  const likeliest = largest(spot.range);
  function cell(hand) {
    const played = spot.moves.filter((move) => move.play[hand] >= RARE_MOVE);
    const mix = played.map((move) => `${move.move} ${percent(move.play[hand])}`).join(", ");
    const title = `${spot.hands[hand].join(" ")}: ${mix}`;
    const shown = played.filter((move) => !only || move.move === only);
    const bars = shown.map((move) => paint(move, `width: ${move.play[hand] * 100}%`));
    const style = `--height: ${scaled ? (100 * spot.range[hand]) / likeliest : 100}%`;
    const attributes = { title, "aria-label": title, "aria-pressed": `${hand === picked}` };
    const marks = `#hand-${hand}.hand${spot.range[hand] ? "" : ".absent"}`;
    return button(marks, () => pick(hand), attributes, dice(spot.hands[hand]), el("span.mix", { style }, bars));
  }
  function legendKey(move) {
    const isolate = () => set({ only: move.move === only ? null : move.move });
    const label = [swatch(move), moveLabel(move.move), el("span", ` ${percent(move.share)}`)];
    return button(`#only-${move.move}`, isolate, { "aria-pressed": `${move.move === only}` }, label);
  }
  const drawn = sorted(upTo(spot.hands.length), spot, ORDERS["most likely first"]).slice(0, MOST_HANDS_DRAWN);
  const grid = group("#hands", "Hands", sorted(drawn, spot, ORDERS[order]).map(cell));
  grid.classList.toggle("few", drawn.length <= FEW_HANDS);
  const orders = select({ id: "order" }, Object.keys(ORDERS), order, (order) => set({ order }));
  return [
    heading("Hands", el("label", "Order ", orders), tickBox("Scale", scaled, (scaled) => set({ scaled }))),
    group("#legend", "Show one move only", spot.moves.filter((move) => move.share >= RARE_MOVE).map(legendKey)),
    hint(
      "Width: how often the hand makes each move.",
      scaled && " Height: how likely the hand is here.",
      spot.range.includes(0) && " Dashed hands would not have bid this way.",
      drawn.length < spot.hands.length && ` Only the ${drawn.length} likeliest are drawn: Find reaches any hand.`,
    ),
    useArrowKeys(grid, '[aria-pressed="true"]'),
  ];
}
