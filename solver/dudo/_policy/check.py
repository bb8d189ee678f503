"""Check a policy tree from a file. Kernels follow its indices without looking, so a bad one must not reach them."""

import numpy as np

from dudo._game.game import Game, bidding_of, deal_of
from dudo._policy.runs import runs
from dudo._policy.tree import NONE, PolicyTree, padded

_NODES_AT_ONCE = 4096  # More is faster, and copies more weights at once.


def check_policy_tree(game: Game, seat: int, policy: PolicyTree) -> None:
    """Raise `ValueError` unless `policy` is a legal strategy for that seat."""
    hands = len(deal_of(game, seat).hands)
    _check_layout(policy, hands, bidding_of(game).bids + 2)
    _check_histories(game, seat, policy)
    _check_weights(policy, hands)


def _require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"a stored strategy must have {what}")


def _check_layout(policy: PolicyTree, hands: int, moves: int) -> None:
    indices = policy.first, policy.row, policy.move, policy.child
    _require(all(array.dtype == np.int32 and array.ndim == 1 for array in indices), "32-bit indices")
    nodes, edges = len(policy.row), len(policy.move)
    _require(nodes and len(policy.first) == nodes + 1 and len(policy.child) == edges, "arrays of matching lengths")
    _require(policy.mass.dtype == np.float64 and policy.mass.shape == (edges,), "a mass for each edge")
    _require(np.isfinite(policy.mass).all() and (policy.mass >= 0).all(), "masses that are chances")
    _require(policy.weights.dtype in (np.float32, np.float64), "floating-point weights")
    _require(policy.weights.ndim == 2 and policy.weights.shape[1] >= padded(hands), "a column for each hand")

    counts: np.ndarray = np.diff(policy.first.astype(np.int64))
    _require(policy.first[0] == 0 and policy.first[-1] == edges and (counts >= 0).all(), "edges in order")
    _require(((policy.child >= NONE) & (policy.child < nodes)).all(), "children that exist")
    _require(((policy.move >= 0) & (policy.move < moves)).all(), "moves that exist")
    _require(len(np.unique(np.repeat(np.arange(nodes), counts) * moves + policy.move)) == edges, "no move twice")
    own = policy.row != NONE
    rows, counts = policy.row[own], counts[own]
    _require(((rows >= 0) & (counts > 0) & (rows + counts <= len(policy.weights))).all(), "weights for its moves")


def _check_histories(game: Game, seat: int, policy: PolicyTree) -> None:
    """Walk the tree a depth at a time. Every legal bid leads to a later state, so this ends and finds any loop."""
    bidding = bidding_of(game)
    state_count = len(bidding.next_state)
    nodes, states, depth = np.zeros(1, np.int64), np.zeros(1, np.int64), 0
    while len(nodes):
        _require(((policy.row[nodes] != NONE) == (depth % game.seats == seat)).all(), "weights at its own turns only")
        counts = policy.first[nodes + 1] - policy.first[nodes]
        edges, states = runs(policy.first[nodes], counts), np.repeat(states, counts)
        moves, children = policy.move[edges], policy.child[edges].astype(np.int64)
        is_bid = moves < bidding.bids
        may_end = (states > 0) & (children == NONE) & ((moves == bidding.bids) | bidding.may_exact[states])
        following = bidding.next_state[states, np.where(is_bid, moves, 0)]
        _require(np.where(is_bid, following >= 0, may_end).all(), "legal moves only")
        nodes, states = np.divmod(np.unique((children * state_count + following)[children != NONE]), state_count)
        depth += 1


def _check_weights(policy: PolicyTree, hands: int) -> None:
    own = np.flatnonzero(policy.row != NONE)
    for start in range(0, len(own), _NODES_AT_ONCE):
        nodes = own[start : start + _NODES_AT_ONCE]
        counts = policy.first[nodes + 1] - policy.first[nodes]
        weights = policy.weights[runs(policy.row[nodes], counts), :hands]
        _require(weights.min() >= 0 and np.isfinite(weights.max()), "weights from 0 up")
        _require(np.maximum.reduceat(weights, np.cumsum(counts) - counts).min() > 0, "a move for each hand")
