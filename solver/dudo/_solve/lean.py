"""Strategies for a duel that lean towards modelled opponents.

Each seat gets a restricted Nash response (Johanson, Zinkevich and Bowling, 2007): its opponent is the model with some
chance, and free otherwise. What that costs against a perfect opponent is measured by exact best responses.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from dudo._engine.best_response import BestResponder
from dudo._engine.growth.low_bids import low_bid_levels, low_bid_tables
from dudo._game.game import Game, deal_of
from dudo._policy.action_values import ActionValues
from dudo._policy.automaton import Automaton, Model, as_policy_tree, with_stand_ins
from dudo._policy.strategy import Strategy
from dudo._policy.tree import PolicyTree
from dudo._solve.action_values import action_values_against
from dudo._solve.driver import Driver, Progress, warm_up
from dudo._solve.setup import choose_setup
from dudo._solve.subgame import Subgame
from dudo._solve.threads import ThreadPool
from dudo._storage.solution import Curve, Solution, bounds_from

_CHECKS = 16
_MOST_ITERATIONS = 1600
_AIM = 0.96  # of the risk
_ODDS_PER_RISK = 10.0  # the model's odds at first; they may fall to half of that, and rise to `_MOST_ODDS`
_MOST_ODDS = 200.0
_FINE, _COARSE, _COARSENESS_PER_RISK = 0.3, 4.0, 20.0  # a tree's own error must be small beside the risk
_REPORTS = 5


class _Response:
    """One seat's solve. Its `policies` are the seat's average and that of the free opponent."""

    def __init__(self, whole: Subgame, seat: int, model: Automaton, coarseness: float) -> None:
        self._whole, self._seat, self._model = whole, seat, model
        modelled = [row * (each != seat) for each, row in enumerate(self._ranges(1.0))]
        subgame = replace(
            whole, ranges=self._ranges(1.0), model=Model(model, modelled), hero=seat, coarseness=coarseness
        )
        self.driver = Driver(subgame, choose_setup(whole.game, tree="grown", threads=1))

    def train(self, chance: float, work: float, iterations: float) -> tuple[float, tuple[PolicyTree, ...]]:
        """Go on, with this chance of the model, to either limit. Returns what a best response gets, and `policies`."""
        driver, other = self.driver, 1 - self._seat
        tables, prior = driver.state.trainers[0].tables, deal_of(self._whole.game, other).prior
        tables.prior[other, : len(prior)], tables.model_range[other, : len(prior)] = (
            (1 - chance) * prior,
            chance * prior,
        )
        driver.step(5)
        while driver.state.work < work and driver.iterations < iterations:
            driver.step(5)
        policies = driver.state.policies()
        return BestResponder(self._whole, policies, driver.state.depth).value(other, True), policies

    def result(self, chance: float, policies: Sequence[PolicyTree]) -> tuple[PolicyTree, ActionValues]:
        seat, whole = self._seat, self._whole
        # Low bids share a decision, whose values must be for all of them together.
        low, stand_in, _ = low_bid_tables(whole.game, low_bid_levels(whole.game)[0])
        model = as_policy_tree(with_stand_ins(whole.game, self._model, low, stand_in))
        modelled = [policy if each == seat else model for each, policy in enumerate(policies)]
        free, fixed = (replace(whole, ranges=self._ranges(share)) for share in (1 - chance, chance))
        return policies[seat], action_values_against(seat, [(free, policies), (fixed, modelled)])

    def _ranges(self, chance: float) -> list[np.ndarray]:
        return [deal_of(self._whole.game, each).prior * (1.0 if each == self._seat else chance) for each in range(2)]


def solve_leaning(
    game: Game, models: Sequence[Automaton], chance: float, work: float, progress: Callable[[Progress], object] | None
) -> Solution:
    """A round solved with a small, fixed chance of `models[seat]` as each seat's opponent. Repeatable.

    It picks, among strategies that are about as close to an equilibrium, one that wins more from the models.
    """
    warm_up()
    whole, pool = Subgame(game), ThreadPool(1)
    responses = [_Response(whole, seat, models[seat], _FINE) for seat in range(2)]
    began, curve = time.perf_counter(), []
    for report in range(1, _REPORTS + 1):
        trained = pool.run_all(
            [partial(each.train, chance, work / 2 * report / _REPORTS, np.inf) for each in responses]
        )
        best = [value for value, _ in reversed(trained)]
        iterations = max(each.driver.iterations for each in responses)
        curve.append((iterations, time.perf_counter() - began, sum(best) / 2))
        if progress:
            progress(Progress(*curve[-1], bounds_from(best, 0.0)))
    found = pool.run_all(
        [partial(each.result, chance, last) for each, (_, last) in zip(responses, trained, strict=True)]
    )
    return Solution(
        game=game,
        converged=False,
        stopped="seconds",
        iterations=iterations,
        best_iteration=iterations,
        seconds=curve[-1][1],
        settings={**responses[0].driver.setup.describe(), "leaning": chance},
        curve=Curve(*map(np.array, zip(*curve, strict=True))),
        **_measured(whole, found),
    )


def lean(
    solution: Solution,
    models: Sequence[Automaton | None],
    risk: float,
    work: float,
    progress: Callable[[Progress], object] | None,
) -> Solution:
    """A solution in which a best response gets about `risk` more than it does in `solution`. Repeatable.

    `models[seat]` is that seat's opponent, and a seat that has none keeps its strategy. If `work`, which is for each
    seat, does not suffice, a best response gets more than that.
    """
    warm_up()
    pool, began = ThreadPool(1), time.perf_counter()
    seats = {seat: _Steered(solution, seat, model, risk) for seat, model in enumerate(models) if model is not None}
    for check in range(1, _CHECKS + 1):
        costs = pool.run_all([partial(each.train, check / _CHECKS, work) for each in seats.values()])
        if progress:
            iterations = max(each.response.driver.iterations for each in seats.values())
            progress(Progress(iterations, time.perf_counter() - began, solution.exploitability + sum(costs) / 2, None))
    leant = dict(zip(seats, pool.run_all([each.result for each in seats.values()]), strict=True))
    found = [leant.get(seat) or (solution.strategy._policies[seat], solution._action_values[seat]) for seat in range(2)]
    return replace(solution, _exact=None, **_measured(Subgame(solution.game, solution._payoffs), found))


class _Steered:
    """A seat's solve, whose chance of the model is steered so that its cost comes close to the risk."""

    def __init__(self, solution: Solution, seat: int, model: Automaton, risk: float) -> None:
        whole = Subgame(solution.game, solution._payoffs)
        scaled = risk / whole.payoff_scale
        self.response = _Response(whole, seat, model, min(max(_COARSENESS_PER_RISK * scaled, _FINE), _COARSE))
        self._risk, self._before = risk, solution.values[1 - seat] + solution.gains[1 - seat]
        self._odds = min(_ODDS_PER_RISK * scaled, _MOST_ODDS / 10)
        self._least_odds = self._odds / 2
        self._best: tuple[float, float, tuple[PolicyTree, ...]] = np.inf, 0.0, ()  # cost, chance and policies

    def train(self, share: float, work: float) -> float:
        """Go on to this share of the effort. Returns the cost: what a best response gains from the lean."""
        chance, risk = self._odds / (1 + self._odds), self._risk
        value, policies = self.response.train(chance, share * work, share * _MOST_ITERATIONS)
        cost = value - self._before
        # Of the averages within the risk, keep the last that uses most of it.
        if self._best[0] > risk or self._best[0] - 0.1 * risk <= cost <= risk:
            self._best = cost, chance, policies
        if share > 1 / 3:  # Sooner, most of the cost is the error of the solve.
            change = float(np.clip(_AIM * risk / max(cost, 1e-9), 0.25, 2)) ** 0.5
            self._odds = min(max(self._odds * change, self._least_odds), _MOST_ODDS)
        return cost

    def result(self) -> tuple[PolicyTree, ActionValues]:
        return self.response.result(*self._best[1:])


def _measured(whole: Subgame, found: Sequence[tuple[PolicyTree, ActionValues]]) -> dict[str, Any]:
    """The fields of a `Solution` that follow from each seat's policy and action values."""
    dtype = np.result_type(*(policy.weights for policy, _ in found))
    policies = [policy._replace(weights=policy.weights.astype(dtype, copy=False)) for policy, _ in found]
    responder = BestResponder(whole, policies)
    values = tuple(responder.value(seat, False) for seat in range(2))
    gains = tuple(max(responder.value(seat, True) - values[seat], 0.0) for seat in range(2))
    return {
        "strategy": Strategy(whole.game, policies),
        "values": values,
        "gains": gains,
        "exploitability": sum(gains) / 2,
        "_action_values": tuple(action_values for _, action_values in found),
    }
