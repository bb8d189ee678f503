"""Write a compact solution file: round each policy to whole lots, no more coarsely than exact best responses allow.

A showdown sees only how many of a hand's dice count for the bid. So what matters at a move is the total weight of the
hands with each count, and one hand's rounding error can be made up for by another hand with the same count.
"""

import math
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dudo._engine.best_response import BestResponder
from dudo._engine.jit.compiling import kernel, routine
from dudo._engine.jit.struct import Struct
from dudo._game.game import Game, bidding_of, deal_of
from dudo._policy.runs import run_numbers, run_starts, runs
from dudo._policy.solution import Solution, action_values_of, payoffs_of
from dudo._policy.spot import ActionValues, keeps_dice
from dudo._policy.strategy import trees_of
from dudo._policy.tree import NONE, PolicyTree
from dudo._solve.result import measured
from dudo._solve.subgame import Subgame
from dudo._storage.compact import (
    NEW_CHILD,
    NO_CHILD,
    SAME_CHILD,
    Layout,
    Level,
    PackedPolicy,
    PackedSeat,
    chances,
    count_lots,
    pack_policy,
    pack_values,
    part_of,
)
from dudo._storage.solution import write_compact

TOLERANCE = 0.03  # the share by which rounding may raise the exploitability,
LEAST_ALLOWED = 1e-6  # or by this much, if that is more
_LOTS_IN_ALLOWED = 8  # The first try's lot is this much smaller than the allowed rise. It is often small enough.
_FINER = 1.6  # from one try to the next: a larger step takes fewer tries, and may give a larger file
_LEAST_SCALE, _MOST_SCALE = 1 << 10, 1 << 24  # float32 holds no finer lots
# Move values take more space than the play does, so only the likeliest decisions keep theirs.
_MOST_VALUE_ROWS, _LEAST_CHANCE = 4000, 1e-5
# Equilibria differ, so the opponent of the solve may come where the other policy hardly does. Its values stay there.
_LEAST_SHARE = 0.1
_PASSES = 3  # over a node's hands; later ones undo early choices that the other hands could not make up for
_OTHER_FACES = 0.1  # the weight of errors on faces that only later bids can name, against 1 for the move's own
_FAITHFULNESS = 0.3  # how much a lot prefers the move that its hand was nearest to making, over cancelling errors
_LEAST_LOTS = 2  # After a move that fewer lots make, the seat calls any raise.


class _RoundedSeat(NamedTuple):
    parts: dict[str, np.ndarray]
    layout: Layout
    policy: PolicyTree  # as a reader of the file will get it
    action_values: ActionValues  # the solve's, at the nodes of that policy


def save_compact(solution: Solution, path: str | os.PathLike[str], tolerance: float = TOLERANCE) -> None:
    """Try ever finer lots until rounding raises the exploitability by at most the share `tolerance`."""
    game, seats, subgame = solution.game, range(solution.game.seats), Subgame(solution.game, payoffs_of(solution))
    allowed = max(tolerance * solution.exploitability, LEAST_ALLOWED)
    scale = max(round(_LOTS_IN_ALLOWED / allowed), _LEAST_SCALE)
    while True:
        rounded = [_round_seat(solution, seat, scale) for seat in seats]
        policies = [each.policy for each in rounded]
        summary = replace(solution, **measured(BestResponder(subgame, policies)))
        if summary.exploitability <= solution.exploitability + allowed or scale == _MOST_SCALE:
            break
        scale = min(round(scale * _FINER), _MOST_SCALE)

    target, error = solution.settings.get("target"), max(summary.exploitability, LEAST_ALLOWED)
    summary = replace(
        summary,
        converged=target is not None and summary.exploitability <= target,
        stopped="rounding" if solution.stopped == "exact" else solution.stopped,
        settings=solution.settings | {"before_rounding": solution.exploitability},
    )
    packed = []
    for seat, (parts, layout, policy, listed) in enumerate(rounded):
        if game.seats == 2:
            listed = _with_best_play(subgame, policies, seat, listed)
        packed.append(PackedSeat(parts | pack_values(game, seat, policy, listed, error), layout, len(listed.values)))
    write_compact(path, summary, packed)


def _round_seat(solution: Solution, seat: int, scale: int) -> _RoundedSeat:
    game, old, stored = solution.game, trees_of(solution.strategy)[seat], action_values_of(solution)[seat]
    chance = chances(game, old, stored).prod(axis=0)
    order = np.argsort(-chance, kind="stable")
    fits = np.cumsum(np.diff(old.first)[stored.nodes[order]]) <= _MOST_VALUE_ROWS
    listed = stored.nodes[order[fits & (chance[order] >= _LEAST_CHANCE)]]

    levels, from_node, from_edge = _round_policy(game, seat, old, scale, _lines_to(old, listed))
    parts, layout = pack_policy(levels, scale)
    new = PackedPolicy(game, seat, parts, layout).whole()

    # Rounding has reordered the moves and dropped some, so find where each row of values was.
    nodes = np.flatnonzero(np.isin(from_node, listed))
    old_nodes, counts, reaches = from_node[nodes], np.diff(new.first)[nodes], np.full(len(nodes), game.seats)
    place, old_place = run_starts(counts + reaches), stored.place[np.searchsorted(stored.nodes, old_nodes)]
    rows, old_edges = np.zeros((counts + reaches).sum(), np.int64), from_edge[runs(new.first[nodes], counts)]
    rows[runs(place, counts)] = old_edges + np.repeat(old_place - old.first[old_nodes], counts)
    rows[runs(place + counts, reaches)] = runs(old_place + np.diff(old.first)[old_nodes], reaches)
    return _RoundedSeat(parts, layout, new, ActionValues(nodes, place, stored.values[rows], stored.wins[rows]))


def _lines_to(policy: PolicyTree, nodes: np.ndarray) -> np.ndarray:
    """`[node]`: whether it is one of `nodes`, or leads to one."""
    parent, child = run_numbers(np.diff(policy.first))[policy.child != NONE], policy.child[policy.child != NONE]
    is_on_line = np.zeros(len(policy.row), np.bool_)
    while len(nodes):
        is_on_line[nodes] = True
        nodes = parent[is_on_line[child] & ~is_on_line[parent]]
    return is_on_line


def _with_best_play(subgame: Subgame, policies: Sequence[PolicyTree], seat: int, stored: ActionValues) -> ActionValues:
    """A duel's `stored` move values, with best play after each move wherever the other seat's policy comes.

    A solve's own values assume that a hand goes on by its stored play, which is untrained after a move that the hand
    never makes. These do not, so they never price a harmless move as a blunder.
    """
    game, bidding, other = subgame.game, bidding_of(subgame.game), 1 - seat
    own, theirs, leads_there = policies[seat], policies[other], _lines_to(policies[seat], stored.nodes)
    own_hands, hands = len(game.hands(seat)), len(game.hands(other))
    responder = BestResponder(subgame, policies)
    responders = responder, responder.with_payoffs_of(replace(subgame, payoffs=keeps_dice(game)))
    priced = stored._replace(values=stored.values.copy(), wins=stored.wins.copy())
    place_of = dict(zip(stored.nodes.tolist(), stored.place.tolist(), strict=True))

    def price(node: int, their_node: int, state: int, reach: np.ndarray) -> None:
        moves = own.moves_at(node)
        beliefs = priced.values[place_of[node] + len(moves) + other]
        chance = beliefs.sum()
        if reach.sum() < _LEAST_SHARE * chance:
            return
        ranges = np.zeros((2, responder.width))
        ranges[other, :hands] = reach * max(chance / reach.sum(), 1)  # The node stays as likely as it was.
        beliefs[:] = ranges[other]
        for row, move in enumerate(moves, place_of[node]):
            if move < bidding.bids:
                nodes = [_child(theirs, their_node, move) if each == other else NONE for each in range(2)]
                for table, each in zip((priced.values, priced.wins), responders, strict=True):
                    values = each.best_values(seat, nodes, ranges, bidding.next_state.item(state, move), other)
                    table[row, :own_hands] = values[:own_hands]  # The rest is padding, which nothing has set.

    def walk(node: int, their_node: int, state: int, mover: int, reach: np.ndarray) -> None:
        if node == NONE or not leads_there[node] or not reach.any():
            return
        if node in place_of:
            price(node, their_node, state, reach)
        onward = [(move, reach) for move in own.moves_at(node)] if mover == seat else []
        if mover == other and their_node != NONE:
            onward = list(zip(theirs.moves_at(their_node), reach * theirs.shares(their_node, hands), strict=True))
        for move, part in onward:
            if move < bidding.bids:
                after = _child(own, node, move), _child(theirs, their_node, move), bidding.next_state.item(state, move)
                walk(*after, 1 - mover, part)

    walk(0, 0, 0, 0, game.prior(other))
    return priced


def _child(policy: PolicyTree, node: int, move: int) -> int:
    edge = policy.edge(node, move)
    return NONE if edge == NONE else policy.child.item(edge)


class _Choices(Struct):
    """The seat's moves at one depth. `_round_nodes` fills in `lots`, and keeps `weight` and `error` in step with it."""


def _round_policy(
    game: Game, seat: int, policy: PolicyTree, scale: int, is_main: np.ndarray
) -> tuple[list[Level], np.ndarray, np.ndarray]:
    """Round to lots of about 1 / `scale`, a depth at a time. `is_main` marks the nodes of the main lines.

    Returns the levels and, for each of their nodes and of their edges, the one of `policy` that it comes from.
    """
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
    return levels, np.concatenate(old_nodes), np.concatenate(old_edges)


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
