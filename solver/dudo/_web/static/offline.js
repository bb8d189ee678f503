// The offline page: the explorer, on the spots that offline.py stored. Each is inflated only when it is shown.

import { byId, el } from "./dom.js";
import { explorer } from "./explorer.js";
import { ignoreDoubleTaps, onShortcut } from "./input.js";
import { Round } from "./round.js";
import { spotByOdds } from "./spots.js";

const data = JSON.parse(byId("data").textContent);

function inflate(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

const round = new Round(await inflate(data.tables));
const storedLines = Object.keys(data.spots).map((key) => key.split(" ").filter(Boolean));

/** The stored line with the same seat to move, the same legal moves, and the most last bids in common, if enough. */
function lineAlike({ bids, seat, state }) {
  let [alike, most] = [null, data.bids_alike - 1];
  for (const line of storedLines) {
    let shared = 0;
    while (shared < line.length && line.at(-1 - shared) === bids.at(-1 - shared)) shared += 1;
    const turn = shared > most && round.follow(line);
    if (turn.seat === seat && turn.state === state) [alike, most] = [line, shared];
  }
  return alike;
}

async function spot(_, turn) {
  const alike = Object.hasOwn(data.spots, turn.bids.join(" ")) ? null : lineAlike(turn);
  const stored = data.spots[(alike ?? turn.bids).join(" ")];
  return stored ? { ...(await inflate(stored)), alike } : spotByOdds(round, turn);
}

const screen = explorer(byId("screen"), { table: () => ({}), round: () => round, spot });
byId("screen").append(el("footer", el("div", el("h2", "What this file holds"), el("p#left-out", data.holds))));
addEventListener("hashchange", () => screen.show());
onShortcut(screen.onKey);
ignoreDoubleTaps();
screen.show();
