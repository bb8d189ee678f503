// The explorer's pictures: the grid of hands, each seat's likely hands, and the showdown.

import { RARE_MOVE } from "./board.js";
import {
  button,
  dice,
  die,
  element,
  faceHue,
  hint,
  largest,
  moveLabel,
  paint,
  percent,
  quantityOf,
  sum,
  swatch,
  upTo,
} from "./drawing.js";
import { useArrowKeys } from "./keyboard.js";

const MOST_HANDS_DRAWN = 500;
const LIKELIEST_HANDS = 6;

/** The moves that are played, as buttons that each show one move alone. */
export function legend(spot, only, isolate) {
  const shown = spot.moves.filter((move) => move.share >= RARE_MOVE);
  return element(
    "div",
    { id: "legend", role: "group", "aria-label": "Show one move only" },
    shown.map((move) =>
      button(
        { "data-key": `only-${move.move}`, "aria-pressed": move.move === only, click: () => isolate(move.move) },
        swatch(move),
        moveLabel(move.move),
        element("span", {}, ` ${percent(move.share)}`),
      )
    ),
  );
}

function handsInOrder(spot, order) {
  const byLikelihood = spot.hands.map((_, hand) => hand).sort((a, b) => spot.range[b] - spot.range[a]);
  const drawn = byLikelihood.slice(0, MOST_HANDS_DRAWN);
  if (order === "likely") return drawn;
  if (order === "dice") return drawn.sort((a, b) => a - b);
  // By favourite move, the surest hands first.
  const place = (hand) => {
    const play = spot.moves.map((move) => move.play[hand]);
    return 2 * play.indexOf(largest(play)) - largest(play);
  };
  return drawn.sort((a, b) => place(a) - place(b));
}

export function handGrid(spot, picked, { only, order, scaled }, pick) {
  const likeliest = largest(spot.range);
  const cell = (hand) => {
    const played = spot.moves.filter((move) => move.play[hand] >= RARE_MOVE);
    const mix = played.map((move) => `${move.move} ${percent(move.play[hand])}`).join(", ");
    const label = `${spot.hands[hand].join(" ")}: ${mix}`;
    const bars = played
      .filter((move) => !only || move.move === only)
      .map((move) => paint(move, `width: ${move.play[hand] * 100}%`));
    const height = scaled ? spot.range[hand] / likeliest : 1;
    return button(
      {
        class: spot.range[hand] > 0 ? "hand" : "hand absent",
        title: label,
        "aria-label": label,
        "aria-pressed": hand === picked,
        "data-hand": hand,
        "data-key": `hand-${hand}`,
        click: () => pick(hand),
      },
      dice(spot.hands[hand]),
      element("span", { class: "mix", style: `--height: ${height * 100}%` }, bars),
    );
  };

  const drawn = handsInOrder(spot, order);
  const grid = element(
    "div",
    { id: "hands", class: drawn.length <= 56 ? "few" : null, role: "group", "aria-label": "Hands" },
    drawn.map(cell),
  );
  return [
    hint(
      "Width: how often the hand makes each move.",
      scaled && " Height: how likely the hand is here.",
      spot.range.includes(0) && " Dashed hands would not have bid this way.",
      drawn.length < spot.hands.length && ` Only the ${drawn.length} likeliest are drawn: Find reaches any hand.`,
    ),
    useArrowKeys(grid, grid.querySelector('[aria-pressed="true"]')),
  ];
}

export function rangePicture(round, seat, range) {
  const { hands } = round.deal(seat);
  const counts = new Array(round.faces).fill(0);
  hands.forEach((hand, index) => hand.forEach((face) => (counts[face - 1] += range[index])));
  // The scale leaves room above an even spread, so that a seat that has shown nothing looks flat and low.
  const tallest = Math.max(largest(counts), (2.5 * round.dice[seat]) / round.faces);
  const columns = counts.map((count, index) =>
    element(
      "div",
      {},
      count.toFixed(1),
      element("i", { style: `--hue: ${faceHue(index + 1)}; height: ${(count / tallest) * 1.8}rem` }),
      die(index + 1),
    )
  );
  const likeliest = hands
    .map((_, hand) => hand)
    .filter((hand) => range[hand] > 0)
    .sort((a, b) => range[b] - range[a])
    .slice(0, LIKELIEST_HANDS)
    .map((hand) => element("li", {}, dice(hands[hand]), `${(range[hand] * 100).toFixed(1)}%`));
  return element(
    "div",
    { class: "range" },
    element("h3", {}, `Seat ${seat}`),
    element("div", { class: "counts" }, columns),
    element("ol", { class: "likeliest" }, likeliest),
  );
}

/** Who is likely to lose once the round has ended, when the seats hold `ranges`. */
export function showdownPicture(round, { state, standing, bidder, ending }, ranges) {
  const chances = round.countChances(state, ranges);
  const chanceThat = (holds) => sum(chances.filter((_, count) => holds(count)));
  const change = (seat, count) => round.settled("changes", bidder, standing, ending, count)[seat];
  const fates = upTo(round.seats)
    .flatMap((seat) => [
      { seat, what: "loses", chance: chanceThat((count) => change(seat, count) < 0) },
      { seat, what: "gains a die", chance: chanceThat((count) => change(seat, count) > 0) },
    ])
    .filter(({ seat, what, chance }) => chance > 0 || (what === "loses" && seat === (bidder + 1) % round.seats));
  const fate = ({ seat, what, chance }) =>
    element(
      "li",
      { "data-seat": seat, style: `--share: ${chance * 100}%` },
      `Seat ${seat} ${what}`,
      element("b", {}, percent(chance)),
    );
  const holds = (count) => (ending === "call" ? count >= quantityOf(standing) : count === quantityOf(standing));
  const columns = chances.map(
    (chance, count) =>
      chance >= 0.005 &&
      element(
        "div",
        {},
        percent(chance),
        element("i", {
          style: `--hue: ${holds(count) ? "#009e73" : "#aab2bb"}; height: ${(chance / largest(chances)) * 1.8}rem`,
        }),
        element("b", {}, `${count}`),
      ),
  );
  return [
    element("ul", { id: "showdown", class: "bars" }, fates.sort((a, b) => b.chance - a.chance).map(fate)),
    hint(
      "How many ",
      dice(round.countedFaces(state)),
      " are on the table. Green makes ",
      moveLabel(standing),
      ending === "call" ? " true." : " exact.",
    ),
    element("div", { class: "counts" }, columns),
  ];
}
