"""Find what a path means (which file of a folder, in which format, and of which game), and read it."""

import math
import os
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from dudo._errors import DudoError
from dudo._game.game import Game, game_from_dict
from dudo._policy.solution import Solution
from dudo._policy.strategy import Strategy
from dudo._storage.archive import read_archive
from dudo._storage.cache import checking_once
from dudo._storage.solution import solution_from
from dudo._storage.strategy_files import (
    is_json,
    partial_file_error,
    read_csv_strategy,
    read_json_strategy,
    read_strategy_document,
)

SOLUTION_FILE, MATCH_FILE = "solution.npz", "match.npz"
STRATEGY_FILES = ("strategy.csv", "strategy.json", "strategy-top.csv", "strategy-top.json")
_SPREADSHEET_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".ods")  # The CSV reader says what a workbook is.


@dataclass(frozen=True)
class LoadedStrategy:
    """A strategy from JSON or CSV. Anyone may have edited the file, so it has no figures until it is evaluated."""

    game: Game
    strategy: Strategy


def load_round(path: str | os.PathLike[str], csv_game: Game, memory: float) -> Solution | LoadedStrategy:
    """The solution or strategy of one round, from a file in any format or from a solve's folder."""
    file = saved_file(path)
    return load_solution(file, memory) if is_archive(file) else load_strategy(file, csv_game)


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


def saved_file(path: str | os.PathLike[str]) -> Path:
    """The file that a path means: itself, or the best that `solve` or `match` left in that folder."""
    if not isinstance(path, str | os.PathLike):
        raise DudoError(f"expected the path of a saved file or an output folder, not a {type(path).__name__}")
    path = Path(os.path.expanduser(path))
    if os.path.isdir(path):
        found = [path / name for name in (SOLUTION_FILE, MATCH_FILE, *STRATEGY_FILES) if (path / name).exists()]
        if not found:
            raise DudoError(f"{path} holds no {SOLUTION_FILE} or {MATCH_FILE}: `dudo solve --out {path}` writes one")
        if path / MATCH_FILE in found[1:]:
            raise DudoError(f"{path} holds both a round and a match: name {found[0]} or {found[1]}")
        path = found[0]
    if path.name.lower().startswith("strategy-top") and is_csv(path) and path.exists():
        raise partial_file_error(path)  # Only the JSON says so itself.
    return path


def is_archive(path: Path) -> bool:
    return not is_json(path) and not is_csv(path)


def is_csv(path: Path) -> bool:
    """By the file's name or, where that does not tell, by its not being an archive."""
    if (suffix := path.suffix.lower()) in (*_SPREADSHEET_SUFFIXES, ".json", ".npz"):
        return suffix in _SPREADSHEET_SUFFIXES
    return os.path.exists(path) and not (path.is_file() and zipfile.is_zipfile(path))


def game_beside(csv: Path, only_its_own: bool = False) -> Game | None:
    """The game that a JSON file or an archive of the same name states, or else that of the solve in the folder."""
    names = [f"{csv.stem}.npz", f"{csv.stem}.json", *([] if only_its_own else [SOLUTION_FILE, "strategy.json"])]
    for other in (csv.with_name(name) for name in names):
        with suppress(DudoError, KeyError):  # It is missing, damaged or something else.
            about = read_strategy_document(other) if is_json(other) else read_archive(other, lazy=True, check=False)[1]
            return game_from_dict(about["game"])
    return None
