// Explore: the explorer, at the table that the address names.

import { history, pageAddress } from "./browser.js";
import { el, redraw } from "./dom.js";
import { explorer } from "./explorer.js";
import { advisorOf, gameOf, tableFold } from "./forms.js";
import { askAdvisor, roundOf, settings } from "./server.js";

const TABLE_KEYS = ["dice", "rules", "house", "faces", "palifico", "against", "risk"];
const isText = (key) => typeof settings.table[key] === "string"; // The others are written as JSON.

function tableAsked() {
  const asked = pageAddress();
  const table = { ...settings.table, ...(asked.has("rules") && { house: {}, palifico: false }) };
  try {
    for (const [key, text] of asked) if (TABLE_KEYS.includes(key)) table[key] = isText(key) ? text : JSON.parse(text);
    if (Object.hasOwn(settings.presets, table.rules) && table.house) return table;
  } catch { /* refused below */ }
  throw new Error("this link is wrong: its table cannot be read");
}

/** The parts of an address that name a table, whatever options the server was started with. */
function tableAddress(table) {
  const parts = TABLE_KEYS.map((key) => [key, isText(key) ? table[key] : JSON.stringify(table[key])]);
  return [["screen", "explore"], ...parts.filter(([, text]) => !["{}", "false"].includes(text))];
}

export function exploreScreen(root) {
  const chooser = root.appendChild(el("div"));
  let drawn = null;

  function drawChooser(table) {
    function change(fields) {
      const spot = [...pageAddress()].filter(([key]) => /^(bids|hand\d?)$/.test(key));
      history.pushState(null, "", `#${new URLSearchParams([...tableAddress({ ...table, ...fields }), ...spot])}`);
      screen.show(true);
    }
    if (drawn !== JSON.stringify(table)) redraw(chooser, tableFold(table, change));
    drawn = JSON.stringify(table);
  }

  drawChooser(settings.table); // After a wrong link, this is the way on.
  const screen = explorer(root, {
    table: () => tableAddress(tableAsked()),
    round(signal) {
      drawChooser(tableAsked());
      return roundOf(gameOf(tableAsked()), signal);
    },
    spot: (round, { bids }, options) => askAdvisor("spot", advisorOf(tableAsked(), round), { bids }, options),
  });
  return screen;
}
