"""Beliefs and move values on a compact file's main lines, rounded more coarsely where play comes less often."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from dudo._game.game import Game, bidding_of
from dudo._policy.action_values import ActionValues
from dudo._policy.runs import run_numbers, run_starts, runs
from dudo._policy.tree import PolicyTree, padded
from dudo._storage.numbers import NumberReader, compress
from dudo._storage.rounded_policy import LEAST_REACH, PackedPolicy

_COARSEST, _FINEST = 7, 20  # a value is a multiple of 2 ** -precision
_CHANCE_STEPS = 1024  # to each halving of the chance that a seat's play comes to a node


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
