// A double tap counts once. By its second half the screen has changed, and another button may be under the finger.

const DOUBLE_TAP_MS = 350;
const DOUBLE_TAP_PIXELS = 24;

/** Buttons with the same `data-repeats`, such as the dice of the pad, are meant to be tapped in quick succession. */
export function ignoreDoubleTaps() {
  let first = null;

  function hear(event) {
    if (!event.detail) return; // The keyboard made it.
    const control = event.target.closest("button");
    const tap = { time: event.timeStamp, x: event.screenX, y: event.screenY, repeats: control?.dataset.repeats };
    const isSecond = first &&
      tap.time - first.time < DOUBLE_TAP_MS &&
      Math.hypot(tap.x - first.x, tap.y - first.y) < DOUBLE_TAP_PIXELS;
    if (isSecond && !(tap.repeats && tap.repeats === first.repeats)) {
      event.preventDefault();
      event.stopPropagation();
    } else if (event.type === "click") first = control && tap;
  }

  // It is mousedown that would put the focus in a field, and open a phone's keyboard.
  for (const type of ["mousedown", "click"]) addEventListener(type, hear, { capture: true });
}
