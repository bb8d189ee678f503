"""The parts of a compact file, each unpacked when it is first used."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from dudo._game.game import Game
from dudo._policy.strategy import Strategy
from dudo._policy.tree import PolicyTree
from dudo._storage.archive import refusing_damage
from dudo._storage.rounded_policy import PackedPolicy

Part = TypeVar("Part")


class Lazy(Sequence[Part]):
    """One part for each seat, from the file `name`."""

    def __init__(self, name: str | os.PathLike[str], unpackers: Sequence[Callable[[], Part]]) -> None:
        self._name, self._unpackers = name, unpackers
        self._unpacked: dict[int, Part] = {}

    def __len__(self) -> int:
        return len(self._unpackers)

    def __getitem__(self, seat: Any) -> Any:
        unpack = self._unpackers[seat]
        if seat not in self._unpacked:
            with refusing_damage(self._name):
                self._unpacked[seat] = unpack()
        return self._unpacked[seat]


class LazyStrategy(Strategy):
    """`_main_lines[seat]` is a policy with weights only where move values are stored. It unpacks far sooner."""

    def __init__(self, game: Game, name: str | os.PathLike[str], packed: Sequence[PackedPolicy]) -> None:
        super().__init__(game, ())
        seats = range(game.seats)
        self._policies = Lazy(name, [partial(_whole, packed, seat) for seat in seats])  # type: ignore[assignment]
        self._main_lines = Lazy(name, [partial(_main_lines, packed, seat) for seat in seats])


def _whole(packed: Sequence[PackedPolicy], seat: int) -> PolicyTree:
    return packed[seat].whole()


def _main_lines(packed: Sequence[PackedPolicy], seat: int) -> PolicyTree:
    return packed[seat].main_lines
