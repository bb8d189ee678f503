// What is known of the players. It goes by their names in lower case, so it lasts from one evening to the next.

import { roundAsked } from "./evening_log.js";
import { keep, recall } from "./kept.js";

/** The styles that the user has set. They are kept apart from any evening, so that no Undo takes one back. */
export const knownStyles = () => recall("styles", {});

/** A player's own `style` counts if it was just `picked` in the form, or if none is known for the name. */
export function styleOf({ name, style, picked }) {
  return !picked && Object.hasOwn(knownStyles(), name.toLowerCase()) ? knownStyles()[name.toLowerCase()] : style;
}

export function keepStyles(players) {
  const changed = players.filter(({ name, style }) => styleOf({ name }) !== style);
  const styles = Object.fromEntries(changed.map(({ name, style }) => [name.toLowerCase(), style]));
  return !changed.length || keep("styles", { ...knownStyles(), ...styles });
}

/** What the server's agent learns from: what it knew at the evening's start, and the dice shown since. */
export function seenIn(evening) {
  const taught = evening.finished.filter(({ shown }) => Object.values(shown).some(({ hand }) => hand));
  const rounds = taught.map((round) => roundAsked({ ...round, hand: [] }));
  return { known: evening.known, names: evening.names.map((name) => name.toLowerCase()), rounds };
}

/** What the advisor needs to know of a position. The agent learns whoever is left as a typical person. */
export function advisorAt(evening, { chairs, game }) {
  const [{ players, risk }, seen] = [evening.table, seenIn(evening)];
  const against = chairs.map((chair) => (chair ? styleOf(players[chair]) : "me"));
  return { game, against, risk, names: chairs.map((chair) => seen.names[chair]), seen };
}
