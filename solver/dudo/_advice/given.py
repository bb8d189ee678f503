"""Find the round asked about in a solution or match that the user brings."""

from dudo._errors import DudoError
from dudo._game.game import Game
from dudo._game.odds import Floats
from dudo._game.position import match_rules
from dudo._game.situation import Situation
from dudo._match.match import Match, entries_of, round_payoffs, round_solution
from dudo._match.seating import Seating
from dudo._policy.solution import Solution


def as_played_in(source: Solution | Match | None, game: Game) -> Game:
    """The game as a match played it. Under `calza_needs_half`, its rounds know how many dice it began with."""
    if isinstance(source, Match) and game.rules == source.game.rules:
        return Game(game.dice, match_rules(source.game), game.faces, game.palifico)
    return game


def round_from(source: Solution | Match, situation: Situation) -> tuple[Solution | None, Floats | None]:
    """The solved round, if it is there, and its payoffs, if they are chances of winning the match."""
    if isinstance(source, Solution):
        _check_rules("solution", source.game, situation.game)
        _check_round(source.game, situation)
        return source, None
    _check_rules("match", as_played_in(source, source.game), situation.game)
    return _from_match(source, situation)


def _from_match(match: Match, situation: Situation) -> tuple[Solution | None, Floats | None]:
    game = situation.game
    seating = Seating(game.dice, game.palifico)
    if not Seating(game.dice).can_arise(match.game):
        raise DudoError(f"the match starts from dice {_listed(match.game)}, so it never has dice {_listed(game)}")
    stored = None
    if situation.whole:
        if seating not in entries_of(match):
            return None, None  # A large match solves tables on demand, for longer than advice can wait.
        stored = round_solution(match, game.dice, game.palifico)
    return stored, round_payoffs(match, seating)


def _check_rules(kind: str, solved: Game, asked: Game) -> None:
    if solved.rules.name != asked.rules.name:
        raise DudoError(f"the {kind} was made for the {solved.rules.name} rules, not the {asked.rules.name} rules")
    theirs, ours = solved.rules.to_dict(), asked.rules.to_dict()
    if field := next((name for name in ours if theirs[name] != ours[name]), None):
        raise DudoError(f"the {kind} was made for other house rules: {field} is {theirs[field]}, not {ours[field]}")
    if solved.faces != asked.faces:
        raise DudoError(f"the {kind} was made for dice with {solved.faces} faces, not {asked.faces}")


def _check_round(solved: Game, situation: Situation) -> None:
    asked = situation.game
    # Someone who gives only the last bids lists the dice from their own seat, wherever that is.
    starts = range(1 if situation.whole else solved.seats)
    if not any(solved.dice[seat:] + solved.dice[:seat] == asked.dice for seat in starts):
        raise DudoError(f"the solution was made for dice {_listed(solved)}, not {_listed(asked)}")
    if solved.palifico != asked.palifico:
        made, wanted = ("a palifico", "an ordinary") if solved.palifico else ("an ordinary", "a palifico")
        raise DudoError(f"the solution was made for {made} round, not {wanted} one")


def _listed(game: Game) -> str:
    return ",".join(map(str, game.dice))
