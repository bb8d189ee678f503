"""Read a strategy, or the locks for a solve, from CSV or JSON."""

from __future__ import annotations

import json
from collections import Counter
from pathlib import Path
from typing import Any

from dudo._errors import DudoError
from dudo._game.game import Game, game_from_dict
from dudo._game.notation import quote
from dudo._game.text_file import read_text
from dudo._policy.strategy import Strategy
from dudo._policy.table import hand_text
from dudo._storage.spreadsheet import read_columns
from dudo._storage.strategy_rows import ANYWHERE, StrategyRows

COLUMNS = ("seat", "history", "hand", "move", "probability")
FORMAT, VERSION = "dudo-strategy", 1
_MOST_JSON_BYTES = 100_000_000  # Parsing takes about ten times the file's size in memory.


def is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def partial_file_error(path: Path) -> DudoError:
    return DudoError(
        f"{path} is partial: it lists only the most visited decisions, so it is not a strategy. "
        f"The whole one is {path.with_name('solution.npz')}"
    )


def read_csv_strategy(path: str | Path, game: Game) -> Strategy:
    rows = StrategyRows(path, game, "line")
    for line, cells in read_columns(path, COLUMNS):
        try:
            rows.add(line, *cells)
        except DudoError as error:
            raise rows.error_at(line, error) from None
    return rows.strategy()


def read_json_strategy(path: Path) -> Strategy:
    content = read_strategy_document(path)
    if content.get("whole") is False:
        raise partial_file_error(path)
    return _json_rows(path, content).strategy()


def read_strategy_document(path: Path) -> dict[str, Any]:
    """The file's JSON object, once it is known to be a strategy in a version that can be read."""
    text = read_text(path, "JSON file", _MOST_JSON_BYTES)
    content = _parse(path, text) if FORMAT in text else None  # Looking is quicker than parsing.
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise DudoError(f'{path} is not a strategy that dudo saved: it lacks "format": "{FORMAT}"')
    if (version := content.get("version")) != VERSION:
        mend = "upgrade dudo-solver" if isinstance(version, int) else "it must be a whole number"
        raise DudoError(f"{path} has the version {quote(version)}, but this dudo reads {VERSION}: {mend}")
    return content


def read_locks(path: Path, game: Game) -> Any:
    """The `locks` for a solve: some of a strategy's rows in either format, or JSON that is shaped like `locks`.

    In CSV the hand * is every hand, and the seat and a probability of 1 may be left out.
    """
    if is_json(path):
        content = _parse(path, read_text(path, "JSON file", _MOST_JSON_BYTES))
        is_strategy = isinstance(content, dict) and "format" in content
        return _json_rows(path, read_strategy_document(path), game).locks() if is_strategy else content
    rows = StrategyRows(path, game, "line")
    for line, (seat, history, hand, move, chance) in read_columns(path, COLUMNS, optional=("seat", "probability")):
        try:
            mover = 0 if history == ANYWHERE else game.to_move(history)
            for each in map(hand_text, game.hands(mover)) if hand == ANYWHERE != history else [hand]:
                rows.add(line, seat or str(mover), history, each, move, chance or "1")
        except DudoError as error:
            where = f"after {quote(history)}" if history else "at the opening"
            raise rows.error_at(line, f"the lock {where} for the hand {quote(hand)} cannot be used: {error}") from None
    return rows.locks()


def _json_rows(path: Path, content: dict[str, Any], game: Game | None = None) -> StrategyRows:
    try:
        rows = StrategyRows(path, game or game_from_dict(content.get("game", {})), "decision")
        for seat in _field(content, "calling_elsewhere", list):
            rows.add(0, str(seat), ANYWHERE, ANYWHERE, "call", "1")
        decisions = _field(content, "decisions", list)
    except DudoError as error:
        raise DudoError(f"{path}: {error}") from None
    for number, decision in enumerate(decisions, 1):
        try:
            seat, history = _field(decision, "seat", int), _field(decision, "history", str)
            for hand in _field(decision, "hands", dict):
                for move, chance in _field(decision["hands"], hand, dict).items():
                    rows.add(number, str(seat), history, hand, move, str(chance))
        except DudoError as error:
            raise rows.error_at(number, error) from None
    return rows


def _parse(path: Path, text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except RecursionError:
        raise DudoError(f"{path} is nested too deeply to be read") from None
    except ValueError as error:
        raise DudoError(f"{path} is not valid JSON: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Python would keep the last of two equal keys, and lose a hand or a move without a word."""
    if len(fields := dict(pairs)) < len(pairs):
        repeated, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise ValueError(f"one object has the key {quote(repeated)} twice")
    return fields


def _field(holder: Any, key: str, kind: type) -> Any:
    value = holder.get(key) if isinstance(holder, dict) else None
    if type(value) is not kind:
        wanted = {int: "a whole number", str: "text", list: "a list", dict: "an object"}[kind]
        raise DudoError(f"{quote(key)} must be {wanted}, not {quote(value)}")
    return value
