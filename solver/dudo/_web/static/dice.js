// How dice and moves look.

import { byId, el } from "./dom.js";
import { upTo } from "./numbers.js";

// Places on a three-by-three grid, counted along the rows.
const PIPS = [[4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

// Okabe and Ito's palette, whose colours stay apart under the common kinds of colour blindness.
const FACE_HUES = ["#cc79a7", "#56b4e9", "#009e73", "#f0e442", "#e69f00", "#0072b2"];
const ENDING_HUES = { call: "var(--call)", exact: "#d55e00" };

export const RARE_MOVE = 0.005; // A move that is made less often than this is shown as not played.

export const isBid = (move) => /^\d+x\d+$/.test(move);
export const quantityOf = (bid) => Number(bid.split("x")[0]);
export const faceOf = (bid) => Number(bid.split("x")[1]);
export const faceHue = (face) => FACE_HUES[(face - 1) % FACE_HUES.length];
export const moveHue = (move) => ENDING_HUES[move] ?? faceHue(faceOf(move));

function diePicture(face, faces, wild) {
  const [paper, ink] = face === wild ? ["#ffe9a8", "#7a2e00"] : ["#fff", "#1d232b"];
  const radius = face === 1 ? 4 : 2.5;
  const pip = (place) => `<circle cx="${7 + (place % 3) * 6}" cy="${7 + Math.floor(place / 3) * 6}" r="${radius}"/>`;
  const number = `<text x="13" y="19" font-size="17" font-family="sans-serif" text-anchor="middle">${face}</text>`;
  return encodeURIComponent(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 26 26" fill="${ink}">
    <rect x=".7" y=".7" width="24.6" height="24.6" rx="5" fill="${paper}" stroke="#7b848f" stroke-width="1.3"/>
    ${faces <= PIPS.length ? PIPS[face - 1].map(pip).join("") : number}</svg>`);
}

/** One style rule a face, so that a grid of a thousand dice shares a few pictures. */
export function installDice({ faces, wild }) {
  const picture = (face) => `url("data:image/svg+xml,${diePicture(face, faces, wild)}")`;
  const rules = upTo(faces, 1).map((face) => `.face-${face} { background-image: ${picture(face)}; }`).join("\n");
  if (byId("dice-style").textContent !== rules) byId("dice-style").textContent = rules;
}

export const die = (face) => el(`span.die.face-${face}`, { role: "img", "aria-label": face });
export const dice = (hand) => el("span.dice", hand.map(die));
export const handField = (marks, more) => el(`input${marks}`, { inputmode: "decimal", autocomplete: "off" }, more);

export function moveLabel(move) {
  if (isBid(move)) return el("span.bid", `${quantityOf(move)} × `, die(faceOf(move)));
  return el("span", move === "call" ? "Call" : "Exact");
}

/** A patch in the hue and pattern of one of a spot's moves. */
export const paint = ({ hue, pattern }, style = "") => el(`i.paint.${pattern}`, { style: `--hue: ${hue}; ${style}` });
export const swatch = (move) => el("span.swatch", paint(move));
