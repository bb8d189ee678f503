"""Read a stored solution or strategy, and refuse one that is damaged."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game
from dudo._policy.check import check_policy_tree
from dudo._policy.solution import Solution
from dudo._policy.strategy import Strategy, trees_of
from dudo._storage.archive import Content, pack_archive, read_archive, refusing_damage, unpack_archive
from dudo._storage.cache import checking_once
from dudo._storage.compact import COMPACT, unpack_compact
from dudo._storage.finding import game_beside
from dudo._storage.solution import SOLUTION, solution_content, solution_in
from dudo._storage.strategy_files import is_json, read_csv_strategy, read_json_strategy


@dataclass(frozen=True)
class LoadedStrategy:
    """A strategy from JSON or CSV. Anyone may have edited the file, so it has no figures until it is evaluated."""

    game: Game
    strategy: Strategy


def load_strategy(path: Path, csv_game: Game | None) -> LoadedStrategy:
    """The strategy in a JSON or CSV file. Without `csv_game`, a CSV file's game is that of the files beside it."""
    if is_json(path):
        strategy = read_json_strategy(path)
    elif not os.path.exists(path):
        raise DudoError(f"cannot read {path}: no such file or directory")
    elif game := csv_game or game_beside(path):
        strategy = read_csv_strategy(path, game)
    elif path.suffix.lower() == ".csv":
        raise DudoError(
            f"{path} does not say which game it is for, and no file beside it does: name it with --dice, --rules and "
            "--faces, or in Python with game=dudo.Game(...)"
        )
    else:
        raise DudoError(f"{path} is not a file that dudo saved: if it is a strategy in CSV, name its game")
    return LoadedStrategy(strategy.game, strategy)


def load_solution(path: Path, memory: float = math.inf) -> Solution:
    """The solution in a file, checked, with its large arrays mapped. A compact one must unpack within `memory`."""
    with checking_once(path) as check:
        return solution_from(read_archive(path, lazy=True, check=check), path, check, memory)


def pack_solution(solution: Solution) -> np.ndarray:
    """The bytes of the file that `Solution.save` would write."""
    return pack_archive(SOLUTION, *solution_content(solution))


def unpack_solution(packed: np.ndarray, name: str | os.PathLike[str], check: bool = False) -> Solution:
    """The reverse of `pack_solution`. Ask for the `check` unless the bytes have passed it or never left this run."""
    return solution_from(unpack_archive(packed, name, SOLUTION), name, check)


def solution_from(content: Content, name: str | os.PathLike[str], check: bool, memory: float = math.inf) -> Solution:
    """The solution in an archive's content. With `check`, each seat's policy must be a legal strategy."""
    kind, meta, arrays = content
    if kind == COMPACT:
        return unpack_compact(content, name, check, memory)
    if kind != SOLUTION:
        raise DudoError(f"{name} holds a {kind}, not a {SOLUTION}")
    with refusing_damage(name):
        solution = solution_in(meta, arrays)
        for seat, policy in enumerate(trees_of(solution.strategy) if check else ()):
            check_policy_tree(solution.game, seat, policy)
    return solution
