"""What the server answers. Each function of `ROUTES` takes a question, and a function that hears of its progress."""

from collections.abc import Callable
from typing import Any

from dudo._advice.advisor import Advisor, prepare
from dudo._advice.choices import stake
from dudo._errors import DudoError
from dudo._game.game import wild_of
from dudo._game.notation import quote
from dudo._game.round import moves_in_turn
from dudo._game.situation import Situation
from dudo._play.agent import Agent
from dudo._play.notes import Notes, parse_notes
from dudo._play.review import Review, price_moves, review, summarise
from dudo._play.review_text import describe_assumptions
from dudo._web import evening
from dudo._web.jobs import Report
from dudo._web.people import KINDS, deal_spot
from dudo._web.questions import MOST_MOVES, MOST_ROUNDS, Question, check_size, read_opponent
from dudo._web.tables import describe_units, round_tables, spot_fields

_SCALE = 10**7  # fine enough that the page rounds as `dudo advise` does


def _advisor(question: Question, report: Report) -> Advisor:
    """With `seen`, the advisor of an agent that has seen it. Advisors share their solves, so a new one is free."""

    def progress(news: Any) -> None:
        report(f"Solving this table, once: exploitability {news.exploitability:.2g}")

    game, against = question.game(), question.against()
    risk = question.risk() * (game.seats == 2)
    if question.has("seen"):
        agent = Agent(None, against, risk, progress=progress)
        agent.beliefs = evening.learned(question.part("seen"))
        advisor = agent.advisor(game, question.optional("names", list))
    else:
        advisor = Advisor(game, None, against, risk, progress=progress)
    if not advisor.answers_at_once:
        report("Solving this table, once")  # which counts it as long work before any is done
    return advisor


def _ready(question: Question, report: Report) -> Any:
    """Solve the table's opening, and the whole round if need be. If asked `ahead`, load what later spots need."""
    (advisor := _advisor(question, report)).table(())
    if question.optional("ahead", bool):
        prepare(advisor)
    return {}


def _advice(question: Question, report: Report) -> Any:
    """With a seed, also the move that it draws from the mix, the reason for that move, and the scale of the values."""
    advisor, bids = _advisor(question, report), question.moves("bids")
    advice = advisor.advise(question.each("hand", int), bids, question.optional("move", str))
    if not question.has("seed"):
        return advice
    drawn, game, payoffs = advice.draw(question.seed()), advisor.game, advisor.payoffs
    scale = {"units": describe_units(game, payoffs), "stake": stake(Situation.after(game, bids), payoffs)}
    return {**advice, **scale, "drawn": drawn, "why_drawn": advice.why_play(drawn)}


def _deal(question: Question, report: Report) -> Any:
    if (kind := question.read("kind", str)) not in KINDS:
        raise DudoError(f"there is no kind of spot {quote(kind)}: choose from {', '.join(KINDS)}")
    return deal_spot(question.game(), kind, question.seed())


def _review(question: Question, report: Report) -> Any:
    """Each player is judged as their style in `styles`, or else as `against`. Names are matched in any case."""
    notes = parse_notes(question.read("notes", str), default=question.game("start"))
    if len(notes.rounds) > MOST_ROUNDS or notes.moves > MOST_MOVES:
        raise DudoError(f"the page reviews up to {MOST_ROUNDS} rounds and {MOST_MOVES} moves: use dudo review for more")
    games = [check_size(played.game) for played in notes.rounds]
    styles = {name.lower(): question.part("styles").read(name, str) for name in question.read("styles", dict)}
    against = {name: read_opponent(styles.get(name.lower(), question.read("against", str))) for name in notes.names}
    report("Judging the first move")

    def progress(done: int, total: int) -> None:
        report(f"Judged {done} of {total} moves")

    if question.has("seen"):
        found = _review_as_advised(notes, against, question, report)
    else:
        found = review(notes, against=list(against.values()), risk=question.risk(), progress=progress)
    rounds = [{"faces": game.faces, "wild": wild_of(game), "stake": stake(Situation.after(game, ()))} for game in games]
    return found.to_dict() | {"rounds": rounds}


def _review_as_advised(notes: Notes, against: dict[str, Any], question: Question, report: Report) -> Review:
    """An evening's own notes. The agent learns as it did then, so that a move that it told is never a mistake."""
    agent, known, moves = Agent(None, against, question.risk()), evening.learned(question.part("seen")), []
    agent.beliefs = {name: known[name.lower()] for name in notes.names if name.lower() in known}
    for number, played in enumerate(notes.rounds, start=1):
        report(f"Judging round {number} of {len(notes.rounds)}")
        moves += price_moves(played, number, agent.advisor(played.game, played.names))
        agent.observe(played.game, moves_in_turn(played), played.hands, played.names, ended=False)
    found = summarise(notes, moves, against)
    assumed = describe_assumptions(found, question.risk(), by_odds=False, for_match=len(notes.names) > 2)
    found["assumed"] = f"{assumed} Typical people were learned round by round, as for the advice."
    return found


ROUTES: dict[str, Callable[[Question, Report], Any]] = {
    "tables": lambda question, _: round_tables(question.game()),
    "ready": _ready,
    "spot": lambda question, report: spot_fields(_advisor(question, report), question.moves("bids"), _SCALE),
    "advice": _advice,
    "deal": _deal,
    "review": _review,
    "start": evening.start,
    "leave": evening.leave,
    "ahead": evening.ahead,
    "outcomes": evening.list_outcomes,
    "notes": evening.notes,
    "learn": evening.learn,
}
