"""One seat's strategy, as a tree of bid histories in flat arrays."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

NONE = -1
ROW_MULTIPLE = 8  # rows of hands are padded to whole vectors


def padded(count: int) -> int:
    return -(-count // ROW_MULTIPLE) * ROW_MULTIPLE


class PolicyTree(NamedTuple):
    """Node 0 is the first decision, and node n has the edges `first[n]:first[n + 1]`.

    Wherever a history leaves the tree, the seat calls. Several bids may share a child, which then gets the
    same answer whichever of them was made.
    """

    first: np.ndarray  # int32 [nodes + 1]
    row: np.ndarray  # int32 [nodes]: where the weights of the node's edges start; NONE at other seats' nodes
    move: np.ndarray  # int32 [edges]
    child: np.ndarray  # int32 [edges], or NONE
    mass: np.ndarray  # float64 [edges]: the chance that the seat's own play allows the history through the edge
    weights: np.ndarray  # float32 or float64 [rows, padded hands]; each hand has a positive weight at each node

    def moves_at(self, node: int) -> list[int]:
        """The move ids of a node's edges."""
        return self.move[self.first.item(node) : self.first.item(node + 1)].tolist()

    def edge(self, node: int, move: int) -> int:
        """The node's edge for a move, or NONE."""
        if node == NONE:
            return NONE
        moves = self.moves_at(node)
        return self.first.item(node) + moves.index(move) if move in moves else NONE

    def shares(self, node: int, hands: int) -> np.ndarray:
        """The probabilities `[edge, hand]` at one of the seat's own nodes."""
        row = self.row[node]
        weights = self.weights[row : row + self.first[node + 1] - self.first[node], :hands].astype(np.float64)
        return weights / weights.sum(axis=0)

    def step(self, node: int, mass: float, move: int, own_turn: bool) -> tuple[int, float]:
        """The node and the mass after one more bid."""
        edge = self.edge(node, move)
        if edge == NONE:
            return NONE, 0.0 if own_turn else mass
        return self.child.item(edge), self.mass.item(edge)

    def follow(self, bids: Sequence[int], seat: int, seats: int) -> tuple[int, float]:
        """The node that a history leads to, and the chance that the seat's own play allows that history."""
        node, mass = 0, 1.0
        for turn, bid in enumerate(bids):
            node, mass = self.step(node, mass, bid, turn % seats == seat)
        return node, mass

    def locate(self, bids: Sequence[int]) -> int:
        """The node that a history leads to, or NONE."""
        node = 0
        for bid in bids:
            edge = self.edge(node, bid)
            if edge == NONE:
                return NONE
            node = int(self.child[edge])
        return node

    def own_reach(self, bids: Sequence[int], seat: int, seats: int, hands: int) -> np.ndarray:
        """For each hand, the chance that the seat makes its part of a history."""
        node, reach = 0, np.ones(hands)
        for turn, bid in enumerate(bids):
            edge = self.edge(node, bid)
            if turn % seats == seat:
                reach *= 0.0 if edge == NONE else self.shares(node, hands)[edge - self.first[node]]
            node = NONE if edge == NONE else int(self.child[edge])
        return reach

    def depth(self) -> int:
        """How many nodes the longest line has."""
        return sum(1 for _ in self.levels())

    def levels(self) -> Iterator[np.ndarray]:
        """The nodes at each depth. A shared node is listed once for each history that leads to it."""
        nodes = np.zeros(1, np.int64)
        while len(nodes):
            yield nodes
            counts = self.first[nodes + 1] - self.first[nodes]
            edges = np.repeat(self.first[nodes] - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
            children = self.child[edges]
            nodes = children[children != NONE].astype(np.int64)


def pack_each(prefix: str, by_seat: Sequence[Any]) -> dict[str, np.ndarray]:
    """One named tuple of arrays for each seat, as the members of a file."""
    return {
        f"{prefix}{seat}_{name}": part for seat, each in enumerate(by_seat) for name, part in each._asdict().items()
    }


def unpack_each(prefix: str, kind: Any, seats: int, arrays: Mapping[str, np.ndarray]) -> tuple[Any, ...]:
    return tuple(kind(*(arrays[f"{prefix}{seat}_{name}"] for name in kind._fields)) for seat in range(seats))
