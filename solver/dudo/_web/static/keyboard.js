// The keyboard. A grid of buttons is one stop for Tab, and the arrow keys move within it.

import { document } from "./browser.js";
import { present } from "./drawing.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function setTabStop(grid, chosen) {
  for (const button of grid.querySelectorAll("button")) button.tabIndex = button === chosen ? 0 : -1;
}

/** The nearest enabled button in a direction, going by the screen, since the columns depend on its width. */
function neighbour(buttons, from, [across, down]) {
  if (across) return buttons[buttons.indexOf(from) + across];
  const here = from.getBoundingClientRect();
  let nearest,
    shortest = Infinity;
  for (const button of buttons) {
    const there = button.getBoundingClientRect();
    const ahead = (there.top - here.top) * down;
    const distance = ahead + 2 * Math.abs(there.left - here.left);
    if (ahead > 1 && distance < shortest) [nearest, shortest] = [button, distance];
  }
  return nearest;
}

/** Makes a group of buttons one stop for Tab, at `first` or else at its first button. */
export function useArrowKeys(grid, first = null) {
  setTabStop(grid, first ?? grid.querySelector("button:enabled"));
  grid.addEventListener("focusin", (event) => setTabStop(grid, event.target));
  grid.addEventListener("keydown", (event) => {
    if (event.altKey || event.metaKey || event.ctrlKey) return;
    const buttons = [...grid.querySelectorAll("button:enabled")];
    if (event.key === "Home") buttons[0].focus();
    else if (event.key === "End") buttons.at(-1).focus();
    else if (event.key in ARROWS) neighbour(buttons, event.target, ARROWS[event.key])?.focus();
    else return;
    event.preventDefault();
  });
  return grid;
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
  const usable = [...parent.querySelectorAll(":is(button, input, select, textarea):enabled, summary, a")];
  const same = keyOf(focused) && usable.find((control) => keyOf(control) === keyOf(focused));
  if (!same && !byKeyboard) return; // After a tap, the focus in a field would open a phone's keyboard.
  const next = same || parent.querySelector('[data-next]:enabled, [data-next] [tabindex="0"]') || usable[0];
  next?.focus({ preventScroll: true });
}

/** Whether a key is meant for the page, and not for a text field or the browser. AltGr types [ on many keyboards. */
export const isShortcut = (event) =>
  !event.target.matches("input:not([type=checkbox]), select, textarea") &&
  !event.metaKey &&
  event.ctrlKey === event.altKey;
