"""Mixing two strategies of one seat in sequence form."""

from __future__ import annotations

from collections import deque

import numpy as np

from dudo._game.game import Game, bidding_of, deal_of
from dudo._policy.builder import TreeBuilder
from dudo._policy.tree import NONE, PolicyTree

_NEVER = 1e-100  # a hand this unlikely to be at a node may get any move there


class Mixture:
    """The strategies that play one policy tree for a whole round with some chance, and another otherwise.

    Against any opponent, a mixture gets the same mix of the two payoffs. Mixing the probabilities at each decision
    would not do that: each must be weighted by the chance that its own earlier moves lead there.
    """

    def __init__(self, game: Game, seat: int, trees: tuple[PolicyTree, PolicyTree]) -> None:
        call, prior = bidding_of(game).bids, deal_of(game, seat).prior
        # Both trees are copied onto the histories of either, with each hand's reach as its weights.
        builders = [TreeBuilder(len(prior)) for _ in trees]
        queue = deque([(0, [0, 0], np.ones((2, len(prior))))])  # the turn, each tree's node, and reach [tree, hand]
        while queue:
            turn, nodes, reach = queue.popleft()
            own = turn % game.seats == seat
            listed = [
                [call] * own if node == NONE else tree.moves_at(node) for tree, node in zip(trees, nodes, strict=True)
            ]
            moves = sorted({*listed[0], *listed[1]})
            children = np.full((2, len(moves)), NONE)
            onward = np.zeros((2, len(moves), len(prior))) if own else reach[:, None].repeat(len(moves), axis=1)
            for side, (tree, node) in enumerate(zip(trees, nodes, strict=True)):
                edges = [moves.index(move) for move in listed[side]]
                if node != NONE:
                    children[side, edges] = tree.child[tree.first.item(node) : tree.first.item(node + 1)]
                if own:
                    onward[side, edges] = reach[side] * (1 if node == NONE else tree.shares(node, len(prior)))
            masses, pairs = (onward @ prior).tolist(), children.T.tolist()
            goes_on = [
                pair != [NONE, NONE] and one + other > 0 for pair, one, other in zip(pairs, *masses, strict=True)
            ]
            queue += [(turn + 1, pair, onward[:, edge]) for edge, pair in enumerate(pairs) if goes_on[edge]]
            for builder, mass, rows in zip(builders, masses, onward, strict=True):
                builder.add_node(zip(moves, mass, goes_on, strict=True), rows if own else None)
        self._trees = [builder.finish() for builder in builders]

    def tree(self, share: float) -> PolicyTree:
        """The mixture that plays the second tree with this chance."""
        one, other = self._trees
        weights, own = (1 - share) * one.weights + share * other.weights, one.row != NONE
        if own.any():
            totals = np.repeat(np.add.reduceat(weights, one.row[own]), np.diff(one.first)[own], axis=0)
            weights = np.divide(weights, totals, out=np.ones_like(weights), where=totals > _NEVER)
        return one._replace(mass=(1 - share) * one.mass + share * other.mass, weights=weights)
