"""Build a policy tree in Python, a node at a time: from a seat's decisions, or as a mixture of two trees."""

from collections import deque
from collections.abc import Callable, Container, Iterable, Mapping

import numpy as np

from dudo._game.game import Game, bidding_of, deal_of
from dudo._policy.automaton import Bids
from dudo._policy.tree import NONE, PolicyTree, padded

_NEVER = 1e-100  # a hand this unlikely to be at a node may get any move there


class TreeBuilder:
    """Takes one seat's nodes breadth first: the root, then a node for each edge that goes on, in the same order."""

    def __init__(self, hands: int) -> None:
        self._hands, self._nodes, self._rows = hands, 1, 0
        self._first: list[int] = [0]
        self._row: list[int] = []
        self._edges: list[tuple[int, int, float]] = []  # move, child, mass
        self._weights: list[np.ndarray] = []

    def add_node(self, edges: Iterable[tuple[int, float, bool]], weights: np.ndarray | None = None) -> None:
        """Each edge is a move, its mass and whether it goes on. The seat's own nodes have `weights[edge, hand]`."""
        for move, mass, goes_on in edges:
            self._edges.append((move, self._nodes if goes_on else NONE, mass))
            self._nodes += bool(goes_on)
        self._first.append(len(self._edges))
        self._row.append(NONE if weights is None else self._rows)
        if weights is not None:
            self._weights.append(weights)
            self._rows += len(weights)

    def finish(self) -> PolicyTree:
        weights = np.ones((self._rows, padded(self._hands)))
        if self._weights:
            np.concatenate(self._weights, out=weights[:, : self._hands])
        move, child, mass = np.array(self._edges, np.float64).reshape(-1, 3).T.copy()
        first, row = np.array(self._first, np.int32), np.array(self._row, np.int32)
        return PolicyTree(first, row, move.astype(np.int32), child.astype(np.int32), mass, weights)


def build_tree(
    game: Game,
    seat: int,
    decide: Callable[[Bids, np.ndarray], Mapping[int, np.ndarray]],
    listed: Container[Bids] | None = None,
) -> PolicyTree:
    """Follow a seat's own play against every bid of the others, as far as the `listed` histories go, if given.

    `decide(bids, reach)` gives `[hand]` for each move that is played, in order. `reach[hand]` is the chance that the
    seat's own play comes there. Both may hold fractions.
    """
    bidding, prior = bidding_of(game), deal_of(game, seat).prior
    builder = TreeBuilder(len(prior))
    nodes: list[tuple[Bids, int, np.ndarray]] = [((), 0, np.ones(len(prior), int))]
    for bids, state, reach in nodes:  # The list grows as children are found.
        if len(bids) % game.seats == seat:
            shares = decide(bids, reach)
            weights = np.array(list(shares.values()), np.float64)
            reaches = {move: reach * share for move, share in shares.items()}
        else:
            raises = np.flatnonzero(bidding.next_state[state] >= 0).tolist()
            weights, reaches = None, {bid: reach for bid in raises if listed is None or (*bids, bid) in listed}
        edges = []
        for move, onward in reaches.items():
            goes_on = move < bidding.bids and bool(onward.any()) and (listed is None or (*bids, move) in listed)
            edges.append((move, float(prior @ onward.astype(np.float64)), goes_on))
            if goes_on:
                nodes.append(((*bids, move), bidding.next_state.item(state, move), onward))
        builder.add_node(edges, weights)
    return builder.finish()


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
