// The served page: its four screens, and which of them the address names.
//
// A screen has `show()` and `leave()`. It may have `onKey(event)`, and `shows`: the records that it is drawn from.

import { document } from "./browser.js";
import { byId, element, pageAddress } from "./drawing.js";
import { eveningScreen } from "./evening.js";
import { exploreScreen } from "./explore_screen.js";
import { startKeeping } from "./kept.js";
import { isShortcut } from "./keyboard.js";
import { noticeArea, toastArea } from "./notices.js";
import { practiseScreen } from "./practise.js";
import { reviewScreen } from "./review.js";
import { ignoreDoubleTaps } from "./taps.js";

const SCREENS = { evening: eveningScreen, explore: exploreScreen, practise: practiseScreen, review: reviewScreen };

const tab = (name) => element("a", { href: `#screen=${name}`, click: leaveTab }, name[0].toUpperCase() + name.slice(1));
const tabs = Object.fromEntries(Object.keys(SCREENS).map((name) => [name, tab(name)]));
let shown = { name: null, screen: null };

/** A tab leads back to where its screen was left. */
function leaveTab() {
  if (location.hash) tabs[shown.name].href = location.hash;
}

function route() {
  const asked = pageAddress();
  const usual = asked.has("bids") ? "explore" : "evening";
  const name = Object.hasOwn(SCREENS, asked.get("screen")) ? asked.get("screen") : usual;
  if (name !== shown.name) {
    shown.screen?.leave();
    const root = element("div", { id: name });
    byId("screen").replaceChildren(root);
    shown = { name, screen: SCREENS[name](root) };
    for (const [each, link] of Object.entries(tabs)) link.ariaCurrent = each === name ? "page" : null;
  }
  tabs[name].href = `#screen=${name}`;
  shown.screen.show();
}

byId("top").after(noticeArea);
document.body.append(toastArea);
await startKeeping((record) => shown.screen.shows?.includes(record) && shown.screen.show());
byId("top").append(element("nav", { class: "tabs", "aria-label": "Screens" }, Object.values(tabs)));
ignoreDoubleTaps();
addEventListener("keydown", (event) => isShortcut(event) && shown.screen.onKey?.(event));
addEventListener("hashchange", route);
route();
