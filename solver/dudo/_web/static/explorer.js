// The explorer. The address after # names the spot and the hands, so links, reloading and Back all work alike.

import { rulesFold } from "./board.js";
import { document, history, oneAtATime, pageAddress } from "./browser.js";
import { handField, installDice, moveLabel } from "./dice.js";
import { button, byId, el, fold, panel, present, redraw, sentence } from "./dom.js";
import { boardPanel, rangesPanel, valuesPanel } from "./explorer_panels.js";
import { handsPanel } from "./hands.js";
import { upTo } from "./numbers.js";
import { readSpot, spotByOdds } from "./spots.js";

const FLICKER_MS = 80; // An answer that comes sooner is drawn without first showing the wait.
const KEYS = `Tab moves between panels and the arrow keys within one. Enter picks a bid or a hand.
  [ and ] step along the bids. Esc shows all hands and moves again.`;

/** The turn and the hands that an address names, as far as they are possible, and what is wrong with it. */
function readAddress(asked, round) {
  const faults = [];
  const turn = round.follow((asked.get("bids") ?? "").split(/[ ,]+/).filter(Boolean));
  if (turn.illegal) {
    const cause = /^(\d+x\d+|call|exact)$/.test(turn.illegal)
      ? `${turn.illegal} is not legal ${turn.standing ? `after ${turn.moves.at(-1)}` : "as an opening"}`
      : "its bids should look like 2x4,3x5";
    faults.push(`This link is wrong: ${cause}. Here is the spot before that.`);
  }
  const hands = upTo(round.seats).map((seat) => {
    const text = (seat === turn.seat && !turn.illegal && asked.get("hand")) || asked.get(`hand${seat}`);
    const hand = text ? round.findHand(seat, text) : null;
    if (hand < 0) faults.push(`This link is wrong: seat ${seat} cannot hold the hand that it names.`);
    return hand < 0 ? null : hand;
  });
  return { turn, hands, faults };
}

async function copyLink(event) {
  event.preventDefault();
  try {
    await navigator.clipboard.writeText(event.target.href);
    event.target.textContent = "Copied";
  } catch {
    prompt("Copy this link:", event.target.href); // Browsers keep the clipboard from pages that they do not trust.
  }
}

/**
 * `source` is a file or a server:
 *   round(signal)                 the Round that the address names
 *   spot(round, turn, options)    the spot there; `options.report` hears of progress
 *   table()                       the parts of the address that name the source's table
 */
export function explorer(root, source) {
  // The view also has the `round`, the `turn`, the `progress` of a solve, and the options of the grid of hands.
  const view = {
    line: [], // The moves in the strip, which keeps later ones after a step back.
    spot: null, // While it is being solved, null at first, and then the answer by the odds.
    hands: [], // The row of the hand picked for each seat, or null.
    order: "by dice",
    scaled: true,
  };
  const [strip, values, footer] = [el("ol#strip"), el("div"), el("footer")];
  const link = el("a#link", { click: copyLink });
  const warning = el("div#warning.warning", { role: "status" });
  const find = handField("#find", { size: 9, input: typed, change: typed });
  const allHands = button(".plain", () => pick(null), "All hands");
  const finder = panel("#values-panel", el("div.heading", el("label", "Find a hand ", find), allHands), values);
  const panels = el("div#spot", panel("#board-panel"), finder, panel("#hands-panel"), panel("#ranges-panel"));
  root.append(el("nav.steps", { "aria-label": "Bids so far" }, strip, link), warning, panels, footer);

  const work = oneAtATime((error) => {
    panels.hidden = true;
    redraw(warning, sentence(error.message));
  });
  const picked = () => view.hands[view.turn.seat];
  const facesOf = (seat) => view.round.deal(seat).hands[view.hands[seat]];
  const asTyped = (faces = []) => faces.join(view.round.faces < 10 ? "" : " ");

  /** `hand` is that of the seat to move, and `hand0`, `hand1`... are those kept for the other seats. */
  function address(moves = view.turn.moves) {
    const mover = view.round.follow(moves).seat;
    const hands = view.hands.map((hand, seat) => hand !== null && `hand${seat === mover ? "" : seat}=${facesOf(seat)}`);
    const parts = present([`${new URLSearchParams(source.table())}`, `bids=${moves}`, hands]);
    return `#${parts.join("&").replaceAll("%2C", ",")}`;
  }

  function play(move) {
    const moves = [...view.turn.moves, move];
    if (!view.round.follow(moves).illegal) location.hash = address(moves); // A tap can land on the board before.
  }

  function stepTo(depth) {
    if (depth >= 0 && depth <= view.line.length) location.hash = address(view.line.slice(0, depth));
  }

  function pick(hand, { mistyped = false, text } = {}) {
    view.hands[view.turn.seat] = hand;
    find.value = text ?? asTyped(facesOf(view.turn.seat));
    history.replaceState(null, "", address());
    draw({ mistyped });
  }

  function pickInGrid(hand) {
    pick(hand === picked() ? null : hand);
    finder.firstChild.scrollIntoView({ block: "nearest" });
  }

  /** Too few dice are no fault until the field is left. */
  function typed({ type, target: { value: text } }) {
    const { round, turn } = view;
    const hand = round.findHand(turn.seat, text);
    const mistyped = hand < 0 && (type === "change" ? text.trim() !== "" : !round.beginsHand(turn.seat, text));
    if (type === "change" && mistyped === view.mistyped) return; // Drawing would swallow the next tap.
    pick(hand < 0 ? null : hand, { mistyped, text });
  }

  function drawStrip() {
    const depth = view.turn.moves.length;
    function step(reached, who, what) {
      const marks = `#step-${reached}${reached > depth ? ".later" : ""}`;
      const contents = [{ "aria-current": reached === depth }, el("small", who), what];
      return el("li", button(marks, () => stepTo(reached), contents));
    }
    const steps = view.line.map((move, turn) => step(turn + 1, `Seat ${turn % view.round.seats}`, moveLabel(move)));
    redraw(strip, step(0, "No bids", "Start"), steps);
    strip.scrollLeft = strip.children[depth].offsetLeft - strip.clientWidth / 2;
    Object.assign(link, { href: address(), textContent: "Copy link" });
  }

  function draw(changes) {
    const { round, turn, spot, mistyped } = Object.assign(view, changes);
    const scrolled = byId("hands")?.scrollTop ?? 0;
    drawStrip();
    find.ariaInvalid = mistyped;
    find.placeholder = asTyped(upTo(round.dice[turn.seat]).map((place) => (place % round.faces) + 1));
    allHands.hidden = picked() === null && !mistyped;
    redraw(byId("board-panel"), boardPanel(view, play, () => stepTo(turn.bids.length)));
    redraw(values, valuesPanel(view));
    redraw(byId("hands-panel"), spot && handsPanel(view, picked(), pickInGrid, draw));
    redraw(byId("ranges-panel"), spot && rangesPanel(view));
    byId("hands")?.scrollTo(0, scrolled);
  }

  function report(progress) {
    if (view.spot) panels.querySelector(".busy").replaceChildren(view.progress = progress);
    else draw({ progress, spot: readSpot(view.round, view.turn.seat, spotByOdds(view.round, view.turn)) });
  }

  /** After a change of table, bids and hands that are no longer possible go without a warning. */
  async function load(tableChanged, signal) {
    delete document.body.dataset.bids;
    const round = await source.round(signal);
    const { turn, hands, faults } = readAddress(pageAddress(), round);
    const isOnLine = view.round === round && turn.moves.every((move, depth) => move === view.line[depth]);
    Object.assign(view, { round, turn, hands, spot: null, progress: null, only: null, mistyped: false });
    if (!isOnLine) view.line = turn.moves;
    installDice(round);
    redraw(warning, !tableChanged && faults.join(" "));
    redraw(footer, fold("Keys", el("p", KEYS)), rulesFold(round));
    if (tableChanged || !faults.length) history.replaceState(null, "", address());
    panels.hidden = false;
    find.value = asTyped(facesOf(turn.seat));
    const slow = setTimeout(() => signal.aborted || draw(), FLICKER_MS);
    const stored = await source.spot(round, turn, { signal, report }).finally(() => clearTimeout(slow));
    signal.throwIfAborted();
    draw({ spot: readSpot(round, turn.seat, stored), progress: null });
    document.body.dataset.bids = turn.moves.join(" ");
  }

  function onKey(key) {
    if (!view.turn) return;
    if (key === "[") stepTo(view.turn.moves.length - 1);
    if (key === "]") stepTo(view.turn.moves.length + 1);
    if (key === "Escape") {
      view.only = null;
      pick(null);
    }
  }

  return { show: (tableChanged = false) => work((signal) => load(tableChanged, signal)), onKey, leave: work };
}
