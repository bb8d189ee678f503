// What the server keeps for every browser: the evening, the players' styles, the notes and the practice score.
//
// A change goes to the browser's copy at once, and to the server when it can be reached. A copy is
//   value
//   revision   a random name for this value
//   after      the earlier revisions that it builds on. Only those may it replace on the server
//   sent       whether the server has had it
//   other      a value that clashed with the server's, until the user has chosen between them

import { document } from "./browser.js";
import { button } from "./dom.js";
import { notify, sayOnce, toast } from "./notices.js";
import { randomSeed } from "./numbers.js";
import { ask, pause, settings } from "./server.js";
import { readStored, releasedRecords, writeStored } from "./storage.js";

const TITLES = { evening: "evening", styles: "styles", notes: "notes", practice: "practice score" };
const POLL_MS = 2000; // how soon another browser's taps show, against the phone's battery
const FIRST_WAIT_MS = 3000; // for the server's records, before the page starts from its own copies
const REVISIONS_KEPT = 50; // how far behind a tab or a server may be, and still be told from a clash

const copies = new Map(); // as this tab shows them
let [onChange, wake] = [() => {}, () => {}];

export const recall = (name, otherwise) => copies.get(name)?.value ?? otherwise;

/** Changes a record, unless another tab has changed it since this one drew it. Returns whether it did. */
export function keep(name, value) {
  const isStale = takeUpOtherTabs(name);
  if (isStale) toast("Another tab had moved on, so that was not entered.");
  else revise(name, { value });
  return !isStale;
}

function revise(name, fields) {
  const { other, after = [], revision } = copies.get(name) ?? {};
  const named = `${randomSeed().toString(36)}${randomSeed().toString(36)}`;
  save(name, { other, after: revision ? [...after, revision] : [], revision: named, sent: false, ...fields });
  wake();
}

function save(name, copy) {
  writeStored(name, copy);
  hold(name, copy);
}

/** Makes a copy this tab's own. If it has clashed with another, the user is asked which to keep. */
function hold(name, copy) {
  copies.set(name, copy);
  function swap() {
    revise(name, { value: copies.get(name).other, other: copies.get(name).value });
    onChange(name);
  }
  const stay = button(".plain", () => save(name, { ...copies.get(name), other: null }), "Keep this one");
  const text = copy.other && `This browser and another had different versions of the ${TITLES[name]}.`;
  notify(`other-${name}`, text, stay, button(".plain", swap, "Switch to the other"));
}

/** The tabs of one browser share its copies. Returns whether another has changed this one. */
function takeUpOtherTabs(name) {
  const [mine, stored] = [copies.get(name), readStored(name)];
  if (!Array.isArray(stored?.after) || mine?.after.includes(stored.revision)) return false;
  hold(name, stored);
  if (stored.revision !== mine?.revision) onChange(name);
  return stored.revision !== mine?.revision;
}

/** Takes the server's record. What this browser had not sent is merged with it, or else kept as the other version. */
function adopt(name, { value, revision }) {
  const mine = copies.get(name);
  const after = mine?.sent ? [...mine.after, mine.revision].slice(-REVISIONS_KEPT) : [];
  const clashes = mine && !mine.sent && JSON.stringify(mine.value) !== JSON.stringify(value);
  const merged = clashes && merge(name, mine, value);
  save(name, { value, revision, after, sent: true, other: clashes && !merged ? mine.value : mine?.other });
  if (merged) revise(name, { value: merged });
  onChange(name);
}

/** Styles go by name, so they can be merged. Scores that share no history are added up. */
function merge(name, { value: mine, after }, theirs) {
  if (name === "styles") return { ...mine, ...theirs };
  if (name !== "practice" || after.length) return null;
  const scores = { ...mine.scores };
  for (const [kind, score] of Object.entries(theirs.scores)) {
    const { tries = 0, passed = 0, cost = 0 } = scores[kind] ?? {};
    scores[kind] = { ...score, tries: tries + score.tries, passed: passed + score.passed, cost: cost + score.cost };
  }
  return { ...theirs, table: { ...mine.table, ...theirs.table }, scores, missed: [...mine.missed, ...theirs.missed] };
}

function markSent(name, revision, saved) {
  takeUpOtherTabs(name);
  const mine = copies.get(name);
  // A server that cannot save may come back with a much older revision.
  const after = saved ? mine.after.slice(-REVISIONS_KEPT) : mine.after;
  if (mine.revision === revision && !mine.sent) save(name, { ...mine, sent: true, after });
}

async function syncRecord(name, theirs, saved) {
  takeUpOtherTabs(name);
  const mine = copies.get(name);
  if (mine && mine.revision === theirs?.revision) return markSent(name, mine.revision, saved);
  if (mine && (!theirs || mine.after.includes(theirs.revision))) {
    const question = { name, replaces: theirs?.revision, record: { revision: mine.revision, value: mine.value } };
    const reply = await ask("keep", question, { mostBytes: settings.most_record_bytes });
    return reply.taken ? markSent(name, mine.revision, reply.saved) : wake();
  }
  if (theirs?.value) adopt(name, theirs);
}

async function sync() {
  const known = Object.fromEntries([...copies].map(([name, { revision }]) => [name, revision]));
  const { records, saved, notices } = await ask("kept", { known });
  notices.forEach(sayOnce);
  for (const [name, title] of Object.entries(TITLES)) {
    const complain = (error) => sayOnce(`the server did not take the ${title}: ${error.message}`);
    await syncRecord(name, records[name], saved).catch(complain);
  }
}

async function syncForEver(afterEach) {
  for (;;) {
    const woken = new Promise((resume) => (wake = resume));
    await sync().catch((error) => sayOnce(error.message));
    afterEach();
    await (document.hidden ? woken : Promise.race([woken, pause(POLL_MS)]));
  }
}

/** Brings the copies up to date, and keeps them so. `changed` then hears the name of each that others change. */
export async function startKeeping(changed) {
  for (const [name, value] of Object.entries(releasedRecords())) {
    if (!takeUpOtherTabs(name) && value) revise(name, { value });
  }
  addEventListener("storage", () => Object.keys(TITLES).forEach(takeUpOtherTabs));
  for (const event of ["online", "visibilitychange"]) addEventListener(event, () => wake());
  await Promise.race([new Promise(syncForEver), pause(FIRST_WAIT_MS)]);
  onChange = changed;
}
