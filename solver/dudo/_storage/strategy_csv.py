"""Read a strategy from CSV. docs/files.md describes the form."""

from __future__ import annotations

from pathlib import Path

from dudo._errors import DudoError
from dudo._game.game import Game
from dudo._policy.strategy import Strategy
from dudo._storage.spreadsheet import read_columns
from dudo._storage.strategy_rows import StrategyRows

COLUMNS = ("seat", "history", "hand", "move", "probability")


def read_strategy(path: str | Path, game: Game) -> Strategy:
    """The strategy in a CSV file. Every row is checked, and so is that no decision is missing."""
    rows = StrategyRows(path, game, "line")
    for line, cells in read_columns(path, COLUMNS):
        try:
            rows.add(line, *cells)
        except DudoError as error:
            raise rows.error_at(line, error) from None
    return rows.strategy()
