// Small things to draw with: elements, dice, move colours and numbers.

import { document } from "./browser.js";

export const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** An element. Children given as strings become text, never markup; null and false ones are left out. */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name, value);
    else if (value !== null && value !== undefined) made.setAttribute(name, value);
  }
  made.append(...present(children));
  return made;
}

const flag = (on) => (on ? "" : null);
export const button = (attributes, ...children) => element("button", { type: "button", ...attributes }, ...children);
export const hint = (...children) => element("p", { class: "hint" }, ...children);
export const panel = (attributes, ...children) => element("section", { class: "panel", ...attributes }, ...children);
export const heading = (title, ...tools) => element("div", { class: "heading" }, element("h2", {}, title), ...tools);
export const labelled = (text, control) => element("label", { class: "field" }, element("span", {}, text), control);
export const busy = (text) => element("p", { class: "hint busy", role: "status" }, text);
export const problem = (text) => element("p", { class: "problem", role: "alert" }, sentence(text));

/** A drop-down list. `choices` are pairs of a value and its label. */
export function select(attributes, choices, chosen) {
  const options = choices.map(([value, text]) => element("option", { value, selected: flag(value === chosen) }, text));
  return element("select", { autocomplete: "off", ...attributes }, ...options);
}

/** A tick box with its label. `change` gets whether it is ticked. */
export function tickBox(text, ticked, change) {
  const attributes = { type: "checkbox", "data-key": text, checked: flag(ticked) };
  const box = element("input", { ...attributes, change: ({ target }) => change(target.checked) });
  return element("label", { class: "tick" }, box, text);
}

export const columns = (left, right) =>
  element("div", { class: "columns" }, element("div", {}, left), element("div", {}, right));

/** One of a list of bars, filled to a share. */
export const bar = (share, label, figure) =>
  element("li", { style: `--share: ${100 * share}%` }, label, element("b", {}, figure));

export const openFolds = new Set();

/** A section that folds away, and stays as the reader left it when it is drawn again. */
export function fold(title, ...children) {
  const toggle = ({ target }) => (target.open ? openFolds.add(title) : openFolds.delete(title));
  const summary = element("summary", { "data-key": title }, title);
  return element("details", { open: flag(openFolds.has(title)), toggle }, summary, ...children);
}

/** Gives a function that starts a piece of work, and abandons the one that it started before. */
export function oneAtATime() {
  let latest = null;
  return async (work = () => {}, failed = () => {}) => {
    latest?.abort();
    const { signal } = (latest = new AbortController());
    try {
      await work(signal);
    } catch (error) {
      if (!signal.aborted) failed(error);
    }
  };
}

export const byId = (id) => document.getElementById(id);
export const pageAddress = () => new URLSearchParams(location.hash.slice(1));
export const randomSeed = () => crypto.getRandomValues(new Uint32Array(1))[0];
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
export const largest = (numbers) => numbers.reduce((most, number) => Math.max(most, number), -Infinity);
export const upTo = (count) => Array.from({ length: count }, (_, index) => index);
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!…]$/.test(text) ? "" : ".");
export const countOf = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;
export const diceCount = (count) => countOf(count, "die", "dice");
export const inList = (words) => new Intl.ListFormat("en-GB").format(words);

export function percent(share) {
  if (share > 1e-9 && share < 0.005) return "<1%";
  if (share >= 0.995 && share < 0.99999) return ">99%";
  return `${Math.round(share * 100)}%`;
}

export const signed = (value) => (value <= -0.0005 ? "−" : "+") + Math.abs(value).toFixed(3);

// Places on a three-by-three grid, counted along the rows.
const PIPS = [[4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

function diePicture(face, faces, wild) {
  const [paper, ink] = wild ? ["#ffe9a8", "#7a2e00"] : ["#fff", "#1d232b"];
  const pip = (place) =>
    `<circle cx="${7 + (place % 3) * 6}" cy="${7 + Math.floor(place / 3) * 6}"
    r="${face === 1 ? 4 : 2.5}"/>`;
  const marks = faces <= PIPS.length
    ? PIPS[face - 1].map(pip).join("")
    : `<text x="13" y="19" font-size="17" font-family="sans-serif" text-anchor="middle">${face}</text>`;
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 26 26" fill="${ink}">
    <rect x=".7" y=".7" width="24.6" height="24.6" rx="5" fill="${paper}" stroke="#7b848f" stroke-width="1.3"/>
    ${marks}</svg>`;
}

/** One style rule a face, so that a grid of a thousand dice shares a few pictures. */
export function installDice({ faces, wild }) {
  const rules = upTo(faces)
    .map((index) => {
      const picture = encodeURIComponent(diePicture(index + 1, faces, index + 1 === wild));
      return `.face-${index + 1} { background-image: url("data:image/svg+xml,${picture}"); }`;
    })
    .join("\n");
  if (byId("dice-style").textContent !== rules) byId("dice-style").textContent = rules;
}

export const die = (face) => element("span", { class: `die face-${face}`, role: "img", "aria-label": face });
export const dice = (hand) => element("span", { class: "dice" }, ...hand.map(die));

export const isBid = (move) => /^\d+x\d+$/.test(move);
export const quantityOf = (bid) => Number(bid.split("x")[0]);
export const faceOf = (bid) => Number(bid.split("x")[1]);

export function moveLabel(move) {
  if (!isBid(move)) return element("span", {}, move === "call" ? "Call" : "Exact");
  return element("span", { class: "bid" }, `${quantityOf(move)} × `, die(faceOf(move)));
}

export const instruction = (
  move,
) => (isBid(move) ? ["Bid ", moveLabel(move)] : [move === "call" ? "Call" : "Say exact"]);

// Okabe and Ito's palette, whose colours stay apart under the common kinds of colour blindness.
const FACE_HUES = ["#cc79a7", "#56b4e9", "#009e73", "#f0e442", "#e69f00", "#0072b2"];
const ENDING_HUES = { call: "var(--call)", exact: "#d55e00" };
const PATTERNS = ["solid", "stripes", "dots", "bars"];

export const faceHue = (face) => FACE_HUES[(face - 1) % FACE_HUES.length];
export const moveHue = (move) => ENDING_HUES[move] ?? faceHue(faceOf(move));

/** Gives each move a hue and a pattern. Of the moves that share a hue, the most played is solid. */
export function paintMoves(moves) {
  const uses = new Map();
  for (const move of [...moves].sort((a, b) => b.share - a.share)) {
    move.hue = moveHue(move.move);
    const earlier = uses.get(move.hue) ?? 0;
    move.pattern = PATTERNS[Math.min(earlier, PATTERNS.length - 1)];
    uses.set(move.hue, earlier + 1);
  }
}

export const paint = (move, style = "", kind = "") =>
  element("i", { class: `paint ${move.pattern} ${kind}`, style: `--hue: ${move.hue}; ${style}` });
export const swatch = (move) => paint(move, "", "swatch");
