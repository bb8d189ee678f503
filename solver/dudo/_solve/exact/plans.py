"""Between a policy tree and a realization plan, which is the form of a strategy that a linear program uses."""

from collections import defaultdict
from fractions import Fraction

import numpy as np

from dudo._game.game import Game, bidding_of
from dudo._policy.builder import build_tree
from dudo._policy.solution import Mixed
from dudo._policy.tree import NONE, PolicyTree

Sequence = tuple[int, ...]  # of move ids, from the opening on
# For each sequence that ends in a seat's own move, calls apart: `[hand]`, the chance of making its moves of it.
RealizationPlan = dict[Sequence, np.ndarray]


def plan_of(game: Game, seat: int, policy: PolicyTree, least: float) -> RealizationPlan:
    """The sequences that each hand plays with a chance above `least`."""
    hands, call = len(game.hands(seat)), bidding_of(game).bids
    plan: RealizationPlan = {}
    stack: list[tuple[int, Sequence, np.ndarray]] = [(0, (), np.ones(hands))]
    while stack:
        node, history, before = stack.pop()
        shares = policy.shares(node, hands) if len(history) % 2 == seat else None
        for edge, move in enumerate(policy.moves_at(node)):
            reach, child = before, policy.child[policy.first[node] + edge]
            if shares is not None:
                reach = np.where(before * shares[edge] > least, before * shares[edge], 0)
                if move == call or not reach.any():
                    continue
                plan[*history, move] = reach
            if child != NONE:
                stack.append((child, (*history, move), reach))
    return plan


def policy_of(game: Game, seat: int, plan: RealizationPlan) -> tuple[PolicyTree, Mixed]:
    """The tree of what a plan plays, and its probabilities as fractions. The plan may hold floats or fractions.

    A hand calls at a decision that its own play never leads to.
    """
    call, rows = bidding_of(game).bids, list[np.ndarray]()
    onward: dict[Sequence, set[int]] = defaultdict(set)
    for sequence in (sequence for sequence, reach in plan.items() if (reach > 0).any()):
        for length in range(len(sequence)):
            onward[sequence[:length]].add(sequence[length])

    def decide(history: Sequence, before: np.ndarray) -> dict[int, np.ndarray]:
        shares = _shares({move: plan[*history, move] for move in onward[history]}, before, call if history else None)
        rows.extend(shares.values())
        return shares

    policy = build_tree(game, seat, decide, listed=set(onward))
    mixed = {(row, hand): part for row, parts in enumerate(rows) for hand, part in enumerate(parts) if 0 < part < 1}
    return policy, mixed


def _shares(reaches: dict[int, np.ndarray], before: np.ndarray, call: int | None) -> dict[int, np.ndarray]:
    """`[hand]` for each move that is played at one decision, in order. What the other moves leave is the call's."""
    parts = {move: np.where((reach > 0) & (before > 0), reach, 0) for move, reach in reaches.items()}
    parts = {move: np.array([Fraction(each) if each else 0 for each in part], object) for move, part in parts.items()}
    if call is not None:
        parts[call] = np.where(before > 0, np.maximum(before - sum(parts.values()), 0), 1)
    total = sum(parts.values()) * Fraction(1)
    return {move: parts[move] / total for move in sorted(parts) if parts[move].any()}
