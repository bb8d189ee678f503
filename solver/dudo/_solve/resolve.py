"""A short solve of a subgame with a model, for the sake of its first decision."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from dudo._engine.best_response import BestResponder
from dudo._game.game import bidding_of
from dudo._policy.action_values import keeps_dice
from dudo._policy.spot import Spot
from dudo._policy.tree import NONE, PolicyTree
from dudo._solve.algorithm import Algorithm
from dudo._solve.driver import Driver, warm_up
from dudo._solve.limits import check_memory
from dudo._solve.setup import Setup
from dudo._solve.subgame import Subgame

_GAMMA = 3
_BATCH = 5
_LEAST_ITERATIONS = 20
_TRACE = 0.02  # a move played less often than this is left over from the first iterations


class Resolved(NamedTuple):
    spot: Spot
    policy: PolicyTree  # the mover's, whose first decision is the spot's


def resolve(subgame: Subgame, work: float, iterations: int) -> Resolved:
    """Solve until either limit is met. Repeatable.

    The spot's beliefs and values are those that the mover's play is best for: under caps, the opponent's range includes
    the hands that a perfect opponent would bring here to punish a leak.
    """
    warm_up()
    game, seat = subgame.game, subgame.seat
    driver = Driver(subgame, _short_setup())
    hands, trainer = len(game.hands(seat)), driver.state.trainers[0]
    entered, weight = np.zeros(trainer.tables.prior.shape), 0.0  # the sum of the ranges, which caps keep changing

    def run(share: float) -> Subgame:
        nonlocal entered, weight
        while driver.iterations < share * iterations and (
            driver.iterations < share * _LEAST_ITERATIONS or driver.state.work < share * work
        ):
            driver.step(_BATCH)
            entered += trainer.tables.prior * float(driver.iterations) ** _GAMMA
            weight += float(driver.iterations) ** _GAMMA
        ranges = [row[: len(game.hands(each))] / weight for each, row in enumerate(entered)]
        return replace(subgame, ranges=subgame.ranges if subgame.caps is None else ranges, caps=None).standardised()

    def values_in(judged: Subgame) -> tuple[list[int], np.ndarray]:
        moves, values = trainer.first_move_values(judged.tables(np.float32))
        others = [row.sum() for each, row in enumerate(_weights(judged)) if each != seat]
        return moves, values[:, :hands].T / np.prod(others)

    _, earlier = values_in(run(0.6))
    plain = run(1.0)
    beliefs = tuple(row / row.sum() for row in _weights(plain))
    moves, values = values_in(plain)
    own_safety = 2 * keeps_dice(game)[..., seat, None] - 1
    _, safety = values_in(replace(plain, payoffs=own_safety * np.where(np.arange(game.seats) == seat, 1.0, -1.0)))

    policies = driver.state.policies()
    policy = policies[seat]
    shares = policy.shares(0, hands)
    shares[shares < np.minimum(_TRACE, shares.max(axis=0))] = 0
    policy.weights[: len(shares), :hands] = shares
    probabilities = np.zeros_like(values)
    probabilities[:, [moves.index(move) for move in policy.moves_at(0)]] = policy.shares(0, hands).T

    # How far the gaps between a hand's moves have still moved in the last part of the solve.
    change = values[:, : earlier.shape[1]] - earlier
    change -= (change * probabilities[:, : earlier.shape[1]]).sum(axis=1, keepdims=True)
    close = earlier >= earlier.max(axis=1, keepdims=True) - 0.1
    noise = beliefs[seat] @ np.abs(change * close).max(axis=1)

    if subgame.payoffs is not None:
        values = values * subgame.payoff_scale + subgame.payoffs[:, 0, :, seat].mean()
    believed = Subgame(game, subgame.payoffs, beliefs, turn=(subgame.state, seat))
    responder = BestResponder(believed, policies, int(trainer.tree.used["depth"]))
    gains = sum(responder.value(each, True) for each in range(game.seats)) - believed.payoff_sum
    order, names = np.argsort(moves), bidding_of(game).moves
    spot = Spot(
        seat=seat,
        moves=tuple(names[moves[column]] for column in order),
        probabilities=probabilities[:, order],
        values=values[:, order],
        wins=((1 + safety[:, order]) / 2).clip(0, 1),
        beliefs=beliefs,
        chance=1.0,
        own_reach=np.ones(hands),
        source="re-solved",
        noise=float(noise) * subgame.payoff_scale,
        exploitability=max(gains, 0.0) / game.seats,
        called={names[bid]: _call_chance(plain, policies, bid) for bid in moves if names[bid].is_bid},
    )
    return Resolved(spot, policy)


def _call_chance(subgame: Subgame, policies: Sequence[PolicyTree], bid: int) -> float:
    """How often the next seat calls one of the first bids, as its model or as a solver."""
    assert subgame.model is not None
    seat, call = (subgame.seat + 1) % subgame.game.seats, bidding_of(subgame.game).bids
    free, modelled, automaton = subgame.range_of(seat), subgame.model.ranges[seat], subgame.model.automaton
    row, policy = automaton.row[automaton.next[0, bid], call], policies[seat]
    by_model = automaton.weights[row, : len(free)] * (row != NONE)
    if (node := policy.locate([bid])) != NONE:
        by_solver = policy.shares(node, len(free))[np.equal(policy.moves_at(node), call)].sum(axis=0)
    else:  # where the tree ends
        by_solver = by_model if subgame.hero is None else np.ones(len(free))
    return min(float((free @ by_solver + modelled @ by_model) / (free.sum() + modelled.sum())), 1.0)


def best_response_values(
    subgame: Subgame, policy: PolicyTree, node: int, reach: np.ndarray, seat: int, turn: tuple[int, int]
) -> np.ndarray:
    """`[hand]`: the exact counterfactual values of the other of two seats, when it responds best to `seat`.

    `seat` is at `node` of `policy` with the weights `reach` `[hand]`. `turn` is the bidding state and the seat to move.
    """
    # Each bid leads to a later state, so this bounds the depth without a walk over the tree.
    depth = min(len(bidding_of(subgame.game).standing) - turn[0], len(policy.row))
    responder = BestResponder(subgame, [policy, policy], depth)
    rows, nodes = np.zeros((2, responder.width)), [node if each == seat else -1 for each in range(2)]
    rows[seat, : len(reach)] = reach
    return responder.best_values(1 - seat, nodes, rows, *turn)[: len(subgame.game.hands(1 - seat))]


def _weights(subgame: Subgame) -> list[np.ndarray]:
    """For each seat `[hand]`: its range and its model's together."""
    model = subgame.model
    return [subgame.range_of(seat) + (model.ranges[seat] if model else 0) for seat in range(subgame.game.seats)]


@cache
def _short_setup() -> Setup:
    """For the solves behind advice, which are too short to gain from threads."""
    return Setup(Algorithm("dcfr", gamma=_GAMMA), complete=False, memory=check_memory(None), threads=1)
