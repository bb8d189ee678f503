// The Evening screen's parts for one round. `enter` gets an entry for the log, and `names` go by chair.

import { scrollTo } from "./browser.js";
import { dice, die, handField, moveLabel } from "./dice.js";
import { busy, button, el, fold, group, hint, labelled, openFolds } from "./dom.js";
import { chairOfMove } from "./evening_log.js";
import { useArrowKeys } from "./input.js";
import { diceCount, percent, upTo } from "./numbers.js";

const UNTIDY = "Out of turn, or leaving";

export const lacksDice = ({ position, hand }) => hand.length < position.dice[0];

/** The user's hand. A die that is tapped is taken back. */
export function heldDice({ position, hand }, enter) {
  const held = hand.map((face, place) => {
    const takeBack = () => enter({ hand: hand.toSpliced(place, 1) });
    return button(".held", takeBack, { "aria-label": `Take back the ${face}` }, die(face));
  });
  const empty = upTo(position.dice[0] - hand.length).map(() => el("span.held.empty"));
  return useArrowKeys(group(".own-dice", "Your dice", held, empty));
}

/** What to enter next, until there is advice. `round` and `turn` are null until the server has given the rules. */
export function prompting(played, round, turn, names, enter) {
  const { position, hand, moves, leaving } = played;
  const [chair, seat] = [chairOfMove(played), position.chairs.indexOf(0)];
  const palifico = position.palifico && !moves.length && round && hint(Object.fromEntries(round.explained).Palifico);
  if (leaving !== undefined) return el("h2", `${names[leaving]} leaves`);
  if (lacksDice(played)) {
    const add = (face) => enter({ hand: [...hand, face] });
    const key = (face) => button(`#face-${face}`, () => add(face), { "data-repeats": "pad" }, die(face));
    const pad = useArrowKeys(group(".pad", "Add a die", { "data-next": true }, upTo(position.game.faces, 1).map(key)));
    return [el("h2", "Tap in your dice"), pad, palifico || hint("Then tap each bid below as it is said.")];
  }
  if (chair === 0) return [el("h2", moves.length ? "Your turn" : "You open"), busy("Thinking")];
  const title = el("h2", `What does ${names[chair]} ${moves.length ? "say" : "open with"}?`);
  if (seat < 0) return [title, hint("You are out, so there is no more advice. You can go on entering the moves.")];
  const truth = turn?.standing && percent(round.chanceTrue(seat, turn)[round.findHand(seat, hand)]);
  const odds = truth && [" From your dice alone, ", moveLabel(turn.standing), ` is true ${truth} of the time.`];
  return [title, palifico || hint("Tap it below.", odds)];
}

function describeOutcome({ changes }, names) {
  const parts = [...new Set(changes)].filter(Boolean).map((change) => {
    const chairs = upTo(changes.length).filter((chair) => changes[chair] === change);
    const who = new Intl.ListFormat("en-GB").format(chairs.map((chair) => (chair ? names[chair] : "You")));
    const verb = (change < 0 ? "lose" : "gain") + (chairs.length === 1 && chairs[0] ? "s" : "");
    return `${who} ${verb} ${Math.abs(change) === 1 ? "a die" : diceCount(Math.abs(change))}`;
  });
  return parts.join("; ") || "Nobody loses a die";
}

/** `outcomes` are undefined until the server has listed them. */
export function outcomeChoices(round, turn, outcomes, names, enter) {
  function choice(outcome) {
    const label = [el("b", describeOutcome(outcome, names)), el("small", outcome.when)];
    return button(".outcome", () => enter({ outcome }), { "data-next": true }, label);
  }
  return [
    el("h2", "Who lost?"),
    hint("Count the ", dice(round.countedFaces(turn.state)), " against ", moveLabel(turn.standing), "."),
    outcomes ? el("div.outcomes", outcomes.map(choice)) : busy("Counting"),
  ];
}

/** A field for each hand that is not known. `typed` gets the chair, the text, and the hand if the text is one. */
export function shownDice(played, round, names, typed) {
  const { position, shown } = played;
  const fields = position.chairs.map((chair, seat) => {
    const handIn = (text) => round.deal(seat).hands[round.findHand(seat, text)];
    const isWrong = (text) => Boolean(text) && !handIn(text);
    const change = ({ target }) => (target.ariaInvalid = isWrong(target.value));
    function input({ target }) {
      target.ariaInvalid = !round.beginsHand(seat, target.value);
      typed(chair, target.value, handIn(target.value));
    }
    const [value, placeholder] = [shown[chair]?.text, diceCount(position.dice[chair])];
    const field = handField(`#shown-${chair}`, { value, placeholder, "aria-invalid": isWrong(value), input, change });
    return (chair > 0 || lacksDice(played)) && labelled(names[chair], field);
  });
  const why = "First type the dice that were shown, if you like, as in 13356. The advice learns how those players bid.";
  return [hint(why), el("div.fields", fields)];
}

/** Anyone but the bidder may end the round, and anyone may leave. */
export function untidyFold({ position: { chairs } }, round, turn, names, enter) {
  const rows = chairs.toSorted().map((chair) => {
    function choice(text, label, entry) {
      function click() {
        openFolds.delete(UNTIDY);
        enter(entry);
        scrollTo(0, 0);
      }
      return button(".quiet", click, { "aria-label": `${names[chair]} ${label}` }, text);
    }
    const endings = turn.standing && chair !== chairs[turn.bidder] && [
      choice("Call", "calls", { move: "call", by: chair }),
      round.may_exact[chairs.indexOf(chair)] && choice("Exact", "says exact", { move: "exact", by: chair }),
    ];
    return el("li", el("span", names[chair]), endings, choice("Leaves", "leaves", { left: chair }));
  });
  return fold(UNTIDY, el("ul#untidy", rows), hint("When a player leaves, the round is rolled again at no cost."));
}
