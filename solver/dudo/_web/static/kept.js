// What the server keeps for every browser: the evening, the players' styles, the notes and the practice score.
//
// A change goes to the browser's copy at once, and to the server when it can be reached. A copy is
//   value
//   revision   a random name for this value
//   after      the earlier revisions that it builds on. Only those may it replace on the server
//   sent       whether the server has had it
//   other      a value that clashed with the server's, until the user has chosen between them

import { document } from "./browser.js";
import { button, randomSeed, sentence } from "./drawing.js";
import { notify, toast } from "./notices.js";
import { ask, pause, settings } from "./server.js";
import { addPractice, readStored, releasedRecords, writeStored } from "./storage.js";

const RECORD_TITLES = { evening: "evening", styles: "styles", notes: "notes", practice: "practice score" };
const VERSION = 2;
const POLL_MS = 2000;
const FIRST_WAIT_MS = 3000;
const REVISIONS_KEPT = 50;

const copies = new Map(); // as this tab shows them
let onChange = () => {};
let wake = () => {};

export const recall = (name, otherwise) => copies.get(name)?.value ?? otherwise;

/** Changes a record, unless another tab has changed it since this one drew it. Returns whether it did. */
export function keep(name, value) {
  if (takeUpOtherTabs(name)) {
    toast("Another tab had moved on, so that was not entered.");
    return false;
  }
  revise(name, { value });
  return true;
}

function revise(name, fields) {
  const { other, after = [], revision } = copies.get(name) ?? {};
  const named = `${randomSeed().toString(36)}${randomSeed().toString(36)}`;
  save(name, { other, after: revision ? [...after, revision] : [], revision: named, sent: false, ...fields });
  wake();
}

function save(name, copy) {
  copies.set(name, copy);
  writeStored(name, VERSION, copy);
  offerChoice(name);
}

/** The tabs of one browser share its copies. Returns whether another has changed this one. */
function takeUpOtherTabs(name) {
  const [mine, stored] = [copies.get(name), readStored(name, VERSION)];
  if (!Array.isArray(stored?.after) || mine?.after.includes(stored.revision)) return false;
  copies.set(name, stored);
  offerChoice(name);
  if (stored.revision === mine?.revision) return false;
  onChange(name);
  return true;
}

function offerChoice(name) {
  function swap() {
    const { value, other } = copies.get(name);
    revise(name, { value: other, other: value });
    onChange(name);
  }
  notify(
    `other-${name}`,
    copies.get(name).other && `This browser and another had different versions of the ${RECORD_TITLES[name]}.`,
    button({ class: "plain", click: () => save(name, { ...copies.get(name), other: null }) }, "Keep this one"),
    button({ class: "plain", click: swap }, "Switch to the other"),
  );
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

function merge(name, mine, theirs) {
  if (name === "styles") return { ...mine.value, ...theirs };
  return name === "practice" && !mine.after.length && addPractice(mine.value, theirs); // They share no history.
}

function markSent(name, revision, saved) {
  takeUpOtherTabs(name);
  const mine = copies.get(name);
  if (mine.revision !== revision || mine.sent) return;
  // A server that cannot save may come back with a much older revision.
  save(name, { ...mine, sent: true, after: saved ? mine.after.slice(-REVISIONS_KEPT) : mine.after });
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

/** A notice that does not come back once it has been read. */
export function sayOnce(text) {
  const read = () => readStored("notices-read", VERSION) ?? [];
  function dismiss() {
    writeStored("notices-read", VERSION, [...read(), text]);
    notify(text, null);
  }
  if (!read().includes(text)) notify(text, sentence(text), button({ class: "plain", click: dismiss }, "OK"));
}

async function sync() {
  const known = Object.fromEntries([...copies].map(([name, { revision }]) => [name, revision]));
  const { records, saved, notices } = await ask("kept", { known });
  notices.forEach(sayOnce);
  for (const name of Object.keys(RECORD_TITLES)) {
    const complain = (error) => sayOnce(`the server did not take the ${RECORD_TITLES[name]}: ${error.message}`);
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
  const released = releasedRecords();
  for (const name of Object.keys(RECORD_TITLES)) {
    if (!takeUpOtherTabs(name) && released[name]) revise(name, { value: released[name] });
  }
  addEventListener("storage", () => Object.keys(RECORD_TITLES).forEach(takeUpOtherTabs));
  addEventListener("online", () => wake());
  document.addEventListener("visibilitychange", () => wake());
  await Promise.race([new Promise(syncForEver), pause(FIRST_WAIT_MS)]);
  onChange = changed;
}
