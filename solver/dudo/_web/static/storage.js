// The browser's own storage. Each item carries its version.
//   Version 1 had the whole evening, notes and score under dudo-NAME. The form's draft is still there.
//   Version 2 has kept.js's copies of the server's records, under dudo-2-NAME.

import { randomSeed } from "./drawing.js";

const keyOf = (name, version) => (version === 1 ? `dudo-${name}` : `dudo-${version}-${name}`);
const unstored = new Map(); // What the browser refused to store lasts until a reload.

export function readStored(name, version) {
  if (unstored.has(keyOf(name, version))) return unstored.get(keyOf(name, version));
  try {
    const item = JSON.parse(localStorage.getItem(keyOf(name, version)));
    return item?.version === version ? item.value : null;
  } catch {
    return null;
  }
}

export function writeStored(name, version, value) {
  try {
    localStorage.setItem(keyOf(name, version), JSON.stringify({ version, value }));
    unstored.delete(keyOf(name, version));
  } catch {
    unstored.set(keyOf(name, version), value);
  }
}

/** What version 1 stored, as today's records. Its items are left as they are. */
export function releasedRecords() {
  const log = readStored("evening", 1);
  const [notes, written] = [readStored("notes", 1), readStored("written-notes", 1)];
  const hasEvening = Array.isArray(log) && log.length > 0;
  const players = hasEvening && log.findLast((entry) => entry?.table)?.table.players;
  return {
    evening: hasEvening && log.map((entry) => (entry?.fresh ? { ...entry, seed: randomSeed() } : entry)),
    styles: players && Object.fromEntries(players.slice(1).map(({ name, style }) => [name.toLowerCase(), style])),
    notes: notes?.text && { ...notes, written },
    practice: readStored("practice", 1),
  };
}

/** Two practice records as one, with the scores added up. */
export function addPractice(first, second) {
  const scores = { ...first.scores };
  for (const [kind, score] of Object.entries(second.scores)) {
    const { tries = 0, passed = 0, cost = 0 } = scores[kind] ?? {};
    scores[kind] = { ...score, tries: tries + score.tries, passed: passed + score.passed, cost: cost + score.cost };
  }
  return { ...second, table: { ...first.table, ...second.table }, scores, missed: [...first.missed, ...second.missed] };
}
