"""The advisor: sound play for every hand at any legal history."""

# The functions after the class give the package what is no part of an `Advisor`'s public interface.
# ruff: noqa: SLF001

import hashlib
import json
import os
import uuid
from collections.abc import Callable
from dataclasses import replace

from dudo._advice.answer import Advice, answer
from dudo._advice.choices import cleaned, forced_call, natural_moves, spot_by_odds, with_moves
from dudo._advice.effort import counter_work, round_work, spot_work
from dudo._advice.fields import Basis
from dudo._advice.given import as_played_in, round_from
from dudo._advice.match_value import match_payoffs
from dudo._advice.modelled import solve_spot
from dudo._advice.opponents import Against, Opponents
from dudo._advice.safe import SafeDuel, worst_case
from dudo._advice.sources import (
    Progress,
    cached_spot,
    is_kept,
    kept_round,
    remembered,
    solution_key,
    solved_round,
)
from dudo._advice.stored import stored_spot
from dudo._advice.wording import describe_assumptions
from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, hand_index, move_id, round_key
from dudo._game.moves import CALL, Move
from dudo._game.notation import Hand, History, parse_history, quote
from dudo._game.odds import Floats
from dudo._game.situation import Situation
from dudo._load import as_solved
from dudo._match.match import Match
from dudo._policy.solution import Solution, givens_of, payoffs_of, require_whole_round, solution_spot
from dudo._policy.spot import Spot
from dudo._policy.table import Table
from dudo._solve.limits import check_amount
from dudo._solve.progress import progress_callback
from dudo._storage.tablebase import covers


class Advisor:
    """What to do with every hand, at any legal history. The same question always gets the same answer.

    With two players it follows a solved strategy, and re-solves only in ways that keep its proof. With more it solves
    each spot with modelled people in the game. An advisor is itself a policy.

    Args:
        game: The round.
        solution: A solved round or match, or its file. By default a round that is needed comes from the tablebase, or
            else is solved and kept in the user's cache. One with locks, a start or ranges gives only its own `table`.
        against: "people", "equilibrium", a policy such as a `Style` or its name, one of an `Agent`'s `beliefs`, or a
            list with one for each seat.
        risk: For two players: how much more than the stored strategy's loss a perfect opponent may take from a seat.
            It is spent on winning more from `against`.
        seconds: About how long to solve a round that the tablebase lacks, and at most how long to solve a spot. With 0
            the answers come at once, from the odds alone.
        for_match: With three or more players: value a round by the chance of winning the match, and not in dice.
        progress: As for `dudo.solve`, while the round is solved.
    """

    def __init__(
        self,
        game: Game,
        solution: Solution | Match | str | os.PathLike[str] | None = None,
        against: Against = "people",
        risk: float = 0.0,
        seconds: float | None = None,
        *,
        for_match: bool = False,
        progress: Progress = False,
    ) -> None:
        if not isinstance(game, Game):
            raise DudoError(f"advice needs a dudo.Game, not {quote(game)}")
        solution = None if solution is None else as_solved(solution, game)
        game = as_played_in(solution, game)
        self.game, self._opponents, self._progress = game, Opponents(game, against), progress
        self._risk, self._seconds = check_amount("risk", risk) or 0.0, check_amount("seconds", seconds)
        if self._risk and game.seats > 2:
            raise DudoError(f"risk is for two players: at a table of {game.seats} no advice has a proved worst case")
        self._round_work, self._spot_work = self._seconds or round_work(game), spot_work(self._seconds)
        self._stored: Solution | None = None
        self._counter: Solution | None = None
        self._payoffs: Floats | None = None
        self._keys: dict[bool, str] = {}
        self._opening, self._for_match = Situation.after(game, ()), for_match
        self._subgame = solution if isinstance(solution, Solution) and givens_of(solution) else None
        self._start_from(solution, self._opening)
        self._own_policies = None if self._opponents.key else uuid.uuid4().hex

    def __repr__(self) -> str:
        risk = f", risk {self._risk:g}" if self._risk else ""
        return f"<Advisor for {self.game!r} against {', '.join(dict.fromkeys(self._opponents.names))}{risk}>"

    @property
    def worst_case(self) -> float | None:
        """For two players, a proved ceiling on the exploitability of always following the advice. Otherwise None."""
        is_proved = self.game.seats == 2 and self._seconds != 0 and not self._subgame
        return worst_case(self._round(), self._risk) if is_proved else None

    @property
    def risk(self) -> float:
        """As it was given."""
        return self._risk

    @property
    def against(self) -> list[str]:
        """The name of each seat's model."""
        return list(self._opponents.names)

    @property
    def solution(self) -> Solution:
        """The solved round that the advice starts from: the one given, the tablebase's, or else one that is solved."""
        return self._followed()

    @property
    def payoffs(self) -> Floats | None:
        """The payoff table that values are in, or None for that of a round on its own."""
        return self._units(self._opening)

    @property
    def answers_at_once(self) -> bool:
        """False if a whole round has to be solved before the first answer."""
        if not self._needs_round(self._opening):
            return True
        if not (self._stored or covers(self.game) or is_kept(self.game, self._round_work)):
            return False
        return not self._spends_risk() or bool(self._counter) or is_kept(self.game, self._key(self._opening))

    def table(self, history: History = ()) -> Table:
        """Hands against moves for the seat to move after `history`, with each move's value and each seat's range."""
        spot = self._spot(Situation.after(self.game, history))
        ranges = tuple(row.copy() for row in spot.beliefs)
        hands = self.game.hands(spot.seat)
        return Table(hands, spot.moves, spot.probabilities.copy(), True, spot.values.copy(), ranges, spot.source)

    def advise(self, hand: Hand, history: History = (), move: str | None = None) -> Advice:
        """What to do with one hand, and why, as `dudo.advise` gives it. `move` is one more move to price."""
        return self._advise(Situation.after(self.game, history), hand, move, self._spot)

    def _start_from(self, solution: Solution | Match | None, situation: Situation) -> None:
        """Take the round and its payoffs from what the user brought. The match's formula is for a round solved here."""
        if solution is not None:
            self._stored, self._payoffs = round_from(solution, situation)
        if self._for_match and self._payoffs is None and self.game.seats > 2:
            self._payoffs, self._stored = match_payoffs(self.game), None

    def _advise(self, situation: Situation, hand: Hand, move: str | None, find: Callable[[Situation], Spot]) -> Advice:
        if self._subgame:
            require_whole_round(self._subgame, "advice")
        row = hand_index(self.game, situation.seat, hand)
        named = None if move is None else bidding_of(self.game).moves[move_id(self.game, situation.state, move)]
        spot = with_moves(situation, find(situation), [named] if named else [], self._units(situation))
        call_chances = {bid: self._call_chance(situation, spot, bid) for bid in spot.moves if bid.is_bid}
        return answer(situation, row, spot, basis_of(self, situation, spot), named, call_chances)

    def _call_chance(self, situation: Situation, spot: Spot, bid: Move) -> float:
        """How often the next seat calls: in the solve that the spot comes from if it knows, or else as its model."""
        if bid in spot.called:
            return spot.called[bid]
        if spot.source == "solved" and (reply := solution_spot(self._followed(), (*situation.bids, bid))):
            return min(float(reply.beliefs[reply.seat] @ reply.probabilities[:, reply.moves.index(CALL)]), 1.0)
        return self._opponents.call_chance(situation, bid, spot.beliefs)

    def _spot(self, situation: Situation) -> Spot:
        if self._subgame:
            if spot := solution_spot(self._subgame, situation.bids):
                return spot
            raise DudoError("this solution's play never makes those bids")
        return remembered((self._key(situation), situation.whole, situation.bids), lambda: self._solve(situation))

    def _kept_spot(self, situation: Situation) -> Spot:
        """`_spot`, through the cache on disk where that saves a solve."""
        if self._seconds == 0 or self._own_policies or self._subgame or self._is_stored(situation):
            return self._spot(situation)
        key = [self._key(situation), situation.whole, situation.bids]
        return cached_spot(self.game, key, lambda: self._spot(situation))

    def _is_stored(self, situation: Situation) -> bool:
        if not self._needs_round(situation):
            return False
        if self.game.seats == 2:
            return self._duel().is_stored(situation)
        return isinstance(stored_spot(self._round(), situation), Spot)

    def _solve(self, situation: Situation) -> Spot:
        if self._seconds == 0:
            return replace(spot_by_odds(situation), beliefs=self._opponents.ranges(situation))
        if len(bidding_of(self.game).legal(situation.state)) == 1 and situation.bids:
            return forced_call(situation, self._opponents.ranges(situation), self._units(situation))
        if situation.whole and self.game.seats == 2:
            return self._duel().spot(situation)
        found: Spot | str = "people do not play an equilibrium" if situation.whole else "only the last bids are known"
        if self._needs_round(situation):
            found = stored_spot(self._round(), situation)
        if isinstance(found, Spot):
            spot = with_moves(situation, found, natural_moves(situation), self._units(situation))
            return cleaned(situation, spot, self._units(situation), share=1e-3)
        spot = solve_spot(situation, self._opponents, self._payoffs, self._spot_work).spot
        return cleaned(situation, replace(spot, reason=found), self._payoffs)

    def _needs_round(self, situation: Situation) -> bool:
        is_by_formula = self._for_match and self._stored is None
        wanted = self.game.seats == 2 or (self._opponents.are_perfect(situation.seat) and not is_by_formula)
        return wanted and situation.whole and self._seconds != 0

    def _round(self) -> Solution:
        if self._stored is None:
            self._stored = solved_round(self.game, self._round_work, self._progress)
        return self._stored

    def _spends_risk(self) -> bool:
        return bool(self._risk) and not (self._opponents.are_perfect(0) and self._opponents.are_perfect(1))

    def _followed(self) -> Solution:
        """The solved round or, with some risk to spend, a counter-strategy to the opponents that starts from it."""
        opponents, stored = self._opponents, self._round()

        def solve() -> Solution:
            from dudo._exploit.restricted import respond_within_risk

            models = [None if opponents.are_perfect(seat) else opponents.of_round(seat) for seat in range(2)]
            with progress_callback(self._progress, "countering") as report:
                return respond_within_risk(
                    stored, models, self._risk, counter_work(self._round_work, self._risk), report
                )

        if self._counter is None and self._spends_risk():
            self._counter = solve() if self._own_policies else kept_round(self.game, self._key(self._opening), solve)
        return self._counter or stored

    def _units(self, situation: Situation) -> Floats | None:
        """The payoffs that values are in."""
        if self._seconds == 0:
            return None
        return payoffs_of(self._round()) if self.game.seats == 2 and situation.whole else self._payoffs

    def _duel(self) -> SafeDuel:
        key = self._key(self._opening)
        return SafeDuel(self._round(), self._followed(), self._opponents, self._risk, self._spot_work, key)

    def _key(self, situation: Situation) -> str:
        """All that an answer depends on, besides the bids."""
        needs_round = self._needs_round(situation)
        if needs_round not in self._keys:
            stored = solution_key(self._round()) if needs_round else None
            payoffs = None if self._payoffs is None else hashlib.sha256(self._payoffs.tobytes()).hexdigest()
            opponents, effort = self._own_policies or self._opponents.key, self._seconds
            self._keys[needs_round] = json.dumps([round_key(self.game), stored, payoffs, opponents, self._risk, effort])
        return self._keys[needs_round]


def spot_of(advisor: Advisor, history: History | Situation = (), cached: bool = False) -> Spot:
    """All that an advisor knows of one decision. With `cached`, a spot that needs a solve is also kept on disk."""
    situation = history if isinstance(history, Situation) else Situation.after(advisor.game, history)
    return advisor._kept_spot(situation) if cached else advisor._spot(situation)


def basis_of(advisor: Advisor, situation: Situation, spot: Spot) -> Basis:
    """Where one of the advisor's spots comes from. `describe_source` puts it in words."""
    basis = Basis(
        source=spot.source,
        exploitability=float(advisor.solution.exploitability) if spot.source == "solved" else None,
        spot_exploitability=spot.exploitability,
        reason=spot.reason,
        worst_case=advisor.worst_case if situation.whole else None,
        risk=advisor.risk,
        against=[None if seat == situation.seat else name for seat, name in enumerate(advisor.against)],
        kept=spot.kept,
        payoff="round" if advisor._payoffs is None or spot.source == "odds" else "match",
        whole_round=situation.whole,
    )
    return Basis(basis, assumed=describe_assumptions(basis, advisor.game.rules, bool(situation.bids)))


def prepare(advisor: Advisor) -> None:
    """Load all that a spot may need, while nobody is waiting for an answer."""
    from dudo._solve.driver import warm_up

    warm_up()
    if advisor.worst_case is not None:
        advisor._duel().prepare()


def advise(
    game: Game,
    hand: Hand,
    history: History = (),
    *,
    last_bids: History | None = None,
    solution: Solution | Match | str | os.PathLike[str] | None = None,
    seconds: float | None = None,
    progress: Progress = False,
    against: Against = "people",
    risk: float = 0.0,
    move: str | None = None,
    for_match: bool = False,
) -> Advice:
    """What an `Advisor` would do with `hand`, and why. Solved spots are kept in the user's cache.

    Args:
        history: The whole round so far. The dice of `game` then start at the opener.
        last_bids: In place of `history`, only the latest bids. The dice then start at the player asking, and no proof
            covers the answer.
        solution: As for `Advisor`, like `seconds`, `progress`, `against`, `risk` and `for_match`.
        move: A move to price, besides the natural ones.

    Returns:
        The fields of ``dudo advise --json``, as keys and as attributes: ``advice.moves[0].move``.
    """
    if solution is not None and isinstance(game, Game):
        solution = as_solved(solution, game)
        game = as_played_in(solution, game)
    advisor = Advisor(game, None, against, risk, seconds, for_match=for_match, progress=progress)
    if last_bids is not None and parse_history(history):
        raise DudoError("give either the whole round's bids or only the last bids, not both")
    situation = Situation.after(game, history) if last_bids is None else Situation.after_last(game, last_bids)
    if advisor._risk and not situation.whole:
        raise DudoError("risk needs the whole round's bids: with only the last ones, no worst case can be proved")
    if solution is not None:
        if isinstance(solution, Solution):
            require_whole_round(solution, "advice")
        advisor._start_from(solution, situation)
    return advisor._advise(situation, hand, move, advisor._kept_spot)
