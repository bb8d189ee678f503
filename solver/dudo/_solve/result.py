"""From policy trees to a `Solution`: its exact values and gains, and the move values of its likeliest decisions."""

import functools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dudo._engine.best_response import BestResponder, Recording
from dudo._game.game import Game
from dudo._policy.runs import run_starts
from dudo._policy.solution import Solution, givens_of, payoffs_of
from dudo._policy.spot import ActionValues, keeps_dice
from dudo._policy.subgame_strategy import Givens, from_opening, strategy_of
from dudo._policy.table import Curve
from dudo._policy.tree import NONE, PolicyTree
from dudo._solve.driver import Driver
from dudo._solve.givens import subgame_to_measure
from dudo._solve.limits import Limits
from dudo._solve.setup import UNCOUNTED_BYTES
from dudo._solve.subgame import Subgame

# Stored values make a solution larger, and spare advice a re-solve. These limit them, for each seat.
_LEAST_CHANCE, _MOST_NODES, _MOST_NUMBERS = 1e-6, 4000, 4_000_000
_MUCH_LIKELIER = 10  # times, for the other seat's policy to be the better guide to a node than its exploiter


def curve_of(points: list[tuple[int, float, float]]) -> Curve:
    return Curve(*map(np.array, zip(*points, strict=True)))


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
        curve=curve_of(driver.curve),
        last_iterate=curve_of(driver.last_iterate) if driver.last_iterate else None,
        best_iteration=best.iterations,
        _payoffs=subgame.payoffs,
        _givens=givens,
        _action_values=_action_values_for(subgame, responder, exploiters, driver.setup.memory),
    )


def with_policies(solution: Solution, policies: Sequence[PolicyTree]) -> Solution:
    """A solution with another strategy in its place, measured by exact best responses."""
    game, givens = solution.game, givens_of(solution)
    subgame = subgame_to_measure(game, payoffs_of(solution), givens)
    responder = BestResponder(subgame, policies)
    strategy, action_values = strategy_of(game, policies, givens), _action_values_for(subgame, responder)
    return replace(solution, strategy=strategy, _action_values=action_values, **measured(responder))


def measured(responder: BestResponder) -> dict[str, Any]:
    """The fields of a `Solution` that exact best responses to the responder's policies give."""
    values = tuple(responder.value(seat, False) for seat in range(len(responder.policies)))
    gains = tuple(max(responder.value(seat, True) - value, 0.0) for seat, value in enumerate(values))
    return {"values": values, "gains": gains, "exploitability": sum(gains) / len(gains)}


def _action_values_for(
    subgame: Subgame, responder: BestResponder, exploiters: Sequence[PolicyTree] | None = None, memory: float = math.inf
) -> tuple[ActionValues, ...]:
    """For each seat of the responder's policies, in at most a quarter of a budget of `memory` bytes.

    `exploiters` are the opponents that a grown duel's policies were trained against, and no deeper than the responder
    allows. Two such policies have never met each other, so off their common path they would give empty beliefs, and
    values inflated by the calls that a tree makes wherever it ends.
    """
    policies, by_seat = responder.policies, []
    is_whole = not (subgame.history or subgame.locks or subgame.ranges)
    safety = _whole_round_safety(subgame.game) if is_whole else replace(subgame, payoffs=keeps_dice(subgame.game))
    most = min(_MOST_NUMBERS, max(memory / 4, UNCOUNTED_BYTES) / (8 * len(policies) + 16))  # by the bytes of each
    for seat in range(len(policies)):
        responders = [responder]
        if exploiters:
            trained = [policy if each == seat else exploiters[seat] for each, policy in enumerate(policies)]
            responders.insert(0, BestResponder(subgame, trained, responder.depth))
        by_seat.append(_at_likeliest(responders, safety, seat, most))
    return tuple(by_seat)


@functools.lru_cache(maxsize=4)
def _whole_round_safety(game: Game) -> Subgame:
    """Its values are chances of losing no die. Making its tables is a large part of a tiny solve."""
    return Subgame(game, keeps_dice(game))


def action_values_against(seat: int, opponents: Sequence[tuple[Subgame, Sequence[PolicyTree]]]) -> ActionValues:
    """A seat's action values against a mixture of opponents.

    Each part is both seats' policies, in a subgame whose range for the opponent adds up to that part's chance.
    """
    policy = opponents[0][1][seat]
    responders = [BestResponder(*part, policy.depth() + 1) for part in opponents]
    nodes = _likeliest(responders[0], seat, _chances(responders, seat).sum(axis=0), _MOST_NUMBERS)
    parts = [
        _record([(responder, np.ones(len(nodes), np.bool_))], replace(each, payoffs=keeps_dice(each.game)), seat, nodes)
        for (each, _), responder in zip(opponents, responders, strict=True)
    ]
    values, wins = np.sum([(part.values, part.wins) for part in parts], axis=0)
    own = parts[0].place + np.diff(policy.first)[nodes] + seat  # The seat's own reach is the same in each part.
    values[own] = np.max([part.values[own] for part in parts], axis=0)
    return parts[0]._replace(values=values, wins=wins)


def _at_likeliest(responders: list[BestResponder], safety: Subgame, seat: int, most: float) -> ActionValues:
    """Action values at the seat's likeliest nodes, by the first responder."""
    chances = _chances(responders, seat)
    nodes = _likeliest(responders[0], seat, chances.max(axis=0), most)
    # Equilibria differ, so the other seat's policy may go where the exploiter does not. There it is the better guide.
    by_policy = chances[-1, nodes] > _MUCH_LIKELIER * chances[0, nodes]
    return _record([(responders[0], ~by_policy), (responders[-1], by_policy)], safety, seat, nodes)


def _chances(responders: Sequence[BestResponder], seat: int) -> np.ndarray:
    """`[responder, node]`: the chance that play comes to each of the seat's nodes."""
    chances = np.zeros((len(responders), len(responders[0].policies[seat].row)))
    for responder, row in zip(responders, chances, strict=True):
        responder.hand_values(seat, Recording(row, np.empty(0, np.int64), np.empty((0, responder.width))))
    return chances


def _rows(responder: BestResponder, seat: int) -> np.ndarray:
    """`[node]`: how many rows its action values take."""
    return np.diff(responder.policies[seat].first).astype(np.int64) + len(responder.policies)


def _likeliest(responder: BestResponder, seat: int, chance: np.ndarray, most: float) -> np.ndarray:
    """As many nodes as `most` numbers allow, in order."""
    nodes = np.argsort(-chance, kind="stable")[:_MOST_NODES]
    fits = np.cumsum(_rows(responder, seat)[nodes]) * responder.width <= most
    fits[0] = True
    return np.sort(nodes[fits & (chance[nodes] >= _LEAST_CHANCE)])


def _record(
    sources: Sequence[tuple[BestResponder, np.ndarray]], safety: Subgame, seat: int, nodes: np.ndarray
) -> ActionValues:
    """Each source is a responder, with a mask of the nodes that it gives the values for."""
    rows = _rows(sources[0][0], seat)
    first = run_starts(rows[nodes])
    values, wins = np.zeros((2, rows[nodes].sum(), sources[0][0].width))
    for responder, chosen in sources:
        if chosen.any():
            place = np.full(len(rows), NONE, np.int64)
            place[nodes[chosen]] = first[chosen]
            responder.hand_values(seat, Recording(np.empty(0), place, values))
            responder.with_payoffs_of(safety).hand_values(seat, Recording(np.empty(0), place, wins))
    return ActionValues(nodes, first, values.astype(np.float32), wins.astype(np.float32))
