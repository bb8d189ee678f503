"""Write a compact solution file, rounded no more coarsely than exact best responses allow."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dudo._engine.best_response import BestResponder
from dudo._game.game import bidding_of
from dudo._policy.runs import run_numbers, run_starts, runs
from dudo._policy.solution import Solution, action_values_of, payoffs_of
from dudo._policy.spot import ActionValues, keeps_dice
from dudo._policy.strategy import trees_of
from dudo._policy.tree import NONE, PolicyTree
from dudo._solve.result import measured
from dudo._solve.rounding import round_policy
from dudo._solve.subgame import Subgame
from dudo._storage.compact import Layout, PackedPolicy, PackedSeat, chances, pack_policy, pack_values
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

    rounded = round_policy(game, seat, old, scale, _lines_to(old, listed))
    parts, layout = pack_policy(rounded.levels, scale)
    new = PackedPolicy(game, seat, parts, layout).whole()

    # Rounding has reordered the moves and dropped some, so find where each row of values was.
    nodes = np.flatnonzero(np.isin(rounded.nodes, listed))
    old_nodes, counts, reaches = rounded.nodes[nodes], np.diff(new.first)[nodes], np.full(len(nodes), game.seats)
    place, old_place = run_starts(counts + reaches), stored.place[np.searchsorted(stored.nodes, old_nodes)]
    rows, old_edges = np.zeros((counts + reaches).sum(), np.int64), rounded.edges[runs(new.first[nodes], counts)]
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
