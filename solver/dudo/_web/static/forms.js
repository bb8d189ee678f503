// Choosing a table. A table is { dice, rules, house, faces, palifico, against, risk }, and `house` holds the fields
// that differ from the preset `rules`.

import { element, fold, labelled, select, sentence, tickBox, upTo } from "./drawing.js";
import { settings } from "./server.js";

const FIELD_NAMES = {
  wild: "The wild face",
  raises: "How a bid is raised",
  wild_bids: "Bids on the wild face",
  open_on_wild: "A round may open on the wild face",
  enter_wild_extra: "Going to the wild face takes half of the quantity plus this",
  leave_wild_extra: "Leaving it takes twice the quantity, plus this",
  wild_bids_must_rise: "A wild bid must beat every earlier one",
  wild_until_bid: "The wild face is wild only until it is bid",
  least_opening: "The lowest quantity that may open",
  loss: "What a call costs",
  next_opener: "Who opens the next round",
  palifico: "Palifico rounds",
  palifico_wild: "The wild face stays wild in palifico",
  palifico_change_face: "Who may change the face in palifico",
  palifico_with_two: "Palifico with two players left",
  calza: "Exact (calza) is a move",
  calza_with_two: "Exact with two players left",
  calza_reward: "What a right exact does",
  calza_needs_half: "Exact needs half the dice in play, or one die in hand",
  starting_dice: "Dice each at the start (an evening counts its own)",
  starting_total: "All dice at the start (0 counts them)",
};

const inWords = (name) => name.replaceAll(/[-_]/g, " ");
const rulesOf = ({ rules, house }) => ({ preset: rules, ...house });
export const ruleOf = (table, name) => table.house[name] ?? settings.presets[table.rules]?.[name];
export const gameOf = (table) => ({
  dice: table.dice,
  rules: rulesOf(table),
  faces: table.faces,
  palifico: table.palifico,
});

export function styleSelect(attributes, chosen, extra = []) {
  const names = new Set([...settings.styles, ...extra, chosen]);
  const label = (name) => (name === "people" ? "typical" : name.includes("=") ? name : inWords(name));
  return select(
    attributes,
    [...names].map((name) => [name, label(name)]),
    chosen,
  );
}

function houseField(table, name, { choices, least }, changed) {
  const preset = settings.presets[table.rules][name];
  const set = (value) => {
    const { [name]: _, ...others } = table.house;
    changed({ house: value === preset ? others : { ...others, [name]: value } });
  };
  const value = ruleOf(table, name);
  const attributes = { "data-key": name, name };
  const label = (choice) => ({ true: "yes", false: "no" })[choice] ?? inWords(`${choice}`);
  const control = choices
    ? select(
      { ...attributes, change: ({ target }) => set(choices[target.value]) },
      choices.map((choice, place) => [place, label(choice)]),
      choices.indexOf(value),
    )
    : element("input", {
      ...attributes,
      type: "number",
      min: least,
      value,
      change: ({ target }) => set(Number(target.value)),
    });
  return element("label", { class: "house" }, element("span", {}, FIELD_NAMES[name] ?? inWords(name)), control);
}

/** The preset, the faces and the house rules. `changed` gets the fields of the table that change. */
export function rulesFields(table, changed) {
  const presets = Object.keys(settings.presets).map((name) => [name, name]);
  const faces = upTo(settings.most_faces - 1).map((index) => [index + 2, `${index + 2}`]);
  return [
    labelled(
      "Rules",
      select(
        { "data-key": "rules", change: ({ target }) => changed({ rules: target.value, house: {} }) },
        presets,
        table.rules,
      ),
    ),
    labelled(
      "Faces",
      select(
        { "data-key": "faces", change: ({ target }) => changed({ faces: Number(target.value) }) },
        faces,
        table.faces,
      ),
    ),
    element("p", { id: "rules-in-brief", class: "hint" }, sentence(settings.presets_in_brief[table.rules])),
    fold(
      "House rules",
      Object.keys({ ...FIELD_NAMES, ...settings.fields }).map((name) =>
        houseField(table, name, settings.fields[name], changed)
      ),
    ),
  ];
}

export function riskField(risk, changed) {
  const labels = new Map([
    [0, "Take no risk"],
    [0.05, "Press a little (risk 0.05)"],
    [0.1, "Press hard (risk 0.1)"],
  ]);
  if (!labels.has(risk)) labels.set(risk, `Risk ${risk}`);
  const change = ({ target }) => changed({ risk: Number(target.value) });
  return labelled("When two are left", select({ "data-key": "risk", change }, [...labels], risk));
}

export function describeRules({ rules, house, faces }) {
  return `${rules} rules${Object.keys(house).length ? ", changed" : ""}${faces === 6 ? "" : `, ${faces} faces`}`;
}

/** One line that names the table, and unfolds to change it. */
export function tableFold(table, changed) {
  const typed = ({ target }) => changed({ dice: target.value, palifico: false });
  const made = fold(
    "Table",
    element(
      "div",
      { class: "fields" },
      labelled("Dice, from the opener on", element("input", { "data-key": "dice", value: table.dice, change: typed })),
      labelled(
        "Opponents",
        styleSelect(
          { "data-key": "against", change: ({ target }) => changed({ against: target.value }) },
          table.against,
          ["equilibrium"],
        ),
      ),
      riskField(table.risk, changed),
      (ruleOf(table, "palifico") || table.palifico) &&
        tickBox("Palifico round", table.palifico, (palifico) => changed({ palifico })),
      rulesFields(table, changed),
    ),
  );
  made.className = "panel table";
  made.firstChild.replaceChildren(`Dice ${table.dice} · ${describeRules(table)}`, element("span", {}, "Change"));
  return made;
}

/** What the advisor needs to know of a table. A list of styles is for tables of its own length. */
export function advisorOf(table, round) {
  const styles = table.against.split(",");
  const against = styles.length === 1 ? styles[0] : styles.length === round.seats ? styles : "people";
  return { game: round.game, against, risk: table.risk };
}
