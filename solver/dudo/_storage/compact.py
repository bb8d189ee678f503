"""The compact solution file: an archive of rounded policies, which are unpacked only as far as they are used."""

from __future__ import annotations

import math
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, game_from_dict
from dudo._policy.action_values import ActionValues
from dudo._policy.check import check_policy_tree
from dudo._policy.solution import Solution
from dudo._policy.strategy import trees_of
from dudo._policy.tree import padded
from dudo._storage.archive import Content, refusing_damage, write_archive
from dudo._storage.lazy import Lazy, LazyStrategy
from dudo._storage.rounded_policy import Layout, PackedPolicy
from dudo._storage.rounded_values import unpack_values
from dudo._storage.solution import pack_summary, unpack_summary

COMPACT = "compact solution"  # the kind of archive
PACKING = 1  # the version of what is in it
_BYTES_PER_INDEX = 80  # for each node and each edge, with the arrays that their indices are worked out from


class PackedSeat(NamedTuple):
    parts: dict[str, np.ndarray]  # compressed, from `pack_policy` and `pack_values`
    layout: Layout
    value_rows: int


def write_compact(path: str | os.PathLike[str], solution: Solution, seats: Sequence[PackedSeat]) -> None:
    """Store packed seats, with the game and the figures of `solution`."""
    meta, arrays = pack_summary(solution)
    for seat, packed in enumerate(seats):
        arrays |= {f"seat{seat}_{name}": part for name, part in packed.parts.items()}
    stated = [{"parts": list(parts), "layout": layout._asdict(), "value_rows": rows} for parts, layout, rows in seats]
    write_archive(path, COMPACT, meta | {"packing": PACKING, "seats": stated}, arrays)


def unpack_compact(
    content: Content, name: str | os.PathLike[str], check: bool, memory: float = math.inf, game: Game | None = None
) -> Solution:
    """The solution in a compact archive's content, unless it would take over `memory` bytes.

    With `check` it is unpacked at once, and each policy must be a legal strategy. `game` takes the place of the stored
    one, and must be the same round.
    """
    _, meta, arrays = content
    with refusing_damage(name):
        if meta["packing"] > PACKING:
            raise DudoError(f"{name} was packed by a newer dudo: upgrade dudo-solver")
        game = game or game_from_dict(meta["game"])
        seats = [
            PackedSeat(
                {part: arrays[f"seat{seat}_{part}"] for part in stated["parts"]},
                Layout(**stated["layout"]),
                stated["value_rows"],
            )
            for seat, stated in zip(range(game.seats), meta["seats"], strict=True)
        ]
        if (needed := sum(_unpacked_bytes(game, seat, each) for seat, each in enumerate(seats))) > memory:
            raise DudoError(
                f"{name} would unpack to {needed / 1e6:,.0f} MB, but the memory limit is {memory / 1e6:,.0f} MB"
            )
        packed = Lazy(name, partial(_policy, game, seats), range(game.seats))
        values = Lazy(name, partial(_action_values, game, seats, packed), range(game.seats))
        solution = replace(unpack_summary(meta, arrays, LazyStrategy(game, name, packed)), _action_values=values)
        if check:
            for seat, (policy, _) in enumerate(zip(trees_of(solution.strategy), values, strict=True)):
                check_policy_tree(game, seat, policy)
    return solution


def _unpacked_bytes(game: Game, seat: int, packed: PackedSeat) -> int:
    """By what the file states. Unpacking refuses parts that turn out larger."""
    _, nodes, edges, rows = packed.layout
    if min(nodes, edges, rows, packed.value_rows) < 0:
        raise ValueError("a size is negative")
    widths = [padded(len(game.hands(each))) for each in range(game.seats)]
    return (nodes + edges) * _BYTES_PER_INDEX + 4 * (rows * widths[seat] + 2 * packed.value_rows * max(widths))


def _policy(game: Game, seats: list[PackedSeat], seat: int) -> PackedPolicy:
    return PackedPolicy(game, seat, seats[seat].parts, seats[seat].layout)


def _action_values(game: Game, seats: list[PackedSeat], packed: Sequence[PackedPolicy], seat: int) -> ActionValues:
    return unpack_values(game, seat, seats[seat].parts, seats[seat].value_rows, packed[seat])
