// The table as Evening and Practise show it: the players, the user's dice and the bids so far.

import { moveLabel } from "./dice.js";
import { el, panel } from "./dom.js";
import { diceCount, largest, upTo } from "./numbers.js";

const SHORT_NAME = 4; // So many letters always fit.

/** One of several names. Where it must be cut, it loses first the beginning that it shares with another. */
function nameLabel(name, names) {
  const sharedWith = (other) => upTo(name.length).find((place) => name[place] !== other[place]) ?? 0;
  const shared = largest(names.map(sharedWith));
  const cut = shared < SHORT_NAME ? 0 : name.lastIndexOf(" ", shared - 1) + 1 || shared;
  const beginning = cut > 0 && el("span.shared", name.slice(0, cut));
  return el("span.name", { title: name }, beginning, el("span", name.slice(cut)));
}

/** `names` and `counts` of dice go by place at the table. `placeOf(step)` made that move, and `toMove` is next. */
export function tablePanel({ top, names, counts, toMove, hand, moves, placeOf }) {
  const label = (place) => nameLabel(names[place], names);
  const seats = counts.map((count, place) => {
    const contents = [el("b", label(place)), el("small", count ? diceCount(count) : "out")];
    return el(count ? "li" : "li.out", { "aria-current": place === toMove }, contents);
  });
  const items = moves.map((move, step) => el("li", el("small", label(placeOf(step))), moveLabel(move)));
  const said = el("ol.said", { "aria-label": "Bids so far" }, moves.length ? items : el("li.none", "No bids yet"));
  queueMicrotask(() => (said.scrollLeft = said.scrollWidth));
  return panel("#table", top, el("ol.seating", seats), el("div.in-play", hand, said));
}
