"""The one way in for every saved result: a solution, a match, or a strategy in JSON or CSV."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game
from dudo._game.notation import quote
from dudo._match.match import MATCH, Match, unpack_match
from dudo._policy.solution import Solution
from dudo._policy.strategy import Strategy, trees_of
from dudo._policy.table import Curve
from dudo._solve.limits import check_memory
from dudo._storage.archive import read_archive, refusing_damage
from dudo._storage.cache import checking_once
from dudo._storage.loading import LoadedStrategy, is_archive, load_strategy, saved_file
from dudo._storage.solution import COMPACT, SOLUTION, solution_from

_MAP_FROM_BYTES = 1 << 28  # A larger file may not fit in memory. A smaller is read, so it is safe to overwrite.


def load(path: str | os.PathLike[str], game: Game | None = None) -> Any:
    """Read a folder from `dudo solve` or `dudo match`, a saved solution or match, or a strategy in JSON or CSV.

    A file that is damaged, foreign or from a newer version raises `DudoError`. Loading never runs code from the file.

    Args:
        game: The game of a CSV file, which does not state it. Without this, it is that of the files beside the CSV.
            A file that states another game is refused.

    Returns:
        A `Solution` or a `Match`. JSON and CSV hold no proof, so they give an object with only a `game` and a
        `strategy`, which `evaluate` measures.
    """
    if game is not None and not isinstance(game, Game):
        raise DudoError(f"game must be a dudo.Game, such as Game(dice=(2, 1)), not {quote(game)}")
    file = saved_file(path)
    if is_archive(file):
        loaded: Any = _load(file, lazy=os.path.isfile(file) and file.stat().st_size >= _MAP_FROM_BYTES, check=True)
    else:
        loaded = load_strategy(file, game)
    if game not in (None, loaded.game):
        raise DudoError(f"{file} was made for {loaded.game!r}, not for {game!r}")
    return loaded


def load_lazily(path: str | os.PathLike[str], csv_game: Game | None = None) -> Solution | Match | LoadedStrategy:
    """Like `load`, for look-ups: arrays are read as they are used, and a large file is checked only once."""
    path = saved_file(path)
    if not is_archive(path):
        return load_strategy(path, csv_game)
    with checking_once(path) as check:
        return _load(path, lazy=True, check=check)


def as_solved(source: object, csv_game: Game | None = None) -> Solution | Match:
    """What advice can follow, from a path or from anything that `load` returns. A bare strategy is measured."""
    if isinstance(source, str | os.PathLike):
        source = load_lazily(source, csv_game)
    if isinstance(source, LoadedStrategy):
        return _measured(source.strategy)
    if not isinstance(source, Solution | Match):
        raise DudoError(f"a solution is a dudo.Solution, a dudo.Match or the path of one, not {quote(source)}")
    return source


def _load(path: Path, lazy: bool, check: bool) -> Solution | Match:
    kind, meta, arrays = content = read_archive(path, lazy=lazy, check=check)
    if kind in (SOLUTION, COMPACT):
        return solution_from(content, path, check, check_memory(None) if kind == COMPACT else np.inf)
    if kind == MATCH:
        with refusing_damage(path):
            return unpack_match(meta, arrays, str(path), check)
    raise DudoError(f"{path} holds a {kind}, not a solution or a match")


def _measured(strategy: Strategy) -> Solution:
    """A solution of no iterations, whose figures and move values come from exact best responses."""
    from dudo._solve.result import with_policies  # It needs Numba, which reading an archive does not.

    unmeasured = Solution(
        strategy.game, strategy, values=(), gains=(), exploitability=np.inf, converged=False, stopped="iterations",
        iterations=0, seconds=0.0, settings={}, curve=Curve(*np.empty((3, 0))),
    )  # fmt: skip
    return with_policies(unmeasured, trees_of(strategy))
