// What the served page says outside its screens: notices under the tabs, and a passing word at the foot.

import { button, byId, el, redraw, sentence } from "./dom.js";
import { readStored, writeStored } from "./storage.js";

const TOAST_MS = 4000;
let toastTimer;
byId("top").after(el("div#notices"), el("p#toast", { role: "status" }));

/** Shows a notice in place of the one with the same id. With no text, it takes that one away. */
export function notify(id, text, ...buttons) {
  if (byId(id)?.firstChild.textContent === text) return;
  byId(id)?.remove();
  if (text) byId("notices").append(el("div.warning", { id, role: "alert" }, el("span", text), buttons));
}

/** A notice that does not come back once it has been read. */
export function sayOnce(text) {
  const read = () => readStored("notices-read") ?? [];
  function dismiss() {
    writeStored("notices-read", [...read(), text]);
    notify(text, null);
  }
  if (!read().includes(text)) notify(text, sentence(text), button(".plain", dismiss, "OK"));
}

export function toast(...words) {
  redraw(byId("toast"), words);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => redraw(byId("toast")), TOAST_MS);
}
