"""What the server answers. Each function of `ROUTES` takes a question, and a function that hears of its progress."""

from __future__ import annotations

from collections.abc import Callable
from types import NoneType
from typing import Any

from dudo._advice.advisor import Advisor
from dudo._advice.choices import stake
from dudo._errors import DudoError
from dudo._game.game import MOST_SEATS, wild_of
from dudo._game.notation import quote
from dudo._game.position import Position, rules_as_played
from dudo._game.situation import Situation
from dudo._play.notes import parse_notes
from dudo._play.review import review
from dudo._web.evening import evening_notes, list_outcomes, name_in_notes, next_duels, position_fields
from dudo._web.jobs import Report
from dudo._web.people import KINDS, deal_spot
from dudo._web.questions import MOST_MOVES, MOST_ROUNDS, Question, check_size, read_opponent
from dudo._web.spots import spot_fields
from dudo._web.tables import round_tables

_SCALE = 10**7  # fine enough that the page rounds as `dudo advise` does


def _advisor(question: Question, report: Report) -> Advisor:
    """Advisors share what they have solved, so a new one costs nothing."""
    game, against, risk = question.game(), question.against(), question.risk()
    if question.read("odds", bool, NoneType):
        return Advisor(game, against=against, seconds=0)

    def progress(news: Any) -> None:
        report(f"Solving this table, once: exploitability {news.exploitability:.2g}")

    advisor = Advisor(game, against=against, risk=risk if game.seats == 2 else 0.0, progress=progress)
    if not advisor.answers_at_once:
        report("Solving this table, once")  # which counts it as long work before any is done
    return advisor


def _tables(question: Question, report: Report) -> Any:
    return round_tables(question.game())


def _ready(question: Question, report: Report) -> Any:
    """Solve the table's opening, and with it the whole round if the advisor needs that."""
    _advisor(question, report).table(())
    return {}


def _spot(question: Question, report: Report) -> Any:
    return spot_fields(_advisor(question, report), question.moves("bids"), _SCALE)


def _advice(question: Question, report: Report) -> Any:
    """With a seed, also the move that it draws from the mix, and the reason for that move."""
    hand, move = question.each("hand", int), question.read("move", str, NoneType)
    advice = _advisor(question, report).advise(hand, question.moves("bids"), move=move)
    if not question.has("seed"):
        return advice
    drawn = advice.draw(abs(question.read("seed", int)))
    return {**advice, "drawn": drawn, "why_drawn": advice.why_play(drawn)}


def _deal(question: Question, report: Report) -> Any:
    if (kind := question.read("kind", str)) not in KINDS:
        raise DudoError(f"there is no kind of spot {quote(kind)}: choose from {', '.join(KINDS)}")
    return deal_spot(question.game(), kind, abs(question.read("seed", int)))


def _start(question: Question, report: Report) -> Any:
    """A table's first position, or with `corrects` one that takes another's place in the same match."""
    start, (dice, opener) = question.game("start"), question.chairs()
    rules, position = rules_as_played(start), Position(dice, opener, starting_dice=max(start.dice))
    if question.has("corrects"):
        position, _ = question.part("corrects").position()
    palifico = question.read("palifico", bool, NoneType)
    return position_fields(position.corrected(rules, dice, opener, palifico), rules, start.faces)


def _leave(question: Question, report: Report) -> Any:
    position, game = question.part("position").position()
    chair = position.chairs[question.seat("chair", position)]
    return position_fields(position.without(game.rules, chair), game.rules, game.faces)


def _ahead(question: Question, report: Report) -> Any:
    position, game = question.part("position").position()
    return [position_fields(later, game.rules, game.faces) for later in next_duels(position, game)]


def _outcomes(question: Question, report: Report) -> Any:
    return list_outcomes(*question.played_round())


def _notes(question: Question, report: Report) -> Any:
    rounds = [Question(fields).played_round() for fields in question.read("rounds", list)]
    return evening_notes(question.each("names", str)[: MOST_SEATS + 1], rounds)


def _review(question: Question, report: Report) -> Any:
    """`styles` go by the page's names, which notes may spell otherwise. `known_as` is each player's name there."""
    notes = parse_notes(question.read("notes", str), default=question.game("start"))
    if len(notes.rounds) > MOST_ROUNDS or notes.moves > MOST_MOVES:
        raise DudoError(f"the page reviews up to {MOST_ROUNDS} rounds and {MOST_MOVES} moves: use dudo review for more")
    games = [check_size(played.game) for played in notes.rounds]
    styles, usual = question.part("styles"), question.read("against", str)
    report("Judging the first move")
    by_spelling = {(name_in_notes(name) or name).casefold(): name for name in question.read("styles", dict)}
    known_as = [by_spelling.get(name.casefold(), name) for name in notes.names]
    found = review(
        notes,
        against=[read_opponent(styles.read(name, str, NoneType) or usual) for name in known_as],
        risk=question.risk(),
        progress=lambda done, total: report(f"Judged {done} of {total} moves"),
    )
    rounds = [{"faces": game.faces, "wild": wild_of(game), "stake": stake(Situation.after(game, ()))} for game in games]
    return found.to_dict() | {"rounds": rounds, "known_as": known_as}


ROUTES: dict[str, Callable[[Question, Report], Any]] = {
    "tables": _tables,
    "ready": _ready,
    "spot": _spot,
    "advice": _advice,
    "deal": _deal,
    "start": _start,
    "leave": _leave,
    "ahead": _ahead,
    "outcomes": _outcomes,
    "notes": _notes,
    "review": _review,
}
