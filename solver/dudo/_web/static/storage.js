// The browser's own storage. Each item carries its version.
//   Version 1 had the whole evening, the form's draft, the notes and the score, under dudo-NAME.
//   Version 2 has kept.js's copies of the server's records and the draft, under dudo-2-NAME.

import { randomSeed } from "./numbers.js";

const VERSION = 2;
const unstored = new Map(); // What the browser refused to store lasts until a reload.

export function readStored(name, version = VERSION) {
  const key = version === 1 ? `dudo-${name}` : `dudo-${version}-${name}`;
  try {
    const item = JSON.parse(unstored.get(key) ?? localStorage.getItem(key));
    return item?.version === version ? item.value : undefined;
  } catch {
    return undefined;
  }
}

export function writeStored(name, value) {
  const [key, item] = [`dudo-${VERSION}-${name}`, JSON.stringify({ version: VERSION, value })];
  try {
    localStorage.setItem(key, item);
    unstored.delete(key);
  } catch {
    unstored.set(key, item);
  }
}

/** What version 1 stored, as today's records. Its items are left as they are. */
export function releasedRecords() {
  const [log, notes] = [readStored("evening", 1), readStored("notes", 1)];
  const hasEvening = Array.isArray(log) && log.length > 0;
  const players = hasEvening && log.findLast((entry) => entry?.table)?.table.players;
  return {
    evening: hasEvening && log.map((entry) => (entry?.fresh ? { ...entry, seed: randomSeed() } : entry)),
    styles: players && Object.fromEntries(players.slice(1).map(({ name, style }) => [name.toLowerCase(), style])),
    notes: notes?.text && { ...notes, written: readStored("written-notes", 1) },
    practice: readStored("practice", 1),
  };
}
