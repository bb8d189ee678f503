// The form that starts an evening, or corrects one. Its draft stays in this browser, through a reload.

import { history, pageAddress, scrollTo } from "./browser.js";
import { button, byId, el, heading, hint, labelled, problem, redraw, select, tickBox } from "./dom.js";
import { currentEvening, eveningLog } from "./evening_log.js";
import { gameOf, ruleOf, rulesFields, styleSelect } from "./forms.js";
import { keep } from "./kept.js";
import { sayOnce } from "./notices.js";
import { randomSeed, upTo } from "./numbers.js";
import { keepStyles, seenIn, styleOf } from "./players.js";
import { ask, roundOf, settings } from "./server.js";
import { readStored, writeStored } from "./storage.js";

const MOST_STARTING_DICE = 10;

/** A draft of a correction holds only for the round that it was made in. */
const draftKey = (corrected) => JSON.stringify(corrected && [corrected.seed, corrected.deals, corrected.table]);
export const keepDraft = (draft, corrected = null) => writeStored("setup", { draft, of: draftKey(corrected) });

/** Gives a player a style, also in a form that is open. */
export function adoptStyle(name, style) {
  const form = readStored("setup");
  for (const player of form?.draft.players ?? []) player.picked &&= player.name.toLowerCase() !== name.toLowerCase();
  if (form) writeStored("setup", form);
  return keepStyles([{ name, style }]);
}

/** The form that the address asks for, if any. Version 1 did not name it there, so a form of its is opened here. */
export function openForm(evening, close) {
  const released = readStored("setup") === undefined && readStored("setup", 1);
  if (released) {
    const corrected = released.correcting ? evening : null;
    const players = released.draft.players.map((player) => ({ ...player, picked: styleOf(player) !== player.style }));
    keepDraft({ ...released.draft, players, palifico: Boolean(corrected?.round.position.palifico) }, corrected);
    history.pushState(null, "", `#screen=evening&form=${corrected ? "correct" : "new"}`);
  }
  const form = evening ? pageAddress().get("form") : "new";
  return form && setupForm(evening, form === "correct" ? evening : null, close);
}

function newPlayer(chair, count, style = settings.table.against) {
  return { name: chair ? `Player ${chair + 1}` : "Me", dice: count, style: style.includes(",") ? "people" : style };
}

/** The server's table, turned so that the user comes first. */
function firstTable() {
  const [counts, styles] = [settings.table.dice.split(",").map(Number), settings.table.against.split(",")];
  const own = Math.max(styles.indexOf("me"), 0);
  const seats = upTo(counts.length, own).map((seat) => seat % counts.length);
  const players = seats.map((seat, chair) => newPlayer(chair, counts[seat], styles[seat % styles.length]));
  return { ...settings.table, players, opener: seats.indexOf(0) };
}

/** The table that the form opens with. */
function firstDraft(evening, corrected) {
  if (readStored("setup")?.of === draftKey(corrected)) return readStored("setup").draft;
  if (!evening) return firstTable();
  const { table } = evening;
  const { dice: counts = table.start, opener = table.opener, palifico = false } = corrected?.round.position ?? {};
  const players = table.players.map((player, chair) => ({ ...player, dice: counts[chair], style: styleOf(player) }));
  return { ...table, players, opener, palifico };
}

function mayBePalifico(table) {
  const counts = table.players.map((player) => player.dice).filter(Boolean);
  return ruleOf(table, "palifico") && counts.includes(1) && (counts.length > 2 || ruleOf(table, "palifico_with_two"));
}

/** What can stay of a round at a corrected position: the hand, and the moves that are still legal and in turn. */
function whatGoesOn({ position: before, hand, moves, shown, caller }, position, round) {
  const fits = hand.filter((face) => face <= round.faces).slice(0, position.dice[0]);
  const { bids, ending, illegal } = round.follow(`${position.chairs}` === `${before.chairs}` ? moves : []);
  if (!ending || illegal) return { hand: fits, moves: bids, shown: {} };
  const stays = ([chair, { text }]) => round.findHand(position.chairs.indexOf(Number(chair)), text) >= 0;
  return { hand: fits, moves, caller, shown: Object.fromEntries(Object.entries(shown).filter(stays)) };
}

/** The log with a new evening. The one before stays in it, so that Undo can bring that back. */
async function started(table, position) {
  const last = currentEvening();
  const forget = (error) => sayOnce(`what was learned of the players cannot be read: ${error.message}`);
  const known = last && await ask("learn", seenIn(last)).catch(forget);
  const earlier = last ? eveningLog().slice(eveningLog().findLastIndex((entry) => entry.fresh)) : [];
  return [...earlier, { table, position, fresh: true, seed: randomSeed(), known }];
}

/** The log once a filled form is saved. A correction of nothing but styles adds no entry. */
async function logWith({ again, ...draft }, corrected) {
  const players = draft.players.map((player) => ({ name: player.name, dice: player.dice, style: styleOf(player) }));
  const [counts, names] = [players.map((player) => player.dice), players.map(({ name }) => name.toLowerCase())];
  const twice = players.find((_, chair) => names.indexOf(names[chair]) !== chair);
  if (names.includes("")) throw new Error("every player needs a name");
  if (twice) throw new Error(`two players are called ${twice.name}`);
  const table = { ...draft, players, start: corrected ? draft.start : counts };
  const [palifico, before] = [table.palifico && mayBePalifico(table), corrected?.round.position];
  const start = { ...gameOf(table), dice: table.start, palifico: false };
  const corrects = before?.game && before; // A match that is over has nothing to carry on.
  const position = await ask("start", { dice: counts, opener: table.opener, palifico, start, corrects });
  const round = await roundOf(position.game);
  if (!corrected) return started(table, position);
  const essence = ({ players, risk, rules }, at) => JSON.stringify([players.map(({ name }) => name), risk, rules, at]);
  if (!again && essence(table, position) === essence(corrected.table, before)) return eveningLog();
  return [...eveningLog(), { table, position, goesOn: again ? null : whatGoesOn(corrected.round, position, round) }];
}

/** One player's name, dice and style. `changed` draws the form again, and `save` only keeps its draft. */
function playerRow(draft, chair, correcting, changed, save) {
  const player = draft.players[chair];
  const control = (what) => ({ "data-key": `${what}-${chair}`, "aria-label": `${what} of player ${chair + 1}` });
  const set = (fields, others) => changed({ players: draft.players.with(chair, { ...player, ...fields }), ...others });
  const styles = () => styleSelect(control("Style"), styleOf(player), (style) => set({ style, picked: true }));
  let shownStyle = chair ? styles() : hint("That is you");
  // Drawing the whole form while a name is typed would close a phone's keyboard.
  function input({ target }) {
    byId("opener").options[chair].textContent = player.name = target.value.trim();
    if (chair) shownStyle.replaceWith(shownStyle = styles());
    save();
  }
  function remove() {
    const players = draft.players.toSpliced(chair, 1);
    changed({ players, opener: (draft.opener - (chair < draft.opener)) % players.length });
  }
  const typing = { maxlength: 24, autocomplete: "off", input, focus: ({ target }) => target.select() };
  const counts = upTo(Math.max(MOST_STARTING_DICE, player.dice) + 1).slice(correcting ? 0 : 1);
  const setDice = (dice) => set({ dice }, player.dice === 1 && chair === draft.opener && { palifico: false });
  const diceSelect = select(control("Dice"), counts, player.dice, setDice, (count) => count || "out");
  const mayGo = chair > 0 && !correcting && draft.players.length > 2;
  const cross = mayGo && button(".plain", remove, { "aria-label": `Remove player ${chair + 1}` }, "✕");
  return el("div.player", el("input", control("Name"), { value: player.name }, typing), diceSelect, shownStyle, cross);
}

/** If the evening is being `corrected`, the chairs stay. `close` is called once the form is saved or cancelled. */
function setupForm(evening, corrected, close) {
  const form = el("form#setup.panel", { novalidate: true, submit });
  const draft = firstDraft(evening, corrected);
  const save = () => keepDraft(draft, corrected);
  let saving = false;

  function changed(fields) {
    Object.assign(draft, fields);
    save();
    draw();
  }

  function finish() {
    writeStored("setup", null);
    history.replaceState(null, "", "#screen=evening");
    close();
    scrollTo(0, 0);
  }

  async function submit(event) {
    event.preventDefault();
    if (saving) return;
    try {
      saving = true;
      const log = await logWith(structuredClone(draft), corrected);
      if (!form.isConnected) return; // The user has gone elsewhere, or the evening has moved on.
      keepStyles(draft.players.slice(1).map((player) => ({ name: player.name, style: styleOf(player) })));
      if (keep("evening", log)) finish();
    } catch (error) {
      saving = false;
      draw(problem(error.message));
    }
  }

  function addPlayer() {
    const others = upTo(settings.most_seats, 1).map((chair) => newPlayer(chair, draft.players[0].dice));
    const unused = others.find(({ name }) => draft.players.every((player) => player.name !== name));
    changed({ players: [...draft.players, unused] });
  }

  function draw(fault) {
    const [chairs, nameAt] = [upTo(draft.players.length), (chair) => draft.players[chair].name];
    const openers = select({ id: "opener" }, chairs, draft.opener, (opener) => changed({ opener }), nameAt);
    const hasBegun = corrected && corrected.round.hand.length + corrected.round.moves.length > 0;
    const again = hasBegun && tickBox("Roll this round again", draft.again, (again) => changed({ again }));
    const mayAdd = !corrected && chairs.length < settings.most_seats;
    const done = el("button#start.primary", corrected ? "Save" : "Start the evening");
    redraw(form, [
      heading(corrected ? "Correct the table" : "Who is playing?"),
      hint(corrected ? "Your dice and the bids stay, if they fit." : "You first, then the others in playing order."),
      el("div.player.titles", ["Name", "Dice", "How they bid"].map((text) => el("span", text))),
      chairs.map((chair) => playerRow(draft, chair, Boolean(corrected), changed, save)),
      mayAdd && button("#add.plain", addPlayer, { "data-repeats": "add" }, "+ Add a player"),
      hint("Whoever is left as typical is learned from the dice that you type in, and remembered by name."),
      el("div.fields", labelled("Who opens", openers), rulesFields(draft, mayBePalifico(draft), changed), again),
      fault,
      el("div.actions", done, evening && button(".plain", finish, "Cancel")),
    ]);
  }

  draw();
  return form;
}
