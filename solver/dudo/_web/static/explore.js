// The explorer. The address after # names the spot and the hands, so links, reloading and Back all work alike.

import { board, moveTable, RARE_MOVE, sourceNote } from "./board.js";
import { document, history } from "./browser.js";
import {
  busy,
  button,
  byId,
  dice,
  diceCount,
  element,
  fold,
  heading,
  hint,
  installDice,
  moveLabel,
  oneAtATime,
  pageAddress,
  panel,
  percent,
  present,
  problem,
  select,
  sentence,
  upTo,
} from "./drawing.js";
import { handGrid, legend, rangePicture, showdownPicture } from "./hands.js";
import { redraw } from "./keyboard.js";
import { normalised, readSpot } from "./round.js";

/**
 * `source` is a file or a server:
 *   round(address, signal)                 the Round that the address names
 *   spot(round, turn, address, options)    the spot there; `options.report` hears of progress
 *   table(address)                         the parts of an address that name the source's table
 */
export function explorer(root, source) {
  const work = oneAtATime();
  const view = {
    line: [], // The moves in the strip, which keeps later ones after a step back.
    round: null,
    turn: null,
    spot: null, // While it is being solved, null at first, and then the answer by the odds.
    progress: null,
    hands: [], // The row of the hand picked for each seat, or null.
    mistyped: false,
    only: null, // The one move that the grid shows, if any.
  };
  const parts = Object.fromEntries(["board", "values", "hands", "ranges"].map((name) => [name, element("div")]));
  const strip = element("ol", { id: "strip" });
  const link = element("a", { id: "link", href: "#", click: copyLink }, "Copy link");
  const warning = element("div", { id: "warning", class: "warning", role: "status", hidden: "" });
  const typing = { inputmode: "decimal", autocomplete: "off", input: findTyped, change: findTyped };
  const find = element("input", { id: "find", size: 9, ...typing });
  const orders = [
    ["dice", "by dice"],
    ["move", "by move"],
    ["likely", "most likely first"],
  ];
  const order = select({ id: "order", change: drawHands }, orders, "dice");
  const scaled = element("input", {
    id: "scaled",
    type: "checkbox",
    checked: "",
    autocomplete: "off",
    change: drawHands,
  });
  const allHands = button({ id: "all-hands", class: "plain", click: () => pick(null) }, "All hands");
  const findLabel = element("label", {}, "Find a hand ", find);
  const panels = element(
    "div",
    { id: "spot" },
    panel({ id: "board-panel" }, parts.board),
    panel({ id: "values-panel" }, element("div", { class: "heading" }, findLabel, allHands), parts.values),
    panel(
      { id: "hands-panel" },
      heading("Hands", element("label", {}, "Order ", order), element("label", {}, scaled, " Scale")),
      parts.hands,
    ),
    panel({ id: "ranges-panel" }, heading("Likely hands"), parts.ranges),
  );
  root.append(element("nav", { class: "steps", "aria-label": "Bids so far" }, strip, link), warning, panels);

  const made = () => [...view.turn.bids, ...present([view.turn.ending])];
  const picked = () => view.hands[view.turn.seat];
  const facesOf = (seat) => view.round.deal(seat).hands[view.hands[seat]];
  /** The bids that the spot's figures go by, in words. */
  const basis = () => (view.spot.alike ? `the similar bids ${view.spot.alike.join(" ")}` : "the bids");

  /** `hand` is that of the seat to move, and `hand0`, `hand1`... are those kept for the other seats. */
  function address(moves) {
    const own = `${new URLSearchParams(source.table(pageAddress()))}`;
    const mover = view.round.follow(moves).seat;
    const hands = view.hands.map((hand, seat) => hand !== null && `hand${seat === mover ? "" : seat}=${facesOf(seat)}`);
    return `#${
      present([own, `bids=${moves}`, hands])
        .join("&")
        .replaceAll("%2C", ",")
    }`;
  }

  function play(move) {
    // A quick second tap can land on the board of the spot before.
    if (!view.round.follow([...made(), move]).illegal) location.hash = address([...made(), move]);
  }

  function stepTo(depth) {
    if (depth >= 0 && depth <= view.line.length) location.hash = address(view.line.slice(0, depth));
  }

  function pick(hand, typed = false) {
    view.hands[view.turn.seat] = hand;
    if (!typed) showPickedInFind();
    history.replaceState(null, "", address(made()));
    draw();
  }

  function showPickedInFind() {
    view.mistyped = false;
    find.value = picked() === null ? "" : facesOf(view.turn.seat).join(view.round.faces < 10 ? "" : " ");
  }

  /** Too few dice are no fault until the field is left. */
  function findTyped({ type }) {
    const { round, turn } = view;
    const hand = round.findHand(turn.seat, find.value);
    const mistyped = type === "change" ? find.value.trim() !== "" : !round.beginsHand(turn.seat, find.value);
    if (type === "change" && (hand >= 0 || mistyped === view.mistyped)) return; // Drawing would swallow the next tap.
    view.mistyped = hand < 0 && mistyped;
    pick(hand < 0 ? null : hand, true);
  }

  function pickInGrid(hand) {
    pick(hand === picked() ? null : hand);
    byId("values-panel").scrollIntoView({ block: "nearest" });
  }

  function isolate(move) {
    view.only = move === view.only ? null : move;
    drawHands();
  }

  async function copyLink(event) {
    event.preventDefault();
    try {
      await navigator.clipboard.writeText(link.href);
      link.textContent = "Copied";
    } catch {
      prompt("Copy this link:", link.href); // Browsers keep the clipboard from pages that they do not trust.
    }
  }

  function drawStrip() {
    const depth = made().length;
    const step = (reached, who, what) =>
      element(
        "li",
        {},
        button(
          {
            class: reached > depth ? "later" : null,
            "data-key": `step-${reached}`,
            "aria-current": reached === depth ? "step" : null,
            click: () => stepTo(reached),
          },
          element("small", {}, who),
          what,
        ),
      );
    const steps = view.line.map((move, turn) => step(turn + 1, `Seat ${turn % view.round.seats}`, moveLabel(move)));
    redraw(strip, step(0, "No bids", "Start"), steps);
    strip.scrollLeft = strip.children[depth].offsetLeft - strip.clientWidth / 2;
  }

  function drawBoard() {
    const { round, turn, spot } = view;
    const title = turn.ending
      ? `Seat ${turn.seat} ${turn.ending === "call" ? "calls" : "says exact"}`
      : `Seat ${turn.seat} to move`;
    const caveat = spot?.source === "odds" ? "By the odds, not solved" : spot?.alike && "Solved for similar bids";
    const top = element(
      "div",
      { class: "heading" },
      element("h2", { id: "turn" }, title),
      caveat && element("span", { id: "caveat", class: "badge" }, caveat),
    );
    const waiting = (!spot || view.progress) && busy(view.progress ?? "Solving");
    if (turn.ending) {
      const back = button({ class: "plain", "data-next": "", click: () => stepTo(turn.bids.length) }, "Take it back");
      const picks = view.hands.some((hand) => hand !== null) ? " and the hands that you picked" : "";
      const goingBy = spot &&
        (spot.source === "odds" ? "The bids are taken to tell nothing." : `Going by ${basis()}${picks}:`);
      const showdown = spot &&
        [hint(`The round is over. ${goingBy}`), showdownPicture(round, turn, rangesAtShowdown())];
      return redraw(parts.board, top, waiting, showdown, back);
    }
    const whose = picked() === null ? "all hands together make" : [dice(facesOf(turn.seat)), " makes"];
    const about = waiting ||
      element("p", { id: "whose", class: "hint" }, "How often ", whose, " each move. Pick one to go on.");
    redraw(parts.board, top, about, board(round, turn.state, spot?.choices(picked()), play));
  }

  /** A picked hand is certain. Otherwise whoever ended the round holds a hand that would, if any would. */
  function rangesAtShowdown() {
    const { spot, turn } = view;
    const ends = spot.moves.find(
      ({ move, share }) => move === turn.ending && share >= RARE_MOVE && spot.source !== "odds",
    );
    return spot.ranges.map((range, seat) => {
      if (view.hands[seat] !== null) return range.map((_, hand) => Number(hand === view.hands[seat]));
      return ends && seat === turn.seat ? normalised(range.map((chance, hand) => chance * ends.play[hand])) : range;
    });
  }

  function drawValues() {
    const { round, turn, spot } = view;
    const hand = picked();
    find.setAttribute("aria-invalid", view.mistyped);
    find.placeholder = upTo(round.dice[turn.seat])
      .map((place) => (place % round.faces) + 1)
      .join(round.faces < 10 ? "" : " ");
    allHands.hidden = hand === null && !view.mistyped;
    if (view.mistyped) {
      const needs = `seat ${turn.seat} holds ${diceCount(round.dice[turn.seat])}, each from 1 to ${round.faces}`;
      return redraw(parts.values, problem(`that is not a hand: ${needs}`));
    }
    if (!spot) return redraw(parts.values);
    const truth = turn.standing && round.chanceTrue(turn.seat, turn, spot.ranges);
    redraw(
      parts.values,
      element(
        "h2",
        { id: "values-title" },
        hand === null ? `Seat ${turn.seat}, all hands` : [`Seat ${turn.seat} with `, dice(spot.hands[hand])],
      ),
      hint(
        truth && [
          spot.source === "odds" ? "By the odds, " : `Given ${basis()}, `,
          moveLabel(turn.standing),
          ` is true ${percent(hand === null ? spot.average(truth) : truth[hand])} of the time. `,
        ],
        hand === null &&
          "The figures are averages, as if every hand made that move, so one that suits only some hands looks costly. " +
            "A tie is marked if it holds for most hands. Pick a hand to see its own figures.",
      ),
      moveTable(spot.choices(hand), spot.units ?? round.units),
      hint(sourceNote(spot)),
    );
  }

  function drawHands() {
    if (!view.spot) return redraw(parts.hands);
    const options = { only: view.only, order: order.value, scaled: scaled.checked };
    const scrolled = byId("hands")?.scrollTop ?? 0;
    redraw(parts.hands, legend(view.spot, view.only, isolate), handGrid(view.spot, picked(), options, pickInGrid));
    byId("hands").scrollTop = scrolled;
  }

  function drawRanges() {
    const given = view.spot && (view.spot.source === "odds" ? "From a fair roll" : `Given ${basis()}`);
    redraw(
      parts.ranges,
      view.spot && [
        hint(`${given}: the average number of each face, then the likeliest hands.`),
        ...view.spot.ranges.map((range, seat) => rangePicture(view.round, seat, range)),
      ],
    );
  }

  function report(progress) {
    view.progress = progress;
    if (view.spot) return parts.board.querySelector(".busy").replaceChildren(progress);
    view.spot = readSpot(view.round, view.turn.seat, view.round.spotByOdds(view.turn));
    draw();
  }

  function draw() {
    for (const part of [drawStrip, drawBoard, drawValues, drawHands, drawRanges]) part();
    link.href = address(made());
    link.textContent = "Copy link";
  }

  function warn(messages) {
    redraw(warning, messages.join(" "));
    warning.hidden = !messages.length;
  }

  /** Takes the moves and hands from the address, as far as they are possible. Returns what is wrong with it. */
  function readAddress(asked, round) {
    const faults = [];
    const turn = round.follow((asked.get("bids") ?? "").split(/[ ,]+/).filter(Boolean));
    if (turn.illegal) {
      const cause = /^(\d+x\d+|call|exact)$/.test(turn.illegal)
        ? `${turn.illegal} is not legal ${turn.standing ? `after ${turn.ending ?? turn.standing}` : "as an opening"}`
        : "its bids should look like 2x4,3x5";
      faults.push(`This link is wrong: ${cause}. Here is the spot before that.`);
    }
    const hands = upTo(round.seats).map((seat) => {
      const text = (seat === turn.seat && !turn.illegal && asked.get("hand")) || asked.get(`hand${seat}`);
      const hand = text ? round.findHand(seat, text) : null;
      if (hand < 0) faults.push(`This link is wrong: seat ${seat} cannot hold the hand that it names.`);
      return hand < 0 ? null : hand;
    });
    const before = view.round === round ? view.line : [];
    Object.assign(view, { round, turn, hands, spot: null, progress: null, only: null });
    view.line = made().every((move, depth) => move === before[depth]) ? before : made();
    return faults;
  }

  /** After a change of table, bids and hands that are no longer possible go without a warning. */
  function show({ tableChanged = false } = {}) {
    const asked = pageAddress();
    delete document.body.dataset.bids;
    work(
      async (signal) => {
        const round = await source.round(asked, signal);
        signal.throwIfAborted();
        installDice(round);
        const faults = readAddress(asked, round);
        warn(tableChanged ? [] : faults);
        if (tableChanged || !faults.length) history.replaceState(null, "", address(made()));
        panels.hidden = false;
        showPickedInFind();
        // A stored answer comes before anyone could see the wait, and drawing twice would only flicker.
        const slow = setTimeout(() => signal.aborted || draw(), 80);
        const stored = await source.spot(round, view.turn, asked, { signal, report }).finally(() => clearTimeout(slow));
        signal.throwIfAborted();
        Object.assign(view, { spot: readSpot(round, view.turn.seat, stored), progress: null });
        draw();
        document.body.dataset.bids = made().join(" ");
      },
      (error) => {
        panels.hidden = true;
        warn([sentence(error.message)]);
      },
    );
  }

  function onKey(event) {
    if (!view.turn) return;
    if (event.key === "[") stepTo(made().length - 1);
    if (event.key === "]") stepTo(made().length + 1);
    if (event.key === "Escape") {
      view.only = null;
      pick(null);
    }
  }

  return { show, onKey, leave: () => work() };
}

export const explorerKeys = () =>
  fold(
    "Keys",
    element(
      "p",
      {},
      "Tab moves between panels and the arrow keys within one. Enter picks a bid or a hand. " +
        "[ and ] step along the bids. Esc shows all hands and moves again.",
    ),
  );
