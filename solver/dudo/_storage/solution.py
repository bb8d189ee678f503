"""Solution files. An ordinary one holds the policies as they are. A compact one is unpacked as far as it is used."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, game_from_dict
from dudo._policy.check import check_policy_tree
from dudo._policy.solution import ExactPlay, Solution, action_values_of, exact_play_of, givens_of, payoffs_of
from dudo._policy.spot import ActionValues
from dudo._policy.strategy import Strategy, trees_of
from dudo._policy.subgame_strategy import Givens, strategy_of
from dudo._policy.table import Curve
from dudo._policy.tree import PolicyTree, pack_each, padded, unpack_each
from dudo._storage.archive import Content, pack_archive, refusing_damage, unpack_archive, write_archive
from dudo._storage.compact import Layout, PackedPolicy, PackedSeat, unpack_values

SOLUTION, COMPACT = "solution", "compact solution"  # the kinds of archive
PACKING = 1  # the version of what is in a compact one
_BYTES_PER_INDEX = 80  # for each node and each edge, with the arrays that their indices are worked out from
_FIGURES = ("exploitability", "converged", "stopped", "iterations", "seconds", "settings")

Part = TypeVar("Part")


def write_solution(solution: Solution, path: str | os.PathLike[str]) -> None:
    write_archive(path, SOLUTION, *_content(solution))


def write_compact(path: str | os.PathLike[str], solution: Solution, seats: Sequence[PackedSeat]) -> None:
    """Store packed seats, with the game and the figures of `solution`."""
    meta, arrays = _pack_summary(solution)
    for seat, packed in enumerate(seats):
        arrays |= {f"seat{seat}_{name}": part for name, part in packed.parts.items()}
    stated = [{"parts": list(parts), "layout": layout._asdict(), "value_rows": rows} for parts, layout, rows in seats]
    write_archive(path, COMPACT, meta | {"packing": PACKING, "seats": stated}, arrays)


def pack_solution(solution: Solution) -> np.ndarray:
    """The bytes of the file that `Solution.save` would write."""
    return pack_archive(SOLUTION, *_content(solution))


def unpack_solution(packed: np.ndarray, name: str | os.PathLike[str], check: bool = False) -> Solution:
    """The reverse of `pack_solution`. Ask for the `check` unless the bytes have passed it or never left this run."""
    return solution_from(unpack_archive(packed, name, SOLUTION), name, check)


def solution_from(
    content: Content, name: str | os.PathLike[str], check: bool, memory: float = math.inf, game: Game | None = None
) -> Solution:
    """The solution in an archive's content. A compact one must unpack within `memory` bytes.

    With `check` it is unpacked at once, and each policy must be a legal strategy. `game` takes the place of the stored
    one, and must be the same round.
    """
    kind, meta, arrays = content
    if kind not in (SOLUTION, COMPACT):
        raise DudoError(f"{name} holds a {kind}, not a {SOLUTION}")
    with refusing_damage(name):
        if kind == COMPACT and meta["packing"] > PACKING:
            raise DudoError(f"{name} was packed by a newer dudo: upgrade dudo-solver")
        game = game or game_from_dict(meta["game"])
        solution = _compact(game, content, name, memory) if kind == COMPACT else _ordinary(game, meta, arrays)
        if check:
            list(action_values_of(solution))  # Unpacking them checks them.
            for seat, policy in enumerate(trees_of(solution.strategy)):
                check_policy_tree(game, seat, policy)
    return solution


class LazyStrategy(Strategy):
    """A compact file's. Its main lines, which have weights only where move values are stored, unpack far sooner."""

    def __init__(self, game: Game, name: str | os.PathLike[str], packed: Sequence[PackedPolicy]) -> None:
        super().__init__(game, ())
        self._policies = _LazyMap(name, PackedPolicy.whole, packed)  # type: ignore[assignment]
        self._main_lines = _LazyMap(name, attrgetter("main_lines"), packed)


class _LazyMap(Sequence[Part]):
    """`map(unpack, *by_seat)`, with each seat's part unpacked when it is first used. Errors name the file `name`."""

    def __init__(self, name: str | os.PathLike[str], unpack: Callable[..., Part], *by_seat: Sequence[Any]) -> None:
        self._name, self._unpack, self._by_seat = name, unpack, by_seat
        self._unpacked: dict[int, Part] = {}

    def __len__(self) -> int:
        return len(self._by_seat[0])

    def __getitem__(self, seat: Any) -> Any:
        if seat not in self._unpacked:
            arguments = [each[seat] for each in self._by_seat]  # An IndexError past the last seat is no damage.
            with refusing_damage(self._name):
                self._unpacked[seat] = self._unpack(*arguments)
        return self._unpacked[seat]


def _content(solution: Solution) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The description and the arrays of an ordinary solution file."""
    meta, arrays = _pack_summary(solution)
    arrays |= pack_each("plan", trees_of(solution.strategy)) | pack_each("notes", action_values_of(solution))
    if (exact := exact_play_of(solution)) is not None:
        meta["exact"] = exact.pack()
    if (givens := givens_of(solution)) is not None:
        meta["givens"], given = givens.pack()
        arrays |= given
    return meta, arrays


def _ordinary(game: Game, meta: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Solution:
    """The reverse of `_content`."""
    policies = unpack_each("plan", PolicyTree, game.seats, arrays)
    givens = Givens.unpack(game, meta["givens"], arrays) if "givens" in meta else None
    return replace(
        _unpack_summary(meta, arrays, strategy_of(game, policies, givens)),
        _action_values=unpack_each("notes", ActionValues, game.seats, arrays),
        _givens=givens,
        _exact=ExactPlay.unpack(meta["exact"], policies) if "exact" in meta else None,
    )


def _compact(game: Game, content: Content, name: str | os.PathLike[str], memory: float) -> Solution:
    """The reverse of `write_compact`."""
    _, meta, arrays = content
    seats, stated = range(game.seats), meta["seats"]
    parts = [{part: arrays[f"seat{seat}_{part}"] for part in stated[seat]["parts"]} for seat in seats]
    layouts, value_rows = [Layout(**each["layout"]) for each in stated], [each["value_rows"] for each in stated]
    needed = sum(_unpacked_bytes(game, *each) for each in zip(seats, layouts, value_rows, strict=True))
    if needed > memory:
        raise DudoError(
            f"{name} would unpack to {needed / 1e6:,.0f} MB, but the memory limit is {memory / 1e6:,.0f} MB"
        )
    packed = _LazyMap(name, partial(PackedPolicy, game), seats, parts, layouts)
    values = _LazyMap(name, partial(unpack_values, game), seats, parts, value_rows, packed)
    return replace(_unpack_summary(meta, arrays, LazyStrategy(game, name, packed)), _action_values=values)


def _unpacked_bytes(game: Game, seat: int, layout: Layout, value_rows: int) -> int:
    """By what the file states. Unpacking refuses parts that turn out larger."""
    _, nodes, edges, rows = layout
    if min(nodes, edges, rows, value_rows) < 0:
        raise ValueError("a size is negative")
    widths = [padded(len(game.hands(each))) for each in range(game.seats)]
    return (nodes + edges) * _BYTES_PER_INDEX + 4 * (rows * widths[seat] + 2 * value_rows * max(widths))


def _pack_summary(solution: Solution) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """What ordinary and compact files store alike: the game, the figures and the curves."""
    meta = {name: getattr(solution, name) for name in ("values", "gains", "best_iteration", "version", *_FIGURES)}
    arrays = {f"curve_{name}": array for name, array in vars(solution.curve).items()}
    if solution.last_iterate is not None:
        arrays |= {f"last_{name}": array for name, array in vars(solution.last_iterate).items()}
    if (payoffs := payoffs_of(solution)) is not None:
        arrays["payoffs"] = payoffs
    return {"game": solution.game.to_dict(), **meta}, arrays


def _unpack_summary(meta: Mapping[str, Any], arrays: Mapping[str, np.ndarray], strategy: Strategy) -> Solution:
    """The reverse of `_pack_summary`."""
    curve = _unpack_curve("curve", arrays)
    return Solution(
        game=strategy.game,
        strategy=strategy,
        values=tuple(meta["values"]),
        gains=tuple(meta["gains"]),
        curve=curve,
        last_iterate=_unpack_curve("last", arrays) if "last_iterations" in arrays else None,
        # Version 0.1.0 stored neither of these.
        best_iteration=int(
            meta["best_iteration"] if "best_iteration" in meta else curve.iterations[curve.exploitability.argmin()]
        ),
        version=meta.get("version", "0.1.0"),
        _payoffs=arrays.get("payoffs"),
        **{name: meta[name] for name in _FIGURES},
    )


def _unpack_curve(prefix: str, arrays: Mapping[str, np.ndarray]) -> Curve:
    return Curve(*(arrays[f"{prefix}_{name}"] for name in Curve.__dataclass_fields__))
