// Keys and taps.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// Two taps this near in time and place are a double tap. With more, quick taps that are meant would be lost.
const DOUBLE_TAP_MS = 350;
const DOUBLE_TAP_PIXELS = 24;

/** The nearest button in a direction, going by the screen, since the columns depend on its width. */
function neighbour(buttons, from, [across, down]) {
  if (across) return buttons[buttons.indexOf(from) + across];
  const here = from.getBoundingClientRect();
  const distances = buttons.map((button) => {
    const there = button.getBoundingClientRect();
    const ahead = (there.top - here.top) * down;
    return ahead > 1 ? ahead + 2 * Math.abs(there.left - here.left) : Infinity;
  });
  return buttons[distances.indexOf(Math.min(...distances, Number.MAX_VALUE))];
}

/** Makes a group of buttons one stop for Tab, at the one that `first` selects if any. Arrow keys move within it. */
export function useArrowKeys(grid, first = "button") {
  const buttons = [...grid.querySelectorAll("button")];
  const setTabStop = (chosen) => buttons.forEach((button) => (button.tabIndex = button === chosen ? 0 : -1));
  setTabStop(grid.querySelector(first) ?? buttons[0]);
  grid.addEventListener("focusin", (event) => setTabStop(event.target));
  grid.addEventListener("keydown", (event) => {
    if (event.altKey || event.metaKey || event.ctrlKey) return;
    if (event.key === "Home") buttons[0].focus();
    else if (event.key === "End") buttons.at(-1).focus();
    else if (event.key in ARROWS) neighbour(buttons, event.target, ARROWS[event.key])?.focus();
    else return;
    event.preventDefault();
  });
  return grid;
}

/** Tells `hear` of each key that is not meant for a text field or the browser. AltGr types [ on many keyboards. */
export function onShortcut(hear) {
  addEventListener("keydown", ({ key, target, metaKey, ctrlKey, altKey }) => {
    if (!target.matches("input:not([type=checkbox]), select, textarea") && !metaKey && ctrlKey === altKey) hear(key);
  });
}

/**
 * A double tap counts once: by its second half, another button may be under the finger. Buttons with the same
 * `data-repeats`, such as the dice of the pad, are meant to be tapped in quick succession.
 */
export function ignoreDoubleTaps() {
  let first = null;
  function hear(event) {
    if (!event.detail) return; // The keyboard made it.
    const control = event.target.closest("button");
    const tap = { time: event.timeStamp, x: event.screenX, y: event.screenY, repeats: control?.dataset.repeats };
    const isNear = first && Math.hypot(tap.x - first.x, tap.y - first.y) < DOUBLE_TAP_PIXELS;
    if (isNear && tap.time - first.time < DOUBLE_TAP_MS && !(tap.repeats && tap.repeats === first.repeats)) {
      event.preventDefault();
      event.stopPropagation();
    } else if (event.type === "click") first = control && tap;
  }
  // It is mousedown that would put the focus in a field, and open a phone's keyboard.
  for (const type of ["mousedown", "click"]) addEventListener(type, hear, { capture: true });
}
