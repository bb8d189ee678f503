// Choosing a table. A table is { dice, rules, house, faces, palifico, against, risk }, and `house` holds the fields
// that differ from the preset `rules`.

import { el, fold, labelled, select, sentence, tickBox } from "./dom.js";
import { upTo } from "./numbers.js";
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
const RISKS = { 0: "Take no risk", 0.05: "Press a little (risk 0.05)", 0.1: "Press hard (risk 0.1)" };

const inWords = (value) => ({ true: "yes", false: "no" })[value] ?? `${value}`.replaceAll("-", " ");
const including = (value, values) => [...new Set([...values, value])];

export const ruleOf = (table, name) => table.house[name] ?? settings.presets[table.rules]?.[name];

export function gameOf({ dice, rules, house, faces, palifico }) {
  return { dice, rules: { preset: rules, ...house }, faces, palifico };
}

export function describeRules({ rules, house, faces }) {
  return `${rules} rules${Object.keys(house).length ? ", changed" : ""}${faces === 6 ? "" : `, ${faces} faces`}`;
}

/** What the advisor needs to know of a table. A list of styles is for tables of its own length. */
export function advisorOf(table, round) {
  const styles = table.against.split(",");
  const against = styles.length === 1 ? styles[0] : styles.length === round.seats ? styles : "people";
  return { game: round.game, against, risk: table.risk };
}

export function styleSelect(attributes, chosen, choose, more = []) {
  const label = (name) => (name === "people" ? "typical" : name.includes("=") ? name : inWords(name));
  return select(attributes, including(chosen, [...settings.styles, ...more]), chosen, choose, label);
}

function houseField(table, [name, { choices, least }], changed) {
  function set(value) {
    const { [name]: _, ...others } = table.house;
    changed({ house: value === settings.presets[table.rules][name] ? others : { ...others, [name]: value } });
  }
  const [attributes, value] = [{ "data-key": name }, ruleOf(table, name)];
  const number = { type: "number", min: least, value, change: ({ target }) => set(Number(target.value)) };
  const control = choices ? select(attributes, choices, value, set, inWords) : el("input", attributes, number);
  return el("label.house", el("span", FIELD_NAMES[name] ?? name), control);
}

/** The risk, the preset, the faces and the house rules. `changed` gets the fields of the table that change. */
export function rulesFields(table, mayBePalifico, changed) {
  function field(title, key, values, label = String) {
    const choose = (value) => changed({ [key]: value, ...(key === "rules" && { house: {} }) });
    return labelled(title, select({ "data-key": key }, including(table[key], values), table[key], choose, label));
  }
  return [
    field("When two are left", "risk", Object.keys(RISKS).map(Number), (risk) => RISKS[risk] ?? `Risk ${risk}`),
    field("Rules", "rules", Object.keys(settings.presets)),
    field("Faces", "faces", upTo(settings.most_faces - 1, 2)),
    el("p#rules-in-brief.hint", sentence(settings.presets_in_brief[table.rules])),
    mayBePalifico && tickBox("Palifico round", table.palifico, (palifico) => changed({ palifico })),
    fold("House rules", Object.entries(settings.fields).map((each) => houseField(table, each, changed))),
  ];
}

/** One line that names the table, and unfolds to change it. */
export function tableFold(table, changed) {
  const change = ({ target }) => changed({ dice: target.value, palifico: false });
  const styles = styleSelect({ id: "against" }, table.against, (against) => changed({ against }), ["equilibrium"]);
  const fields = [
    labelled("Dice, from the opener on", el("input#dice", { value: table.dice, change })),
    labelled("Opponents", styles),
    rulesFields(table, ruleOf(table, "palifico") || table.palifico, changed),
  ];
  const made = fold("Table", el("div.fields", fields));
  made.className = "panel table";
  made.firstChild.replaceChildren(`Dice ${table.dice} · ${describeRules(table)}`, el("span", "Change"));
  return made;
}
