// What the served page says outside its screens: notices under the tabs, and a passing word at the foot.

import { byId, element } from "./drawing.js";
import { redraw } from "./keyboard.js";

const TOAST_MS = 4000;

export const noticeArea = element("div", { id: "notices" });
export const toastArea = element("p", { id: "toast", role: "status" });
let toastTimer;

/** Shows a notice in place of the one with the same id. With no text, it takes that one away. */
export function notify(id, text, ...buttons) {
  if (byId(id)?.firstChild.textContent === text) return;
  byId(id)?.remove();
  if (!text) return;
  noticeArea.append(element("div", { id, class: "warning", role: "alert" }, element("span", {}, text), buttons));
}

export function toast(...words) {
  redraw(toastArea, words);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => redraw(toastArea), TOAST_MS);
}
