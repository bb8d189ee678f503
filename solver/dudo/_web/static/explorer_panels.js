// The explorer's other panels. Each is drawn from the `view` that explorer.js describes.

import { moveTable, sourceNote } from "./advice.js";
import { board } from "./board.js";
import { dice, die, faceHue, moveLabel, quantityOf, RARE_MOVE } from "./dice.js";
import { bar, busy, button, el, heading, hint, problem } from "./dom.js";
import { diceCount, largest, normalised, percent, sum, upTo } from "./numbers.js";

const LIKELIEST_HANDS = 6;

/** The bids that a spot's figures go by. */
const basis = ({ alike }) => (alike ? `the similar bids ${alike.join(" ")}` : "the bids");

/** One column of a small chart. `height` is a share of the tallest that fits. */
function column(figure, height, hue, label) {
  return el("div", figure, el("i", { style: `--hue: ${hue}; height: ${1.8 * height}rem` }), label);
}

export function boardPanel(view, play, takeBack) {
  const { round, turn, spot, progress, hands } = view;
  const doing = { call: "calls", exact: "says exact" }[turn.ending] ?? "to move";
  const caveat = spot?.source === "odds" ? "By the odds, not solved" : spot?.alike && "Solved for similar bids";
  const top = heading(`Seat ${turn.seat} ${doing}`, caveat && el("span#caveat.badge", caveat));
  const waiting = (!spot || progress) && busy(progress ?? "Solving");
  if (turn.ending) return [top, waiting, spot && showdown(view), button(".plain", takeBack, "Take it back")];
  const hand = hands[turn.seat];
  const whose = hand === null ? "all hands together make" : [dice(round.deal(turn.seat).hands[hand]), " makes"];
  const about = waiting || el("p#whose.hint", "How often ", whose, " each move. Pick one to go on.");
  return [top, about, board(round, turn.state, play, spot?.choices(hand))];
}

/** A picked hand is certain. Otherwise whoever ended the round holds a hand that would, if any would. */
function rangesAtShowdown({ turn, spot, hands }) {
  const ends = spot.source !== "odds" && spot.moves.find(({ move }) => move === turn.ending);
  return spot.ranges.map((range, seat) => {
    if (hands[seat] !== null) return range.map((_, hand) => Number(hand === hands[seat]));
    const hasTold = seat === turn.seat && ends?.share >= RARE_MOVE;
    return hasTold ? normalised(range.map((chance, hand) => chance * ends.play[hand])) : range;
  });
}

/** Who is likely to lose, once the round has ended. */
function showdown(view) {
  const { round, turn, spot, hands } = view;
  const chances = round.countChances(turn.state, rangesAtShowdown(view));
  function fate(seat, sign, what) {
    const changes = (count) => Math.sign(round.settled("changes", turn, count)[seat]) === sign;
    const chance = sum(chances.filter((_, count) => changes(count)));
    return chance > 0 || (sign < 0 && seat === turn.seat) ? [[chance, `Seat ${seat} ${what}`]] : [];
  }
  const fates = upTo(round.seats).flatMap((seat) => [...fate(seat, -1, "loses"), ...fate(seat, 1, "gains a die")]);
  const bars = fates.sort(([a], [b]) => b - a).map(([chance, label]) => bar(chance, label, percent(chance)));
  const isCall = turn.ending === "call";
  const counts = chances.map((chance, count) => {
    const holds = isCall ? count >= quantityOf(turn.standing) : count === quantityOf(turn.standing);
    const hue = holds ? "#009e73" : "#aab2bb";
    return chance >= RARE_MOVE && column(percent(chance), chance / largest(chances), hue, el("b", count));
  });
  const picks = hands.some((hand) => hand !== null) ? " and the hands that you picked" : "";
  const goingBy = spot.source === "odds" ? "The bids are taken to tell nothing." : `Going by ${basis(spot)}${picks}:`;
  const green = ["Green makes ", moveLabel(turn.standing), isCall ? " true." : " exact."];
  return [
    hint(`The round is over. ${goingBy}`),
    el("ul#showdown.bars", bars),
    hint("How many ", dice(round.countedFaces(turn.state)), " are on the table. ", green),
    el("div.counts", counts),
  ];
}

export function valuesPanel({ round, turn, spot, hands, mistyped }) {
  const [seat, hand] = [turn.seat, hands[turn.seat]];
  const needs = `seat ${seat} holds ${diceCount(round.dice[seat])}, each from 1 to ${round.faces}`;
  if (mistyped) return problem(`that is not a hand: ${needs}`);
  if (!spot) return null;
  const truth = turn.standing && [
    spot.source === "odds" ? "By the odds, " : `Given ${basis(spot)}, `,
    moveLabel(turn.standing),
    ` is true ${percent(spot.read(round.chanceTrue(seat, turn, spot.ranges), hand))} of the time. `,
  ];
  const averages = hand === null && [
    "The figures are averages, as if every hand made that move, so one that suits only some hands looks costly. ",
    "A tie is marked if it holds for most hands. Pick a hand to see its own figures.",
  ];
  const whose = hand === null ? ", all hands" : [" with ", dice(spot.hands[hand])];
  const title = el("h2#values-title", `Seat ${seat}`, whose);
  return [title, hint(truth, averages), moveTable(spot.choices(hand), spot.units ?? round.units), sourceNote(spot)];
}

export function rangesPanel({ round, spot }) {
  const pictures = spot.ranges.map((range, seat) => {
    const { hands } = round.deal(seat);
    const counts = new Array(round.faces).fill(0);
    hands.forEach((hand, index) => hand.forEach((face) => (counts[face - 1] += range[index])));
    // The scale leaves room above an even spread, so that a seat that has shown nothing looks flat and low.
    const tallest = Math.max(...counts, (2.5 * round.dice[seat]) / round.faces);
    const chart = counts.map((count, at) => column(count.toFixed(1), count / tallest, faceHue(at + 1), die(at + 1)));
    const likeliest = upTo(hands.length).sort((a, b) => range[b] - range[a]).slice(0, LIKELIEST_HANDS);
    const item = (hand) => range[hand] > 0 && el("li", dice(hands[hand]), `${(range[hand] * 100).toFixed(1)}%`);
    return el("div.range", el("h3", `Seat ${seat}`), el("div.counts", chart), el("ol.likeliest", likeliest.map(item)));
  });
  const given = spot.source === "odds" ? "From a fair roll" : `Given ${basis(spot)}`;
  const key = hint(`${given}: the average number of each face, then the likeliest hands.`);
  return [heading("Likely hands"), key, pictures];
}
