"""One seat's part of a compact file: its rounded policy and move values, as streams of small whole numbers.

At each of the seat's decisions, a hand's chance of coming there is cut into lots of about one size, and each lot makes
one move. So a hand that comes often has finely graded probabilities, and one that hardly comes takes no space at all.
Unpacking only multiplies, divides and rounds, so every platform gets the same weights, bit for bit.

Beliefs and move values are kept on the main lines alone, and rounded more coarsely where play comes less often.
"""

from __future__ import annotations

import lzma
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dudo._game.game import Game, bidding_of
from dudo._policy.runs import run_numbers, run_starts, runs
from dudo._policy.spot import ActionValues
from dudo._policy.tree import NONE, PolicyTree, padded

NO_CHILD, NEW_CHILD, SAME_CHILD = 0, 1, 2  # where an edge leads; the last is the child of the edge before it
LEAST_REACH = np.float32(2.0**-80)  # stands for 0, since a policy has a move even for a hand that never comes

_COARSEST, _FINEST = 7, 20  # a value is a multiple of 2 ** -precision
_CHANCE_STEPS = 1024  # to each halving of the chance that a seat's play comes to a node

_LARGE = 255  # stands for a number that does not fit in a byte
_LARGE_TYPE = np.dtype("<i4")
_COUNT_BYTES = 8
_FILTERS = [{"id": lzma.FILTER_LZMA2, "preset": 6, "lc": 4, "lp": 0, "pb": 0}]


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


class PackedSeat(NamedTuple):
    parts: dict[str, np.ndarray]  # compressed, from `pack_policy` and `pack_values`
    layout: Layout
    value_rows: int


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


def chances(game: Game, policy: PolicyTree, stored: ActionValues) -> np.ndarray:
    """`[seat, listed node]`: the chance that each seat's play allows the node's history."""
    first_reach = stored.place + np.diff(policy.first)[stored.nodes]
    return np.array([stored.values[first_reach + each].sum(axis=1, dtype=np.float64) for each in range(game.seats)])


def pack_values(game: Game, seat: int, policy: PolicyTree, stored: ActionValues, error: float) -> dict[str, np.ndarray]:
    """The compressed parts of action values that are good to about `error` at the opening."""
    hands, counts = len(game.hands(seat)), np.diff(policy.first)[stored.nodes]
    chance = chances(game, policy, stored)
    precision = np.rint(-np.log2(error / 2 / np.sqrt(chance.prod(axis=0)))).clip(_COARSEST, _FINEST)
    numbers = [[len(stored.nodes)], np.diff(stored.nodes, prepend=0), precision]
    for other in _others(game, seat):
        beliefs = stored.values[stored.place + counts + other, : len(game.hands(other))] / chance[other, :, None]
        numbers.append(np.rint(-np.log2(chance[other]) * _CHANCE_STEPS).clip(0))
        numbers.append(np.rint(np.sqrt(beliefs) * 2 ** (precision[:, None] + 1)))

    rows, node = _bid_rows(game, policy, stored.nodes, stored.place)
    others_come = np.delete(chance, seat, axis=0).prod(axis=0)[node, None]
    values, wins = (each[rows, :hands] / others_come for each in (stored.values, stored.wins))
    steps = 2 ** precision[node, None]
    parts = {"values": compress([*map(np.asarray, numbers), _differences(values * steps)])}
    # In a duel for one die, a value says what the chance of winning is.
    if (surprise := _differences((wins - (1 + values) / 2) * steps)).any():
        parts["wins"] = compress([surprise])
    return parts


def unpack_values(
    game: Game, seat: int, parts: Mapping[str, np.ndarray], value_rows: int, packed: PackedPolicy
) -> ActionValues:
    """The reverse of `pack_values`, for the policy that was packed with them."""
    policy, hands = packed.main_lines, len(game.hands(seat))
    width = padded(max(len(game.hands(each)) for each in range(game.seats)))
    most = 1 + value_rows * (width + 1)
    numbers = NumberReader(parts["values"], most)
    listed = int(numbers.read(1)[0])
    nodes, step = np.cumsum(numbers.read(listed)), 0.5 ** numbers.read(listed)
    counts = np.diff(policy.first)[nodes]
    place = run_starts(counts + game.seats)
    if (counts + game.seats).sum() != value_rows:
        raise ValueError("there are not as many rows of values as is stated")
    values, wins = np.zeros((2, value_rows, width), np.float32)

    own = packed.reach(nodes, policy.weights)
    values[place + counts + seat, :hands] = own * (own > LEAST_REACH)
    others_come: np.ndarray = np.ones(listed)
    for other in _others(game, seat):
        chance = 0.5 ** (numbers.read(listed) / _CHANCE_STEPS)
        beliefs = numbers.read(listed * len(game.hands(other))).reshape(listed, len(game.hands(other))) ** 2.0
        values[place + counts + other, : beliefs.shape[1]] = beliefs * (chance / beliefs.sum(axis=1))[:, None]
        others_come *= chance

    rows, node = _bid_rows(game, policy, nodes, place)
    others_come, unit = (each[node, None].astype(np.float32) for each in (others_come, step * others_come))
    values[rows, :hands] = _sums(numbers, len(rows), hands) * unit
    wins[rows, :hands] = (others_come + values[rows, :hands]) / 2
    if "wins" in parts:
        wins[rows, :hands] += _sums(NumberReader(parts["wins"], most), len(rows), hands) * unit
    return ActionValues(nodes, place, values, wins)


def _others(game: Game, seat: int) -> list[int]:
    return [other for other in range(game.seats) if other != seat]


def _bid_rows(game: Game, policy: PolicyTree, nodes: np.ndarray, place: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the bids at `nodes`, and which node each belongs to. An ending's value follows from the beliefs."""
    counts = np.diff(policy.first)[nodes]
    is_bid = policy.move[runs(policy.first[nodes], counts)] < bidding_of(game).bids
    return runs(place, counts)[is_bid], run_numbers(counts)[is_bid]


def _differences(rows: np.ndarray) -> np.ndarray:
    """Rounded, and then from each hand to the next, with 0, -1, 1, -2 ... written as 0, 1, 2, 3 ..."""
    change = np.diff(np.rint(rows).astype(np.int64), axis=1, prepend=0)
    return 2 * np.abs(change) - (change < 0)


def _sums(numbers: NumberReader, rows: int, hands: int) -> np.ndarray:
    """The reverse of `_differences`."""
    written = numbers.read(rows * hands).reshape(rows, hands)
    return np.cumsum((written >> 1) ^ -(written & 1), axis=1, dtype=np.float32)


def compress(parts: Iterable[np.ndarray]) -> np.ndarray:
    """Whole numbers from 0 up, for a `NumberReader`. Most are small, so each takes a byte and large ones come last."""
    numbers = np.concatenate([np.zeros(0, _LARGE_TYPE), *(part.ravel().astype(_LARGE_TYPE) for part in parts)])
    small, large = np.minimum(numbers, _LARGE).astype(np.uint8), numbers[numbers >= _LARGE]
    content = len(small).to_bytes(_COUNT_BYTES, "little") + small.tobytes() + large.tobytes()
    return np.frombuffer(lzma.compress(content, filters=_FILTERS), np.uint8)


class NumberReader:
    """Reads what `compress` wrote, in order. Raises `ValueError` if that is damaged or has over `most` numbers."""

    def __init__(self, compressed: np.ndarray, most: int) -> None:
        decompressor = lzma.LZMADecompressor()
        try:
            content = decompressor.decompress(compressed.tobytes(), _COUNT_BYTES + most * (1 + _LARGE_TYPE.itemsize))
        except lzma.LZMAError as error:
            raise ValueError("the compressed numbers are damaged") from error
        if not decompressor.eof:
            raise ValueError("the compressed numbers are cut short, or too many")
        count = int.from_bytes(content[:_COUNT_BYTES], "little")
        self._small = np.frombuffer(content, np.uint8, count, _COUNT_BYTES)
        self._large = np.frombuffer(content, _LARGE_TYPE, offset=_COUNT_BYTES + count)

    def read(self, count: int) -> np.ndarray:
        """The next `count` numbers."""
        if count > len(self._small):
            raise ValueError("too few numbers are stored")
        numbers, self._small = self._small[:count].astype(np.int32), self._small[count:]
        places = np.flatnonzero(numbers == _LARGE)
        numbers[places], self._large = self._large[: len(places)], self._large[len(places) :]
        return numbers
