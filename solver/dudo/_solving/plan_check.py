"""Check a plan that came from a file. Kernels follow its indices without looking, so a bad one must not reach them."""

from __future__ import annotations

import numpy as np

from dudo._game.game import Game
from dudo._strategy.plan import NONE, Plan, padded

_NODES_AT_ONCE = 4096


def check_plan(game: Game, seat: int, plan: Plan) -> None:
    """Raise `ValueError` unless `plan` is a legal strategy for that seat."""
    hands = len(game._deal(seat).hands)
    _check_layout(plan, hands, game._bidding.bids + 2)
    _check_histories(game, seat, plan)
    _check_weights(plan, hands)


def _require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"a stored strategy must have {what}")


def _runs(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The ranges `start : start + count`, one after another."""
    return np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())


def _check_layout(plan: Plan, hands: int, moves: int) -> None:
    indices = plan.first, plan.row, plan.move, plan.child
    _require(all(array.dtype == np.int32 and array.ndim == 1 for array in indices), "32-bit indices")
    nodes, edges = len(plan.row), len(plan.move)
    _require(nodes and len(plan.first) == nodes + 1 and len(plan.child) == edges, "arrays of matching lengths")
    _require(plan.mass.dtype == np.float64 and plan.mass.shape == (edges,), "a mass for each edge")
    _require(np.isfinite(plan.mass).all() and (plan.mass >= 0).all(), "masses that are chances")
    _require(plan.weights.dtype in (np.float32, np.float64), "floating-point weights")
    _require(plan.weights.ndim == 2 and plan.weights.shape[1] >= padded(hands), "a column for each hand")

    counts: np.ndarray = np.diff(plan.first.astype(np.int64))
    _require(plan.first[0] == 0 and plan.first[-1] == edges and (counts >= 0).all(), "edges in order")
    _require(((plan.child >= NONE) & (plan.child < nodes)).all(), "children that exist")
    _require(((plan.move >= 0) & (plan.move < moves)).all(), "moves that exist")
    _require(len(np.unique(np.repeat(np.arange(nodes), counts) * moves + plan.move)) == edges, "no move twice")
    own = plan.row != NONE
    rows, counts = plan.row[own], counts[own]
    _require(((rows >= 0) & (counts > 0) & (rows + counts <= len(plan.weights))).all(), "weights for its moves")


def _check_histories(game: Game, seat: int, plan: Plan) -> None:
    """Walk the plan a depth at a time. Every legal bid leads to a later state, so this ends and finds any loop."""
    bidding = game._bidding
    state_count = len(bidding.next_state)
    nodes, states, depth = np.zeros(1, np.int64), np.zeros(1, np.int64), 0
    while len(nodes):
        _require(((plan.row[nodes] != NONE) == (depth % game.seats == seat)).all(), "weights at its own turns only")
        counts = plan.first[nodes + 1] - plan.first[nodes]
        edges, states = _runs(plan.first[nodes], counts), np.repeat(states, counts)
        moves, children = plan.move[edges], plan.child[edges].astype(np.int64)
        is_bid = moves < bidding.bids
        may_end = (states > 0) & (children == NONE) & ((moves == bidding.bids) | bidding.allows_exact)
        following = bidding.next_state[states, np.where(is_bid, moves, 0)]
        _require(np.where(is_bid, following >= 0, may_end).all(), "legal moves only")
        nodes, states = np.divmod(np.unique((children * state_count + following)[children != NONE]), state_count)
        depth += 1


def _check_weights(plan: Plan, hands: int) -> None:
    own = np.flatnonzero(plan.row != NONE)
    for start in range(0, len(own), _NODES_AT_ONCE):
        nodes = own[start : start + _NODES_AT_ONCE]
        counts = plan.first[nodes + 1] - plan.first[nodes]
        weights = plan.weights[_runs(plan.row[nodes], counts), :hands]
        _require(weights.min() >= 0 and np.isfinite(weights.max()), "weights from 0 up")
        _require(np.maximum.reduceat(weights, np.cumsum(counts) - counts).min() > 0, "a move for each hand")
