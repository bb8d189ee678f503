"""One seat's rounded policy, as streams of small whole numbers.

At each of the seat's decisions, a hand's chance of coming there is cut into lots of about one size, and each lot makes
one move. So a hand that comes often has finely graded probabilities, and one that hardly comes takes no space at all.
Unpacking only multiplies, divides and rounds, so every platform gets the same weights, bit for bit.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dudo._game.game import Game
from dudo._policy.runs import run_numbers, run_starts
from dudo._policy.tree import NONE, PolicyTree, padded
from dudo._storage.numbers import NumberReader, compress

NO_CHILD, NEW_CHILD, SAME_CHILD = 0, 1, 2  # where an edge leads; the last is the child of the edge before it
LEAST_REACH = np.float32(2.0**-80)  # stands for 0, since a policy has a move even for a hand that never comes


class Level(NamedTuple):
    """The nodes at one depth of a rounded policy. The last two fields are empty at the other seats' turns."""

    edges: np.ndarray  # [node], how many it has
    move: np.ndarray  # [edge]
    link: np.ndarray  # [edge]: NO_CHILD, NEW_CHILD or SAME_CHILD
    is_main: np.ndarray  # [node]: whether it is on a main line, as then are all the nodes that lead to it
    lots: np.ndarray  # [edge, hand]: how many make the move. A hand with none makes its node's first move.


class Layout(NamedTuple):
    """What a file states about a packed policy, so that its size is known before it is unpacked."""

    scale: int  # how many lots make a chance of 1
    nodes: int
    edges: int
    rows: int  # of weights


def count_lots(reach: np.ndarray, scale: int, is_main: np.ndarray) -> np.ndarray:
    """`[node, hand]`: into how many lots each `reach` is cut. On the main lines, which people read, at least one."""
    return np.maximum(np.rint(reach * np.float32(scale)).astype(np.int32), is_main[:, None])


def part_of(reach: np.ndarray, lots: np.ndarray, out_of: np.ndarray) -> np.ndarray:
    """The part of a float32 `reach` that makes a move."""
    return np.maximum(reach * (lots.astype(np.float32) / out_of.astype(np.float32)), LEAST_REACH * (lots > 0))


def pack_policy(levels: Sequence[Level], scale: int) -> tuple[dict[str, np.ndarray], Layout]:
    """The compressed parts of a policy: its tree, the play on its main lines, and the rest of its play."""
    edges, move, link, is_main, lots = zip(*levels, strict=True)
    own = [level for level in levels if len(level.is_main)]
    parts = {
        "tree": compress([*edges, *move, *link, *is_main]),
        "main": compress(numbers for level in own for numbers in _play(level, level.is_main)),
        "rest": compress(numbers for level in own for numbers in _play(level, ~level.is_main)),
    }
    return parts, Layout(scale, *(sum(map(len, each)) for each in (edges, move, lots)))


def _play(level: Level, chosen: np.ndarray) -> Iterator[np.ndarray]:
    """Each hand's likeliest move and how many lots that leaves; then the same for the hands that have lots left."""
    parent = run_numbers(level.edges)
    edge, hand = np.nonzero(level.lots * (chosen & (level.edges > 1))[parent, None])
    decision, lots = parent[edge] * level.lots.shape[1] + hand, level.lots[edge, hand]
    order = np.lexsort((-lots, decision))
    move, lots = (edge - run_starts(level.edges)[parent[edge]])[order], lots[order]
    entry = np.flatnonzero(np.diff(decision[order], prepend=-1))
    left = np.add.reduceat(lots, entry)
    while len(entry):
        after = left - lots[entry]
        yield move[entry]
        yield after[left > 1]
        entry, left = entry[after > 0] + 1, after[after > 0]


class PackedPolicy:
    """Unpacks what `pack_policy` made, only as far as it is asked for.

    The weights that it gives are the chances of holding each hand and of making the seat's moves so far.
    """

    def __init__(self, game: Game, seat: int, parts: Mapping[str, np.ndarray], layout: Layout) -> None:
        self._parts, self._layout, self._prior = parts, layout, game.prior(seat).astype(np.float32)
        numbers = NumberReader(parts["tree"], 2 * (layout.nodes + layout.edges))
        self._edges, self._move, link = (numbers.read(count) for count in (layout.nodes, layout.edges, layout.edges))
        if self._edges.min() < 0 or self._edges.sum() != layout.edges:
            raise ValueError("the tree has not as many edges as is stated")
        self._first, self._parent = np.append(0, np.cumsum(self._edges)), run_numbers(self._edges)
        self._child = np.where(link == NO_CHILD, NONE, np.cumsum(link == NEW_CHILD))
        leading_edge = np.append(NONE, np.flatnonzero(link == NEW_CHILD))  # [node]

        # Nodes are numbered a depth at a time.
        levels = [np.zeros(1, np.int64)]
        while len(levels[-1]):
            last = levels[-1][-1]
            levels.append(np.arange(last + 1, np.searchsorted(leading_edge, self._first[last + 1])))
        self._own_levels = levels[seat :: game.seats]
        own = np.concatenate([levels[-1], *self._own_levels])
        self._is_main = np.zeros(layout.nodes, np.bool_)
        self._is_main[own] = numbers.read(len(own))

        own = own[np.argsort(~self._is_main[own], kind="stable")]  # The main lines' rows come first.
        if self._edges[own].sum() != layout.rows:
            raise ValueError("the tree has not as many rows as is stated")
        self._row = np.full(layout.nodes, NONE)
        self._row[own] = run_starts(self._edges[own])
        self._row_before = np.full(layout.nodes, NONE)  # of the seat's last move before each node
        for nodes in levels[1:]:
            self._row_before[nodes] = self._row_after(leading_edge[nodes])

    @cached_property
    def main_lines(self) -> PolicyTree:
        """The whole tree, but with weights for the nodes of the main lines only, and no masses."""
        weights = self._zeros(self._edges[self._is_main].sum())
        self._unpack("main", self._is_main, weights)
        first, row, move, child = (each.astype(np.int32) for each in (self._first, self._row, self._move, self._child))
        return PolicyTree(first, row, move, child, np.zeros(0), weights)

    def whole(self) -> PolicyTree:
        """The policy, unpacked afresh."""
        weights = self._zeros(self._layout.rows)
        weights[: len(self.main_lines.weights)] = self.main_lines.weights
        self._unpack("rest", ~self._is_main, weights)
        row_mass = np.append(weights.sum(axis=1, dtype=np.float64), 1.0)  # NONE picks the last.
        return self.main_lines._replace(mass=row_mass[self._row_after(np.arange(self._layout.edges))], weights=weights)

    def reach(self, nodes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """`[node, hand]`: the chance of holding each hand and of making the seat's moves before each node."""
        rows = self._row_before[nodes]
        return np.where(rows[:, None] == NONE, self._prior, weights[rows, : len(self._prior)])

    def _row_after(self, edges: np.ndarray) -> np.ndarray:
        """The row of the seat's last move once each edge is taken, or NONE."""
        node = self._parent[edges]
        return np.where(self._row[node] == NONE, self._row_before[node], self._row[node] + edges - self._first[node])

    def _zeros(self, rows: int) -> np.ndarray:
        return np.zeros((rows, padded(len(self._prior))), np.float32)

    def _unpack(self, part: str, chosen: np.ndarray, weights: np.ndarray) -> None:
        """The reverse of `_play`, into the rows of the `chosen` nodes."""
        numbers = NumberReader(self._parts[part], 2 * weights.size)
        for level in self._own_levels:
            nodes = level[chosen[level]]
            reach, row = self.reach(nodes, weights), self._row[nodes]
            lots = count_lots(reach, self._layout.scale, self._is_main[nodes]) * (self._edges[nodes, None] > 1)
            weights[row, : reach.shape[1]] = np.maximum(reach, LEAST_REACH) * (lots == 0)
            node, hand = np.nonzero(lots)
            row, reach, out_of = row[node], reach[node, hand], lots[node, hand]
            left = out_of
            while len(left):
                move, after = numbers.read(len(left)), np.zeros_like(left)
                after[left > 1] = numbers.read(int((left > 1).sum()))
                weights[row + move, hand] = part_of(reach, left - after, out_of)
                goes_on = np.flatnonzero(after)
                row, hand, reach, out_of, left = (each[goes_on] for each in (row, hand, reach, out_of, after))
