// The offline page: the explorer, on the spots that offline.py stored. Each is inflated only when it is shown.

import { rulesFold } from "./board.js";
import { byId, element } from "./drawing.js";
import { explorer, explorerKeys } from "./explore.js";
import { isShortcut } from "./keyboard.js";
import { Round } from "./round.js";
import { ignoreDoubleTaps } from "./taps.js";

const data = JSON.parse(byId("data").textContent);

function inflate(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

const storedRound = new Round(await inflate(data.tables));
const storedLines = Object.keys(data.spots).map((key) => key.split(" ").filter(Boolean));

/** The stored line with the same seat to move, the same legal moves, and the most last bids in common, if enough. */
function lineAlike(round, { bids, seat, state }) {
  let alike = null,
    most = data.bids_alike - 1;
  for (const line of storedLines) {
    let shared = 0;
    while (shared < line.length && line.at(-1 - shared) === bids.at(-1 - shared)) shared += 1;
    if (shared <= most) continue;
    const turn = round.follow(line);
    if (turn.seat === seat && turn.state === state) [alike, most] = [line, shared];
  }
  return alike;
}

const screen = explorer(byId("screen"), {
  table: () => ({}),
  round: () => storedRound,
  async spot(round, turn) {
    const key = turn.bids.join(" ");
    const alike = Object.hasOwn(data.spots, key) ? null : lineAlike(round, turn);
    const stored = data.spots[alike?.join(" ") ?? key];
    return stored ? { ...(await inflate(stored)), alike, units: data.units } : round.spotByOdds(turn);
  },
});

byId("about").append(
  element("div", {}, element("h2", {}, "What this file holds"), element("p", { id: "left-out" }, data.holds)),
  explorerKeys(),
  rulesFold(storedRound),
);
addEventListener("keydown", (event) => isShortcut(event) && screen.onKey(event));
addEventListener("hashchange", () => screen.show());
ignoreDoubleTaps();
screen.show();
