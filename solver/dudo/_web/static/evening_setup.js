// The form that starts an evening, or corrects one. Its draft stays in this browser, through a reload.

import {
  button,
  byId,
  element,
  heading,
  hint,
  labelled,
  problem,
  randomSeed,
  select,
  tickBox,
  upTo,
} from "./drawing.js";
import { currentEvening, withEntry } from "./evening_log.js";
import { gameOf, riskField, ruleOf, rulesFields, styleSelect } from "./forms.js";
import { keep, recall } from "./kept.js";
import { redraw } from "./keyboard.js";
import { ask, roundOf, settings } from "./server.js";
import { readStored, writeStored } from "./storage.js";
import { keepStyles, styleOf } from "./styles.js";

const MOST_STARTING_DICE = 10;
const DRAFT_VERSION = 1;

/** `of` tells which round of which evening the draft was made in. */
export const keepDraft = (form) => writeStored("setup", DRAFT_VERSION, form && { of: draftKey(null), ...form });
const keptDraft = () => readStored("setup", DRAFT_VERSION);
const draftKey = (evening) => JSON.stringify(evening && [evening.seed, evening.deals, evening.table]);

/** Which form an earlier release had open, if any. Its drafts name no round, and it kept no form in the address. */
export function formLeftOpen() {
  const form = keptDraft();
  if (!form || form.of) return null;
  const evening = currentEvening();
  const palifico = Boolean(form.correcting && evening?.round.position.palifico);
  const players = form.draft.players.map((player) => ({ ...player, picked: styleOf(player) !== player.style }));
  keepDraft({ ...form, draft: { ...form.draft, players, palifico }, of: draftKey(evening) });
  return form.correcting ? "correct" : "new";
}

/** Gives a player a style, also in a form that is open. */
export function adoptStyle(name, style) {
  const form = keptDraft();
  const unpick = (player) => (player.name.toLowerCase() === name.toLowerCase() ? { ...player, picked: false } : player);
  if (form) {
    writeStored("setup", DRAFT_VERSION, { ...form, draft: { ...form.draft, players: form.draft.players.map(unpick) } });
  }
  return keepStyles([{ name, style }]);
}

function newPlayer(chair, count, style = settings.table.against) {
  return { name: chair ? `Player ${chair + 1}` : "Me", dice: count, style: style.includes(",") ? "people" : style };
}

/** The server's table, turned so that the user comes first. */
function firstTable() {
  const [counts, styles] = [settings.table.dice.split(",").map(Number), settings.table.against.split(",")];
  const own = Math.max(styles.indexOf("me"), 0);
  const players = counts.map((_, chair) => {
    const seat = (own + chair) % counts.length;
    return newPlayer(chair, counts[seat], styles[seat % styles.length]);
  });
  return { ...settings.table, players, opener: (counts.length - own) % counts.length };
}

/** The table that the form opens with. */
function firstDraft(evening, correcting) {
  const kept = keptDraft();
  if (kept?.correcting === correcting && (!correcting || kept.of === draftKey(evening))) return kept.draft;
  if (!evening) return firstTable();
  const { table, round } = evening;
  const { dice: counts, opener, palifico } = correcting
    ? round.position
    : { ...table, dice: table.start, palifico: false };
  return {
    ...table,
    players: table.players.map((player, chair) => ({ ...player, dice: counts[chair] })),
    opener,
    palifico,
  };
}

function mayBePalifico(table) {
  const counts = table.players.map((player) => player.dice).filter(Boolean);
  return ruleOf(table, "palifico") && counts.includes(1) && (counts.length > 2 || ruleOf(table, "palifico_with_two"));
}

function checkNames(players) {
  const names = players.map(({ name }) => name.toLowerCase());
  if (names.includes("")) throw new Error("every player needs a name");
  const twice = players.find((_, chair) => names.indexOf(names[chair]) !== chair);
  if (twice) throw new Error(`two players are called ${twice.name}`);
}

/** What can stay of a round at a corrected position: the hand, and the moves that are still legal and in turn. */
function whatGoesOn({ position: before, hand, moves, shown, caller }, position, round) {
  const fits = hand.filter((face) => face <= round.faces).slice(0, position.dice[0]);
  const { bids, ending, illegal } = round.follow(`${position.chairs}` === `${before.chairs}` ? moves : []);
  if (!ending || illegal) return { hand: fits, moves: bids, shown: {} };
  const stays = ([chair, { text }]) => round.findHand(position.chairs.indexOf(Number(chair)), text) >= 0;
  return { hand: fits, moves, caller, shown: Object.fromEntries(Object.entries(shown).filter(stays)) };
}

/** The entry that a filled form makes. A correction of nothing but styles makes none. */
async function entryFor({ again, ...draft }, corrected) {
  const players = draft.players.map((player) => ({ name: player.name, dice: player.dice, style: styleOf(player) }));
  const counts = players.map((player) => player.dice);
  const table = { ...draft, players, start: corrected ? draft.start : counts };
  const position = await ask("start", {
    dice: counts,
    opener: table.opener,
    palifico: table.palifico && mayBePalifico(table),
    start: { ...gameOf(table), dice: table.start, palifico: false },
    corrects: corrected?.round.position.game && corrected.round.position,
  });
  const round = await roundOf(position.game);
  if (!corrected) return { table, position, fresh: true, seed: randomSeed() };
  const essence = ({ players, risk, rules }, at) => JSON.stringify([players.map(({ name }) => name), risk, rules, at]);
  if (!again && essence(table, position) === essence(corrected.table, corrected.round.position)) return null;
  return { table, position, goesOn: again ? undefined : whatGoesOn(currentEvening().round, position, round) };
}

/** When `correcting`, the chairs stay. `close` is called once the form is saved or cancelled. */
export function setupForm(evening, correcting, close) {
  const form = element("form", { id: "setup", class: "panel", novalidate: "", submit });
  const draft = structuredClone(firstDraft(evening, correcting));
  const save = () => keepDraft({ draft, correcting, of: draftKey(evening) });
  let [fault, saving] = [null, false];

  function changed(fields = {}) {
    Object.assign(draft, fields);
    save();
    draw();
  }

  function finish() {
    keepDraft(null);
    close();
  }

  async function submit(event) {
    event.preventDefault();
    if (saving) return;
    try {
      saving = true;
      checkNames(draft.players);
      const entry = await entryFor(structuredClone(draft), correcting ? evening : null);
      if (!form.isConnected) return; // The user has gone elsewhere, or the evening has moved on.
      keepStyles(draft.players.slice(1).map((player) => ({ name: player.name, style: styleOf(player) })));
      if (!entry || keep("evening", withEntry(recall("evening", []), entry))) finish();
    } catch (error) {
      [fault, saving] = [error.message, false];
      draw();
    }
  }

  function playerRow(player, chair) {
    const control = (what, more) => ({
      "data-key": `${what}-${chair}`,
      "aria-label": `${what} of player ${chair + 1}`,
      ...more,
    });
    function set(fields) {
      Object.assign(player, fields);
      changed();
    }
    const pick = ({ target }) => set({ style: target.value, picked: true });
    const styles =
      () => (chair ? styleSelect(control("Style", { change: pick }), styleOf(player)) : hint("That is you"));
    if (correcting) player.style = styleOf(player); // so that it stays when the spelling of a name is put right
    let shownStyle = styles();
    // Drawing the whole form while a name is typed would close a phone's keyboard.
    function rename({ target }) {
      player.name = target.value.trim();
      byId("opener").options[chair].textContent = player.name;
      shownStyle.replaceWith(shownStyle = styles());
      save();
    }
    function setDice({ target }) {
      if (player.dice === 1 && chair === draft.opener) draft.palifico = false;
      set({ dice: Number(target.value) });
    }
    function remove() {
      const players = draft.players.toSpliced(chair, 1);
      changed({ players, opener: (draft.opener - (chair < draft.opener)) % players.length });
    }
    const counts = upTo(Math.max(MOST_STARTING_DICE, player.dice) + 1)
      .slice(correcting ? 0 : 1)
      .map((count) => [count, `${count || "out"}`]);
    const typing = { maxlength: 24, autocomplete: "off", input: rename, focus: ({ target }) => target.select() };
    return element(
      "div",
      { class: "player" },
      element("input", control("Name", { value: player.name, ...typing })),
      select(control("Dice", { change: setDice }), counts, player.dice),
      shownStyle,
      chair > 0 && !correcting && draft.players.length > 2 &&
        button({ class: "plain", "aria-label": `Remove player ${chair + 1}`, click: remove }, "✕"),
    );
  }

  function addPlayer() {
    const unused = upTo(settings.most_seats + 1).find(
      (chair) => chair && !draft.players.some(({ name }) => name === newPlayer(chair).name),
    );
    changed({ players: [...draft.players, newPlayer(unused, draft.players[0].dice)] });
  }

  function draw() {
    const openers = draft.players.map(({ name }, chair) => [chair, name]);
    const opener = { id: "opener", change: ({ target }) => changed({ opener: Number(target.value) }) };
    const hasBegun = correcting && evening.round.hand.length + evening.round.moves.length > 0;
    redraw(
      form,
      heading(correcting ? "Correct the table" : "Who is playing?"),
      hint(
        correcting
          ? "Your dice and the bids so far stay, as far as they fit the corrected table."
          : "You first, then the others in playing order.",
      ),
      element(
        "div",
        { class: "player titles" },
        ["Name", "Dice", "How they bid"].map((text) => element("span", {}, text)),
      ),
      draft.players.map(playerRow),
      !correcting && draft.players.length < settings.most_seats &&
        button({ class: "plain", "data-key": "add", "data-repeats": "add", click: addPlayer }, "+ Add a player"),
      element(
        "div",
        { class: "fields" },
        labelled("Who opens", select(opener, openers, draft.opener)),
        riskField(draft.risk, changed),
        mayBePalifico(draft) && tickBox("Palifico round", draft.palifico, (palifico) => changed({ palifico })),
        hasBegun && tickBox("Roll this round again", draft.again, (again) => changed({ again })),
        rulesFields(draft, changed),
      ),
      fault && problem(fault),
      element(
        "div",
        { class: "actions" },
        element("button", { class: "primary", "data-key": "start" }, correcting ? "Save" : "Start the evening"),
        evening && button({ class: "plain", click: finish }, "Cancel"),
      ),
    );
  }

  draw();
  return form;
}
