"""Find what a path means: which file of a folder, in which format, and for a CSV file which game."""

from __future__ import annotations

import os
import zipfile
from contextlib import suppress
from pathlib import Path

from dudo._errors import DudoError
from dudo._game.game import Game, game_from_dict
from dudo._storage.archive import read_archive
from dudo._storage.strategy_files import is_json, partial_file_error, read_strategy_document

SOLUTION_FILE, MATCH_FILE = "solution.npz", "match.npz"
STRATEGY_FILES = ("strategy.csv", "strategy.json", "strategy-top.csv", "strategy-top.json")
_SPREADSHEET_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".ods")  # The CSV reader says what a workbook is.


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
