"""The parts of a compact file, each unpacked when it is first used."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, TypeVar

from dudo._game.game import Game
from dudo._policy.strategy import Strategy
from dudo._storage.archive import refusing_damage
from dudo._storage.rounded_policy import PackedPolicy

Part = TypeVar("Part")


class Lazy(Sequence[Part]):
    """`unpack(each)` for each seat's entry in `packed`. Errors name the file `name`."""

    def __init__(self, name: str | os.PathLike[str], unpack: Callable[[Any], Part], packed: Sequence[Any]) -> None:
        self._name, self._unpack, self._packed = name, unpack, packed
        self._unpacked: dict[int, Part] = {}

    def __len__(self) -> int:
        return len(self._packed)

    def __getitem__(self, seat: Any) -> Any:
        if seat not in self._unpacked:
            packed = self._packed[seat]  # Past the last seat this raises IndexError, which is no damage.
            with refusing_damage(self._name):
                self._unpacked[seat] = self._unpack(packed)
        return self._unpacked[seat]


class LazyStrategy(Strategy):
    """Its main lines, which have weights only where move values are stored, unpack far sooner than the rest."""

    def __init__(self, game: Game, name: str | os.PathLike[str], packed: Sequence[PackedPolicy]) -> None:
        super().__init__(game, ())
        self._policies = Lazy(name, PackedPolicy.whole, packed)  # type: ignore[assignment]
        self._main_lines = Lazy(name, attrgetter("main_lines"), packed)
