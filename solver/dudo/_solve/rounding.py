"""Round a policy to whole lots, so that a best response gains little from the rounding.

A showdown sees only how many of a hand's dice count for the bid. So what matters at a move is the total weight of the
hands with each count, and one hand's rounding error can be made up for by another hand with the same count.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from dudo._engine.jit.compiling import kernel, routine
from dudo._engine.jit.struct import Struct
from dudo._game.game import Game, bidding_of, deal_of
from dudo._policy.runs import run_numbers, run_starts, runs
from dudo._policy.tree import NONE, PolicyTree
from dudo._storage.compact import NEW_CHILD, NO_CHILD, SAME_CHILD, Level, count_lots, part_of

_PASSES = 3  # over a node's hands; later ones undo early choices that the other hands could not make up for
_OTHER_FACES = 0.1  # the weight of errors on faces that only later bids can name, against 1 for the move's own
_FAITHFULNESS = 0.3  # how much a lot prefers the move that its hand was nearest to making, over cancelling errors
_LEAST_LOTS = 2  # After a move that fewer lots make, the seat calls any raise.


class Rounded(NamedTuple):
    levels: list[Level]
    nodes: np.ndarray  # for each of its nodes, that of the policy before rounding
    edges: np.ndarray  # likewise


class _Choices(Struct):
    """The seat's moves at one depth. `_round_nodes` fills in `lots`, and keeps `weight` and `error` in step with it."""


def round_policy(game: Game, seat: int, policy: PolicyTree, scale: int, is_main: np.ndarray) -> Rounded:
    """Round to lots of about 1 / `scale`, a depth at a time. `is_main` marks the nodes of the main lines."""
    bidding, prior = bidding_of(game), game.prior(seat).astype(np.float32)
    levels: list[Level] = []
    old_nodes, old_edges = [], []
    nodes = states = source = np.zeros(1, np.int64)
    # The weights of the seat's last moves, before and after rounding. `source[node]` is a row of them.
    wanted = reach = prior[None]
    while len(nodes):
        counts = np.diff(policy.first)[nodes].astype(np.int64)
        edges, parent = runs(policy.first[nodes], counts), run_numbers(counts)
        move = policy.move[edges]
        after = np.where(move < bidding.bids, bidding.next_state[states[parent], move % bidding.bids], states[parent])
        if len(levels) % game.seats == seat:
            shares = policy.weights[runs(policy.row[nodes], counts), : len(prior)].astype(np.float32)
            shares /= np.add.reduceat(shares, run_starts(counts))[parent]
            wanted, reach, main = wanted[source[parent]] * shares, reach[source], is_main[nodes]
            order = np.lexsort((-wanted.sum(axis=1), parent))  # Hands with no lots make the commonest move.
            lots = _choose_lots(game, seat, counts, after[order], shares[order], wanted[order], reach, scale, main)
            is_kept = lots.any(axis=1) | (np.diff(parent, prepend=-1) > 0)
            edges, after, wanted, parent = (each[order[is_kept]] for each in (edges, after, wanted, parent))
            counts, lots, source = np.bincount(parent), lots[is_kept], np.arange(len(edges))
            reach = _reach_after(counts, lots, reach)
            child = np.where(reach.sum(axis=1) * scale > _LEAST_LOTS, policy.child[edges], NONE)
            link = np.where(child == NONE, NO_CHILD, NEW_CHILD)
        else:
            child, source, main, lots = policy.child[edges], source[parent], np.zeros(0), np.zeros(0)
            is_shared = (child == np.roll(child, 1)) & (np.diff(parent, prepend=-1) == 0)
            link = np.select([child == NONE, is_shared], [NO_CHILD, SAME_CHILD], NEW_CHILD)
        levels.append(Level(counts, policy.move[edges], link, main, lots))
        old_nodes.append(nodes)
        old_edges.append(edges)
        nodes, states, source = (each[link == NEW_CHILD] for each in (child, after, source))
    return Rounded(levels, np.concatenate(old_nodes), np.concatenate(old_edges))


def _reach_after(counts: np.ndarray, lots: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """`[edge, hand]`: the very weights that unpacking will give, since the next moves' lots are counted from them."""
    first, parent, lots = run_starts(counts), run_numbers(counts), lots.copy()
    lots[first] += np.add.reduceat(lots, first) == 0
    return part_of(reach[parent], lots, np.add.reduceat(lots, first)[parent])


def _choose_lots(
    game: Game,
    seat: int,
    counts: np.ndarray,
    states: np.ndarray,
    shares: np.ndarray,
    wanted: np.ndarray,
    reach: np.ndarray,
    scale: int,
    is_main: np.ndarray,
) -> np.ndarray:
    """`[edge, hand]`: lots that follow `shares`, and come close to the `wanted` weights for each count of each face.

    `counts`, `reach` and `is_main` are by node. `states[edge]` is the state whose bid a showdown would count.
    """
    matches, out_of = deal_of(game, seat).matches, count_lots(reach, scale, is_main)
    first, parent = run_starts(counts), run_numbers(counts)
    weight = reach[parent] * shares * (out_of > 0)[parent]
    weight[first] += reach * (out_of == 0)
    has_count = (matches[:, :, None] == np.arange(game.dice[seat] + 1)).astype(np.float32)  # [face, hand, count]
    choices = _Choices(
        first=np.append(first, len(parent)),
        face=bidding_of(game).count_row[states],
        matches=matches,
        shares=shares,
        reach=reach,
        out_of=out_of,
        weight=weight,
        error=np.ascontiguousarray(np.tensordot(weight - wanted, has_count, (1, 1)), np.float64),
        cost=np.zeros(len(parent)),
        lots=np.zeros(shares.shape, np.int32),
    )
    _round_nodes(choices, reach.shape[1], 1 / scale)
    return choices.lots


@kernel
def _round_nodes(choices: _Choices, hands: int, lot: float) -> None:
    for node in range(len(choices.reach)):
        for _ in range(_PASSES):
            for hand in range(hands):
                if choices.out_of[node, hand]:
                    _round_hand(choices, node, hand, lot)


@routine
def _round_hand(choices: _Choices, node: int, hand: int, lot: float) -> None:
    """Round each move's lots down, and give those that are left to the moves that most lack hands like this one."""
    start, stop, left = choices.first[node], choices.first[node + 1], choices.out_of[node, hand]
    size, total = choices.reach[node, hand] / left, 0.0
    for edge in range(start, stop):
        total += choices.shares[edge, hand]
    for edge in range(start, stop):
        ideal, choices.cost[edge] = choices.shares[edge, hand] / total * choices.out_of[node, hand], math.inf
        if ideal > 0:
            lack = _set_lots(choices, edge, hand, int(ideal), size)
            left -= int(ideal)
            if ideal > int(ideal):
                choices.cost[edge] = -lack * size - _FAITHFULNESS * lot * lot * math.log(ideal - int(ideal))
    for _ in range(left):
        best = start
        for edge in range(start, stop):
            if choices.cost[edge] < choices.cost[best]:
                best = edge
        _set_lots(choices, best, hand, choices.lots[best, hand] + 1, size)
        choices.cost[best] = math.inf


@routine
def _set_lots(choices: _Choices, edge: int, hand: int, lots: int, size: float) -> float:
    """Returns how much weight the move then lacks, of hands with the same counts as this one."""
    change, lack = lots * size - choices.weight[edge, hand], 0.0
    choices.lots[edge, hand], choices.weight[edge, hand] = lots, lots * size
    for face in range(len(choices.matches)):
        count = choices.matches[face, hand]
        choices.error[edge, face, count] += change
        lack -= choices.error[edge, face, count] * (1.0 if face == choices.face[edge] else _OTHER_FACES)
    return lack
