"""From a driver that has stopped to a `Solution`, which is plain data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dudo._engine.best_response import BestResponder
from dudo._policy.curve import Curve
from dudo._policy.solution import Solution, givens_of, payoffs_of
from dudo._policy.subgame_strategy import Givens, from_opening, strategy_of
from dudo._policy.tree import PolicyTree
from dudo._solve.action_values import action_values_for
from dudo._solve.driver import Driver
from dudo._solve.givens import subgame_to_measure
from dudo._solve.limits import Limits


def _curve(points: list[tuple[int, float, float]]) -> Curve:
    iterations, seconds, exploitability = np.array(points).T.copy()
    return Curve(iterations.astype(np.int64), seconds, exploitability)


def solution_of(driver: Driver, limits: Limits, stopped: str, givens: Givens | None = None) -> Solution:
    """`givens` are those that the driver's subgame was made from."""
    subgame, best, exploiters = driver.subgame, driver.best, driver.exploiters()
    assert best is not None
    policies = from_opening(best.policies, givens)
    if givens and givens.start:
        subgame = subgame_to_measure(subgame.game, subgame.payoffs, givens)
        exploiters = exploiters and from_opening(exploiters, givens, seats=(1, 0))
    if best.depth is None:  # It comes from a checkpoint.
        depth = max(policy.depth() for policy in (*policies, *(exploiters or ())))
    else:
        depth = max(best.depth, driver.state.depth) + len(driver.subgame.history)
    responder = BestResponder(subgame, policies, depth)
    values = tuple(responder.value(seat, False) for seat in range(subgame.game.seats))
    return Solution(
        game=subgame.game,
        strategy=strategy_of(subgame.game, policies, givens),
        values=values,
        gains=tuple(max(response - value, 0.0) for response, value in zip(best.responses, values, strict=True)),
        exploitability=best.exploitability,
        converged=limits.target is not None and best.exploitability <= limits.target,
        stopped=stopped,
        iterations=driver.iterations,
        seconds=driver.seconds,
        settings={
            **driver.setup.describe(),
            **{name: getattr(limits, name) for name in ("target", "seconds", "iterations")},
            "memory": driver.setup.memory,
            "memory_reached": driver.state.is_full,
            **({"locked": True} if givens and givens.locks else {}),
        },
        curve=_curve(driver.curve),
        last_iterate=_curve(driver.last_iterate) if driver.last_iterate else None,
        best_iteration=best.iterations,
        _payoffs=subgame.payoffs,
        _givens=givens,
        _action_values=action_values_for(subgame, responder, exploiters, driver.setup.memory),
    )


def with_policies(solution: Solution, policies: Sequence[PolicyTree]) -> Solution:
    """A solution with another strategy in its place, measured by exact best responses."""
    game, givens = solution.game, givens_of(solution)
    subgame = subgame_to_measure(game, payoffs_of(solution), givens)
    responder = BestResponder(subgame, policies)
    strategy, action_values = strategy_of(game, policies, givens), action_values_for(subgame, responder)
    return replace(measured(solution, responder), strategy=strategy, _action_values=action_values)


def measured(solution: Solution, responder: BestResponder) -> Solution:
    """The solution with the values, gains and exploitability of the responder's policies."""
    seats = range(solution.game.seats)
    values = tuple(responder.value(seat, False) for seat in seats)
    gains = tuple(max(responder.value(seat, True) - values[seat], 0.0) for seat in seats)
    return replace(solution, values=values, gains=gains, exploitability=sum(gains) / len(gains))
