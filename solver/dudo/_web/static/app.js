// The served page: its four screens, and which of them the address names.
//
// A screen has `show()` and `leave()`. It may have `onKey(key)`, and `shows`: the records that it is drawn from.

import { pageAddress } from "./browser.js";
import { byId, el } from "./dom.js";
import { eveningScreen } from "./evening.js";
import { exploreScreen } from "./explore.js";
import { ignoreDoubleTaps, onShortcut } from "./input.js";
import { startKeeping } from "./kept.js";
import { practiseScreen } from "./practise.js";
import { reviewScreen } from "./review.js";

const SCREENS = { evening: eveningScreen, explore: exploreScreen, practise: practiseScreen, review: reviewScreen };
let shown = { name: null, screen: null };

function tab(name) {
  const click = () => location.hash && (byId(`tab-${shown.name}`).href = location.hash); // to lead back here
  return el(`a#tab-${name}`, { href: `#screen=${name}`, click }, name[0].toUpperCase() + name.slice(1));
}

function route() {
  const asked = pageAddress();
  const usual = asked.has("bids") ? "explore" : "evening";
  const name = Object.hasOwn(SCREENS, asked.get("screen")) ? asked.get("screen") : usual;
  if (name !== shown.name) {
    shown.screen?.leave();
    byId("screen").replaceChildren(el(`div#${name}`));
    shown = { name, screen: SCREENS[name](byId(name)) };
    for (const each of Object.keys(SCREENS)) byId(`tab-${each}`).ariaCurrent = each === name ? "page" : null;
  }
  byId(`tab-${name}`).href = `#screen=${name}`;
  shown.screen.show();
}

await startKeeping((record) => shown.screen.shows?.includes(record) && shown.screen.show());
byId("top").append(el("nav.tabs", { "aria-label": "Screens" }, Object.keys(SCREENS).map(tab)));
addEventListener("hashchange", route);
onShortcut((key) => shown.screen.onKey?.(key));
ignoreDoubleTaps();
route();
