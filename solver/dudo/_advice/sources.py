"""Solved rounds and spots, kept in the user's cache and in memory. Numba is imported only on a miss."""

import hashlib
import os
import threading
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from cachetools import LRUCache, cached

from dudo._advice.effort import ROUND_TARGET, round_work
from dudo._advice.opponents import PEOPLE, Opponents
from dudo._game.game import Game, bidding_of, round_key
from dudo._game.notation import parse_history, parse_move
from dudo._policy.solution import Solution
from dudo._policy.spot import Spot
from dudo._policy.strategy import Strategy, trees_of
from dudo._storage import cache
from dudo._storage.archive import read_archive, refusing_damage, write_archive
from dudo._storage.loading import load_solution
from dudo._storage.tablebase import covers, tablebase

Progress = bool | Callable[[Any], object] | None

# A larger duel stays rough anyway. A little weight on people then costs less than that error, and wins much more.
_MOST_BIDS_SOLVED_TIGHTLY, _CHANCE_OF_A_PERSON = 36, 0.08
_MOVES_A_ROUND = 50  # a duel is solved once and kept, so a player may give it this many moves' time
_SPOT_KIND = "advised spot"
_SPOT_ARRAYS = ("probabilities", "values", "wins", "own_reach")
_SPOT_FIELDS = ("seat", "chance", "source", "reason", "kept", "noise", "exploitability")
_MEMORY_BYTES = 300_000_000  # for solved spots. With less, a long arena solves some of them again.


def solved_round(game: Game, work: float, progress: Progress = None) -> Solution:
    """The whole round: from the tablebase, or else solved with this much work and kept."""
    if covers(game):
        return tablebase(game)

    def solve() -> Solution:
        from dudo._exploit.restricted import respond_at_chance
        from dudo._solve.progress import progress_callback
        from dudo._solve.solve import solve_round

        if game.seats == 2 and bidding_of(game).bids > _MOST_BIDS_SOLVED_TIGHTLY:
            models = [Opponents(game, PEOPLE).of_round(seat) for seat in range(2)]
            with progress_callback(progress, "solving") as report:
                return respond_at_chance(game, models, _CHANCE_OF_A_PERSON, work, report)
        solution = solve_round(game, work=work, target=ROUND_TARGET, progress=progress or False)
        if solution.stopped == "interrupted":
            raise KeyboardInterrupt  # kept, it would stand for ever in place of the finished solve
        return solution

    return kept_round(game, work, solve)


def round_for_player(game: Game, seconds: float | None, progress: Progress) -> Solution | None:
    """The duel for a player who has so many `seconds` for a move. None where an `Advisor` finds the same by itself."""
    if game.seats > 2 or not seconds or covers(game):
        return None
    return solved_round(game, min(round_work(game), _MOVES_A_ROUND * seconds), progress)


def is_kept(game: Game, key: object) -> bool:
    return os.path.exists(_round_path(game, key))


def kept_round(game: Game, key: object, solve: Callable[[], Solution]) -> Solution:
    """A solution that is kept on disk, for all rules whose round is the same."""
    path = _round_path(game, key)
    return cache.fetch(path, lambda path: _open_round(path, cache.stamp_of(path), game), solve, Solution.save)


def solution_key(solution: Solution) -> str:
    """What tells a solution from others. The strategy is looked at only if it is a user's own, which no solve made."""
    figures = [solution.values, solution.gains, solution.iterations, solution.best_iteration]
    if not solution.iterations:
        arrays = (array.tobytes() for policy in trees_of(solution.strategy) for array in policy)
        figures.append(hashlib.sha256(b"".join(arrays)).hexdigest())
    return repr((round_key(solution.game), figures))


def _round_path(game: Game, key: object) -> Path:
    return cache.entry_path(cache.ROUNDS, _label(game), [round_key(game), key])


@lru_cache(maxsize=32)
def _open_round(path: Path, stamp: str, game: Game) -> Solution:
    solution = load_solution(path)
    return replace(solution, game=game, strategy=Strategy(game, trees_of(solution.strategy)))


def cached_spot(game: Game, key: object, solve: Callable[[], Spot]) -> Spot:
    """A spot that is kept on disk, so that asking again, with any hand, is instant."""
    return cache.fetch(cache.entry_path(cache.SPOTS, _label(game), key), _read_spot, solve, _write_spot)


def _write_spot(spot: Spot, path: Path) -> None:
    meta = {name: getattr(spot, name) for name in (*_SPOT_FIELDS, "moves", "estimated")} | {"called": dict(spot.called)}
    arrays = {name: getattr(spot, name) for name in _SPOT_ARRAYS}
    write_archive(path, _SPOT_KIND, meta, arrays | {f"beliefs{seat}": row for seat, row in enumerate(spot.beliefs)})


def _read_spot(path: Path) -> Spot:
    _, meta, arrays = read_archive(path, _SPOT_KIND)
    with refusing_damage(path):
        fields: dict[str, Any] = {name: meta[name] for name in _SPOT_FIELDS}
        fields |= {name: arrays.pop(name) for name in _SPOT_ARRAYS}
        moves, estimated = parse_history(meta["moves"]), parse_history(meta["estimated"])
        called = {parse_move(bid): chance for bid, chance in meta["called"].items()}
        return Spot(moves=moves, estimated=estimated, called=called, beliefs=tuple(arrays.values()), **fields)


def _label(game: Game) -> str:
    return "v".join(map(str, game.dice))


def _size(value: Any) -> int:
    """Roughly the bytes that keeping a value costs."""
    if isinstance(value, np.ndarray):
        return 200 + value.nbytes
    parts = vars(value).values() if isinstance(value, Spot) else value if isinstance(value, tuple | list) else ()
    return 50 + sum(map(_size, parts))


_MEMORY: LRUCache[Hashable, Any] = LRUCache(_MEMORY_BYTES, lambda value: min(_size(value), _MEMORY_BYTES))


@cached(_MEMORY, key=lambda key, make: key, condition=threading.Condition())
def remembered(key: Hashable, make: Callable[[], Any]) -> Any:
    """What `make()` gives, kept in memory for all advisors. A second thread waits for the first one's `make`."""
    return make()
