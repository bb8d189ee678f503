// Explore: the explorer, at the table that the address names.

import { rulesFold } from "./board.js";
import { history } from "./browser.js";
import { element, pageAddress } from "./drawing.js";
import { explorer, explorerKeys } from "./explore.js";
import { advisorOf, gameOf, tableFold } from "./forms.js";
import { redraw } from "./keyboard.js";
import { askAdvisor, roundOf, settings } from "./server.js";

const TABLE_READERS = {
  dice: String,
  rules: String,
  house: JSON.parse,
  faces: Number,
  palifico: JSON.parse,
  against: String,
  risk: Number,
};

function tableAt(asked) {
  const table = { ...settings.table, ...(asked.has("rules") && { house: {}, palifico: false }) };
  try {
    for (const [key, read] of Object.entries(TABLE_READERS)) if (asked.has(key)) table[key] = read(asked.get(key));
    if (!Object.hasOwn(settings.presets, table.rules) || !table.house) throw new SyntaxError();
  } catch {
    throw new Error("this link is wrong: its rules cannot be read");
  }
  return table;
}

/** The parts of an address that name a table, whatever options the server was started with. */
function tableAddress(table) {
  const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const parts = Object.keys(TABLE_READERS).map((key) => [key, text(table[key])]);
  return [["screen", "explore"], ...parts.filter(([, value]) => !["{}", "false"].includes(value))];
}

export function exploreScreen(root) {
  const [chooser, rules] = [element("div"), element("div")];
  let drawn = null;

  function goTo(table) {
    const spot = [...pageAddress()].filter(([key]) => /^(bids|hand\d?)$/.test(key));
    history.pushState(null, "", `#${new URLSearchParams([...tableAddress(table), ...spot])}`);
    screen.show({ tableChanged: true });
  }

  function drawChooser(table) {
    if (drawn !== JSON.stringify(table)) redraw(chooser, tableFold(table, (fields) => goTo({ ...table, ...fields })));
    drawn = JSON.stringify(table);
  }

  root.append(chooser);
  const screen = explorer(root, {
    table: (asked) => tableAddress(tableAt(asked)),
    async round(asked, signal) {
      let table = settings.table;
      try {
        table = tableAt(asked);
      } finally {
        drawChooser(table); // also after a wrong link, or there would be no way on
      }
      const round = await roundOf(gameOf(table), signal);
      redraw(rules, rulesFold(round));
      return round;
    },
    spot: (round, { bids }, asked, options) => askAdvisor("spot", advisorOf(tableAt(asked), round), { bids }, options),
  });
  root.append(element("footer", {}, explorerKeys(), rules));
  return screen;
}
