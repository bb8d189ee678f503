// Making elements, and drawing them again.

import { document } from "./browser.js";

export const byId = (id) => document.getElementById(id);
export const present = (items) => items.flat(Infinity).filter((item) => item || item === 0);
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!…]$/.test(text) ? "" : ".");

/**
 * An element, named as in CSS: `el("a#home.plain", { href: "#", click }, "Home")`. An object gives attributes and
 * listeners. A string becomes text, never markup. Whatever is null or false is left out.
 */
export function el(selector, ...contents) {
  const [tag, ...marks] = selector.split(/(?=[#.])/);
  const made = document.createElement(tag);
  for (const mark of marks) {
    if (mark[0] === "#") made.id = mark.slice(1);
    else made.classList.add(mark.slice(1));
  }
  for (const content of present(contents)) {
    if (content.constructor !== Object) made.append(content);
    else for (const [name, value] of Object.entries(content)) setAttribute(made, name, value);
  }
  return made;
}

function setAttribute(element, name, value) {
  if (typeof value === "function") element.addEventListener(name, value);
  else if (value || value === 0) element.setAttribute(name, value);
}

export const button = (marks, click, ...contents) => el(`button${marks}`, { type: "button", click }, contents);
export const panel = (marks, ...contents) => el(`section${marks}.panel`, contents);
export const group = (marks, label, ...contents) => el(`div${marks}`, { role: "group", "aria-label": label }, contents);
export const heading = (title, ...tools) => el("div.heading", el("h2", title), tools);
export const hint = (...contents) => el("p.hint", contents);
export const busy = (text) => el("p.hint.busy", { role: "status" }, text);
export const problem = (text) => el("p.problem", { role: "alert" }, sentence(text));
export const columns = (left, right) => el("div.columns", el("div", left), el("div", right));
export const labelled = (text, control) => el("label.field", el("span", text), control);

/** One of a list of bars, filled to a share. */
export const bar = (share, label, figure) => el("li", { style: `--share: ${100 * share}%` }, label, el("b", figure));

/** A drop-down list of `values`. `choose` gets the one that is picked. */
export function select(attributes, values, chosen, choose, label = String) {
  const options = values.map((value) => el("option", { value: `${value}`, selected: value === chosen }, label(value)));
  const change = ({ target }) => choose(values[target.selectedIndex]);
  return el("select", { autocomplete: "off", change }, attributes, options);
}

/** A tick box with its label. `tick` gets whether it is ticked. */
export function tickBox(text, checked, tick) {
  const change = ({ target }) => tick(target.checked);
  const box = el("input", { type: "checkbox", autocomplete: "off", "data-key": text, checked, change });
  return el("label.tick", box, text);
}

export const openFolds = new Set();

/** A section that folds away, and stays as the reader left it when it is drawn again. */
export function fold(title, ...contents) {
  const toggle = ({ target }) => (target.open ? openFolds.add(title) : openFolds.delete(title));
  return el("details", { open: openFolds.has(title), toggle }, el("summary", { "data-key": title }, title), contents);
}

/** Something with a short and a whole form. `draw(isWhole, toggle)` gives either. */
export function expandable(draw) {
  const holder = el("div");
  const fill = (isWhole) => redraw(holder, draw(isWhole, () => fill(!isWhole)));
  fill(false);
  return holder;
}

/**
 * Replaces what is in `parent`, and keeps the keyboard's place: on the control with the same id or `data-key`, or
 * else on the one marked `data-next`.
 */
export function redraw(parent, ...children) {
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  const byKeyboard = focused?.matches(":focus-visible");
  parent.replaceChildren(...present(children));
  if (!focused) return;
  const keyOf = (control) => control.id || control.dataset.key;
  const usable = [...parent.querySelectorAll("button, input, select, textarea, summary, a")];
  const same = keyOf(focused) && usable.find((control) => keyOf(control) === keyOf(focused));
  if (!same && !byKeyboard) return; // After a tap, the focus in a field would open a phone's keyboard.
  const next = same || parent.querySelector('button[data-next], [data-next] [tabindex="0"]') || usable[0];
  next?.focus({ preventScroll: true });
}
