"""The strategy that wins most from one opponent, among those that a perfect opponent cannot punish past a risk.

Each candidate is a restricted Nash response: an equilibrium of the game in which the opponent is the given policy
with some chance, its weight, and is free otherwise. The weight is searched for, and the two candidates on either side
of the risk are then mixed to meet it.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, deal_of
from dudo._game.notation import History, quote
from dudo._policy.automaton import Automaton, Bids, Decision, Model, as_policy_tree, model_automaton
from dudo._policy.checked import CheckedPolicy
from dudo._policy.kinds import Policy
from dudo._policy.mixing import Mixture
from dudo._policy.spiel import as_game
from dudo._policy.strategy import Strategy
from dudo._policy.table import Table
from dudo._policy.tree import PolicyTree
from dudo._solve.algorithm import Algorithm
from dudo._solve.evaluate import evaluate
from dudo._solve.evaluation.queries import read_policies
from dudo._solve.limits import Limits, check_amount
from dudo._solve.progress import progress_callback
from dudo._solve.setup import check_game, choose_setup
from dudo._solve.sizing import complete_size
from dudo._solve.subgame import Subgame
from dudo._storage.solution import bounds_from

_SECONDS = 7.0
_COMPLETE_NODES = 40_000  # up to which the complete tree is used
_TARGET = 5e-5  # for the game's value
_EQUILIBRIUM_SHARE = 0.25  # of the time
_ITERATIONS = {"complete": 1200, "grown": 10_000}  # for one response, at most
# Each response's share of the time. The first ones only find roughly where the weight lies.
_SHARES = {"complete": (1, 2, 2, 4, 4, 4, 4, 4), "grown": (1, 2, 3, 3, 3)}
_FOR_RESPONSES = Algorithm("dcfr", gamma=3)  # its averages have steadier guarantees than the default's
_LEAST_RISK = 5e-4  # room for the error of a solve, without which no response would count as an equilibrium
_FASTEST_FALL = 4  # of the weight; at a tiny weight, the error of a solve outweighs what the opponent gives away
_SHRINKS = 0.9
_CLOSE_ENOUGH = 5e-4
_MODEL_NUMBERS = 1_000_000  # decisions times hands, in the model of an opponent that is not `markov`
_BISECTIONS = 10
_TRIAL_QUERIES = 200


@dataclass(frozen=True, eq=False, repr=False)
class CounterStrategy:
    """What `counter` found. It is a policy itself. Payoffs are those of `seat`.

    Attributes:
        game: The game.
        seat: The seat that the strategy is for.
        strategy: The counter-strategy at `seat`, and an equilibrium strategy at the other seat.
        value: Its exact expected payoff against the opponent.
        guarantee: Its exact expected payoff against a best response, which is the least that it gets from anyone.
        bounds: Proved to contain the game's value. `guarantee` is at least the low end less the risk.
        risk: The risk that was allowed, which is at least 0.0005.
    """

    game: Game
    seat: int
    strategy: Strategy
    value: float
    guarantee: float
    bounds: tuple[float, float]
    risk: float

    def __repr__(self) -> str:
        return f"<CounterStrategy for seat {self.seat}: value {self.value:.4f}, guarantee {self.guarantee:.4f}>"

    def table(self, history: History = ()) -> Table:
        """Hands against moves for the seat to move after `history`."""
        return self.strategy.table(history)


def counter(
    game: Game,
    opponent: Policy,
    seat: int = 0,
    risk: float = 0.05,
    seconds: float | None = None,
    *,
    progress: bool | Callable[[Any], object] | None = False,
) -> CounterStrategy:
    """The strategy that wins most from `opponent` in a two-player game, and loses at most `risk` extra to anyone.

    Args:
        opponent: Any kind of policy.
        seat: The seat to play. Seat 0 opens.
        risk: How far below the game's value a perfect opponent may hold it, in the round's payoffs. With 0, which
            counts as 0.0005, it is the equilibrium that wins most from the opponent; with `math.inf`, a best response.
        seconds: About how long to solve for at most, besides asking the opponent and measuring. The default is 7.
        progress: True for a progress bar, or a function that gets a line of text after each solve.
    """
    game = as_game(game)
    check_game(game)
    if game.seats != 2:
        raise DudoError(
            f"a counter-strategy is for two players, not {game.seats}: with more, no payoff can be guaranteed"
        )
    game.hands(seat)  # checks the seat
    if isinstance(risk, bool) or not isinstance(risk, Real) or not float(risk) >= 0:
        raise DudoError(f"risk must be zero or more, such as 0.05, not {quote(risk)}")
    seconds = check_amount("seconds", _SECONDS if seconds is None else seconds) or 0.0
    risk, seat, theirs = max(float(risk), _LEAST_RISK), int(seat), read_policies(game, opponent)[1 - seat]
    if not theirs.is_ours:  # This refuses a bot whose answers change, before the solving.
        evaluate(game, [theirs, "odds"] if seat else ["odds", theirs], queries=_TRIAL_QUERIES, seat=seat)

    with progress_callback(progress, "countering") as show:
        search = _Search(game, seat, _model_of(theirs, seat), seconds)
        best = search.best_within(risk, show or (lambda news: None))
    strategy = Strategy(game, search.seated(best.tree, search.equilibrium[1 - seat]))
    value = evaluate(game, search.seated(strategy, theirs), head_to_head=True).values[seat]
    return CounterStrategy(game, seat, strategy, value, best.guarantee, search.bounds, risk)


class _Candidate(NamedTuple):
    tree: PolicyTree
    value: float  # against the model, which in a large game holds only the opponent's likeliest decisions
    guarantee: float


class _Search:
    """Solves the game, and then restricted Nash responses to a model, within one allowance of time."""

    def __init__(self, game: Game, seat: int, model: Automaton, seconds: float) -> None:
        from dudo._solve.driver import Driver, warm_up  # Not at the top: bad input is refused without Numba.

        self._game, self._seat, self._model = game, seat, model
        self._model_tree = as_policy_tree(model)
        tree = "complete" if complete_size(game).nodes <= _COMPLETE_NODES else "grown"
        self._setup, self._shares = choose_setup(game, _FOR_RESPONSES, tree), _SHARES[tree]
        self._iterations = _ITERATIONS[tree]
        warm_up(self._setup.complete)
        self._deadline = time.perf_counter() + seconds

        driver = Driver(Subgame(game), choose_setup(game, tree=tree))
        if driver.run(Limits(target=_TARGET, seconds=_EQUILIBRIUM_SHARE * seconds)) == "interrupted":
            raise KeyboardInterrupt
        assert driver.best is not None
        self.equilibrium = [_in_float64(tree) for tree in driver.best.policies]
        bounds = bounds_from(driver.best.responses[:: -1 if seat else 1], 0.0)
        assert bounds is not None
        self.bounds = bounds
        self._latest = math.nan, driver  # the weight of the last response, and its solve

    def seated(self, ours: Any, theirs: Any) -> list[Any]:
        return [theirs, ours] if self._seat else [ours, theirs]

    def best_within(self, risk: float, show: Callable[[str], object]) -> _Candidate:
        least = self.bounds[0] - risk
        candidates = [self._measure(self.equilibrium[self._seat])]
        weight, attainable, missed_by = 1.0, math.inf, math.inf
        for number, share in enumerate(self._shares):
            until = time.perf_counter() + (self._deadline - time.perf_counter()) * share / sum(self._shares[number:])
            response = self._respond(weight, until)
            candidates.append(response)
            safe, bold = _best_pair(candidates, least)
            value = _mixed_value(safe, bold, least)
            show(f"value {value:+.4f} within the risk")
            if safe is bold:
                break
            # Had the solve been exact, no strategy would beat the response at its own weight.
            attainable = min(attainable, response.value + (response.guarantee - least) * (1 - weight) / weight)
            if abs(attainable - value) < _CLOSE_ENOUGH and time.perf_counter() < until:
                break
            # At this weight the two tie, so its response is the best improvement on mixing them.
            cost, gain = safe.guarantee - bold.guarantee, bold.value - safe.value
            tie, missed_by, earlier_miss = cost / (cost + gain), least - response.guarantee, missed_by
            # A narrow miss may be only the error of the solve, so that goes on for as long as the miss shrinks.
            if not (tie < weight / _FASTEST_FALL and 0 < missed_by < _SHRINKS * earlier_miss):
                weight, missed_by = max(tie, weight / _FASTEST_FALL), math.inf
        return self._mix(*_best_pair(candidates, least), least)

    def _respond(self, weight: float, until: float) -> _Candidate:
        """The response to an opponent who is the model with chance `weight`. Asked again, it trains further."""
        from dudo._solve.driver import Driver

        ours, theirs = (deal_of(self._game, seat).prior for seat in (self._seat, 1 - self._seat))
        model = Model(self._model, self.seated(0 * ours, weight * theirs))
        subgame = Subgame(self._game, ranges=self.seated(ours, (1 - weight) * theirs), model=model, hero=self._seat)
        if weight != self._latest[0]:
            self._latest = weight, Driver(subgame, self._setup)
        driver = self._latest[1]
        enough = driver.iterations + self._iterations
        while not driver.iterations or (driver.iterations < enough and time.perf_counter() < until):
            driver.step(min(driver.state.batch(), 10 + driver.iterations // 10))
        return self._measure(_in_float64(driver.state.policies()[self._seat]))

    def _measure(self, tree: PolicyTree) -> _Candidate:
        from dudo._engine.best_response import BestResponder

        depth = tree.depth() + 1
        responder = BestResponder(Subgame(self._game), self.seated(tree, self._model_tree), depth)
        return _Candidate(tree, responder.value(self._seat, False), -responder.value(1 - self._seat, True))

    def _mix(self, safe: _Candidate, bold: _Candidate, least: float) -> _Candidate:
        """The boldest mixture that guarantees `least`. The guarantee is concave in the share, so bisection finds it."""
        if safe is bold:
            return safe
        mixture, best = Mixture(self._game, self._seat, (safe.tree, bold.tree)), safe
        low, high = _share(safe, bold, least) * (1 - 1e-9), 1.0
        share = low
        for _ in range(_BISECTIONS):
            mixed = self._measure(mixture.tree(share))
            if mixed.guarantee >= least:
                best, low = mixed, share
            else:
                high = share
            share = (low + high) / 2
        return best


def _share(safe: _Candidate, bold: _Candidate, least: float) -> float:
    """A share of the bold one with which a mixture surely guarantees `least`."""
    return 0.0 if safe is bold else (safe.guarantee - least) / (safe.guarantee - bold.guarantee)


def _mixed_value(safe: _Candidate, bold: _Candidate, least: float) -> float:
    return safe.value + _share(safe, bold, least) * (bold.value - safe.value)


def _best_pair(candidates: Sequence[_Candidate], least: float) -> tuple[_Candidate, _Candidate]:
    """The two whose mixture wins most while it guarantees `least`; one twice, if none wins more than it does."""
    safe = [each for each in candidates if each.guarantee >= least] or [candidates[0]]
    best = max(safe, key=lambda each: each.value)
    pairs = [(one, other) for one in safe for other in candidates if other.value > best.value]
    return max(pairs, key=lambda pair: _mixed_value(pair[0], pair[1], least), default=(best, best))


def _model_of(opponent: CheckedPolicy, seat: int) -> Automaton:
    """The opponent's likeliest decisions, which in a small game are all of them."""
    game, bidding = opponent.game, bidding_of(opponent.game)

    def decide(mover: int, state: int, bids: Bids) -> Decision | None:
        if mover == seat:
            return None
        table = opponent.table([bidding.moves[bid] for bid in bids])
        return [bidding.ids[move] for move in table.moves], table.probabilities.T

    most = min(max(_MODEL_NUMBERS // len(game.hands(1 - seat)), 2 * len(bidding.standing)), _COMPLETE_NODES)
    return model_automaton(game, 0, 0, decide, opponent.markov, most)


def _in_float64(tree: PolicyTree) -> PolicyTree:
    return tree._replace(weights=tree.weights.astype(np.float64, copy=False))
