// Asking the server.

import { byId } from "./dom.js";
import { notify } from "./notices.js";
import { Round } from "./round.js";

export const settings = JSON.parse(byId("data").textContent);

const RETRY_MS = 1500;
const PATIENCE_MS = 4000; // The server replies within a second, if only to say that it is still working.
const MOST_PATIENCE_MS = 30_000; // Patience doubles up to this, since the network may only be slow.
const AWAY = "The server has stopped, or is out of reach. Your taps are kept, and sent when it is back.";
const HUNG = "The server is not answering. Trying again; your taps are kept.";
const REFUSED = "The server has a new token. Scan the QR code that dudo serve shows. Your taps are kept.";

export const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
const troubled = new Map(); // What is wrong, for each request that is being tried again.

function noteTrouble(request, trouble) {
  if (trouble) troubled.set(request, trouble);
  else troubled.delete(request);
  notify("server-note", [...troubled.values()].at(-1));
}

/** One try: a reply's status and text, or the trouble that kept it from coming. */
async function post(route, body, isFirst, patience) {
  const headers = { "content-type": "application/json", ...(isFirst && { prefer: "respond-async" }) };
  const signal = AbortSignal.timeout(patience);
  try {
    const reply = await fetch(`api/${route}${location.search}`, { method: "POST", headers, body, signal });
    return reply.status === 403 ? { trouble: REFUSED } : { status: reply.status, text: await reply.text() };
  } catch {
    return { trouble: signal.aborted ? HUNG : AWAY };
  }
}

/**
 * The answer to a question. The server replies 202 while it is still working, and is then asked again. So is a server
 * that is busy, silent or gone. Throws the server's own message if it refuses the question.
 */
export async function ask(route, question, { signal, report, mostBytes = settings.most_bytes } = {}) {
  const [body, request] = [JSON.stringify(question), Symbol(route)];
  if (new Blob([body]).size > mostBytes) throw new Error(`that is too long: the server takes ${mostBytes / 1000} kB`);
  try {
    for (let tries = 0, patience = PATIENCE_MS;; tries += 1) {
      signal?.throwIfAborted();
      const { status, text, trouble } = await post(route, body, tries === 0, patience);
      signal?.throwIfAborted();
      noteTrouble(request, trouble);
      if (status === 200) return JSON.parse(text);
      if (status === 202 || status === 503) report?.(text);
      else if (!trouble) throw new Error(text);
      if (trouble === HUNG) patience = Math.min(2 * patience, MOST_PATIENCE_MS);
      else if (status !== 202) await pause(RETRY_MS);
    }
  } finally {
    noteTrouble(request, null);
  }
}

/** Asks for advice or a spot, once the table's round is solved. Every tap meanwhile waits on that one solve. */
export async function askAdvisor(route, table, question, options) {
  await ask("ready", table, options);
  return ask(route, { ...table, ...question }, options);
}

const knownRounds = new Map();
export const knownRound = (game) => knownRounds.get(JSON.stringify(game));

export async function roundOf(game, signal) {
  if (!knownRound(game)) knownRounds.set(JSON.stringify(game), new Round(await ask("tables", { game }, { signal })));
  return knownRound(game);
}
