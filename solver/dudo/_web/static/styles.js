// How each player bids. A style goes by the player's name, apart from any evening, so that no Undo takes it back.

import { keep, recall } from "./kept.js";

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
