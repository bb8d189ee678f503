// The Evening screen's parts for the end of a round, and for what happens out of turn.

import { scrollTo } from "./browser.js";
import {
  busy,
  button,
  dice,
  diceCount,
  element,
  fold,
  hint,
  inList,
  labelled,
  moveLabel,
  openFolds,
  upTo,
} from "./drawing.js";

const UNTIDY = "Out of turn, or leaving";

function describeOutcome({ changes }, nameOf) {
  const parts = [...new Set(changes)].filter(Boolean).map((change) => {
    const chairs = upTo(changes.length).filter((chair) => changes[chair] === change);
    const verb = (change < 0 ? "lose" : "gain") + (chairs.length === 1 && chairs[0] ? "s" : "");
    const how = Math.abs(change) === 1 ? "a die" : diceCount(Math.abs(change));
    return `${inList(chairs.map((chair) => (chair ? nameOf(chair) : "You")))} ${verb} ${how}`;
  });
  return parts.join("; ") || "Nobody loses a die";
}

/** `outcomes` are null until the server has listed them. */
export function outcomeChoices(round, turn, outcomes, nameOf, settle) {
  const choice = (outcome) =>
    button(
      { class: "outcome", "data-next": "", click: () => settle(outcome) },
      element("b", {}, describeOutcome(outcome, nameOf)),
      element("small", {}, outcome.when),
    );
  return [
    element("h2", {}, "Who lost?"),
    hint("Count the ", dice(round.countedFaces(turn.state)), " against ", moveLabel(turn.standing), "."),
    outcomes ? element("div", { class: "outcomes" }, outcomes.map(choice)) : busy("Counting"),
  ];
}

/** A field for each hand that is not known. `typed` gets the chair, the text, and the hand if the text is one. */
export function shownDice(round, { position, shown, hand }, nameOf, typed) {
  function field(chair) {
    const seat = position.chairs.indexOf(chair);
    const handIn = (text) => round.deal(seat).hands[round.findHand(seat, text)];
    const isWrong = (text) => Boolean(text) && !handIn(text);
    function input({ target }) {
      target.ariaInvalid = !round.beginsHand(seat, target.value);
      typed(chair, target.value, handIn(target.value));
    }
    const box = element("input", {
      "data-key": `shown-${chair}`,
      value: shown[chair]?.text,
      "aria-invalid": isWrong(shown[chair]?.text),
      inputmode: "decimal",
      autocomplete: "off",
      placeholder: diceCount(position.dice[chair]),
      input,
      change: ({ target }) => (target.ariaInvalid = isWrong(target.value)),
    });
    return labelled(nameOf(chair), box);
  }
  const unknown = position.chairs.filter((chair) => chair || hand.length < position.dice[0]);
  return element(
    "div",
    { id: "shown" },
    hint("If you like, type the dice that were shown, as in 13356. The review can then judge those players too."),
    element("div", { class: "fields" }, unknown.map(field)),
  );
}

/** Anyone but the bidder may end the round, and anyone may leave. `enter` gets the entry for the log. */
export function untidyFold(round, turn, { chairs }, nameOf, enter) {
  function row(chair) {
    const seat = chairs.indexOf(chair);
    function choice(text, label, entry) {
      function click() {
        openFolds.delete(UNTIDY);
        enter(entry);
        scrollTo(0, 0);
      }
      return button({ class: "quiet", "aria-label": `${nameOf(chair)} ${label}`, click }, text);
    }
    const mayEnd = Boolean(turn.standing) && seat !== turn.bidder;
    return element(
      "li",
      {},
      element("span", {}, nameOf(chair)),
      mayEnd && choice("Call", "calls", { move: "call", by: chair }),
      mayEnd && round.may_exact[seat] && choice("Exact", "says exact", { move: "exact", by: chair }),
      choice("Leaves", "leaves", { left: chair }),
    );
  }
  return fold(
    UNTIDY,
    element("ul", { id: "untidy" }, chairs.toSorted().map(row)),
    hint("When a player leaves, nobody loses a die, and the round is rolled again."),
  );
}
