"""What a strategy guarantees against every legal line of play, in rational arithmetic.

Nothing here knows of the linear programs. If the two seats' guarantees add up to zero, both strategies are optimal.
"""

import math
from fractions import Fraction

import numpy as np

from dudo._policy.solution import Mixed, fractions_at
from dudo._policy.tree import NONE, PolicyTree
from dudo._solve.exact.payoffs import WholePayoffs


def guarantee(payoffs: WholePayoffs, policy: PolicyTree, mixed: Mixed) -> Fraction:
    """The seat's expected payoff against a best response.

    Both walks return `[opposing hand]`: the seat's payoff, summed over its own rolls with their `reach`.
    """
    bidding, seat, hands = payoffs.bidding, payoffs.seat, len(payoffs.rolls)

    def own_turn(node: int, state: int, reach: np.ndarray) -> np.ndarray:
        value = np.zeros(len(payoffs.other_rolls), object)
        if node == NONE:
            return _weighted(payoffs.ending(state, bidding.bids, seat), reach)
        for move, shares in zip(policy.moves_at(node), fractions_at(policy, mixed, node, hands), strict=True):
            if move < bidding.bids:
                child = policy.child[policy.edge(node, move)]
                value += other_turn(child, bidding.next_state.item(state, move), reach * shares)
            else:
                value += _weighted(payoffs.ending(state, move, seat), reach * shares)
        return value

    def other_turn(node: int, state: int, reach: np.ndarray) -> np.ndarray:
        moves, when_called = payoffs.replies(state)
        edges = [policy.edge(node, move) for move in moves]
        children = np.array([NONE if edge == NONE else policy.child[edge] for edge in edges])
        values = [
            own_turn(child, bidding.next_state.item(state, move), reach)
            for move, child in zip(moves, children, strict=True)
            if child != NONE
        ]
        if NONE in children:
            values.append(_weighted(when_called[children == NONE], reach))
        return np.min(values, axis=0)

    by_hand = (other_turn if seat else own_turn)(0, 0, np.full(hands, Fraction(1)))
    return Fraction(by_hand @ payoffs.other_rolls.astype(object), payoffs.deals)


def _weighted(payoffs: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """`[opposing hand]`: `payoffs @ reach`, and the least of them if `payoffs` is `[move, opposing hand, own hand]`."""
    held = np.flatnonzero(reach)
    denominator = math.lcm(*(share.denominator for share in reach[held]))
    numerators = np.array([share.numerator * (denominator // share.denominator) for share in reach[held]], object)
    sums = (payoffs[..., held].astype(object) * numerators).sum(axis=-1)
    return sums.reshape(-1, payoffs.shape[-2]).min(axis=0) * Fraction(1, denominator)
