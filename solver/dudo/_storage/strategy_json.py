"""Read a strategy from JSON. docs/files.md describes the form."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from dudo._errors import DudoError
from dudo._game.game import game_from_dict
from dudo._game.notation import quote
from dudo._policy.strategy import Strategy
from dudo._storage.atomic import explain
from dudo._storage.strategy_rows import ANYWHERE, StrategyRows, partial_file_error

FORMAT, VERSION = "dudo-strategy", 1
_MOST_BYTES = 100_000_000  # Parsing takes about ten times the file's size in memory.


def read_strategy_json(path: Path) -> Strategy:
    """The strategy in a JSON file, checked as the rows of a CSV file are."""
    content = read_strategy_document(path)
    if content.get("whole") is False:
        raise partial_file_error(path)
    try:
        rows = StrategyRows(path, game_from_dict(content.get("game", {})), "decision")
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
    return rows.strategy()


def read_strategy_document(path: Path) -> dict[str, Any]:
    """The file's JSON object, once it is known to be a strategy in a version that can be read."""
    try:
        with open(path, "rb") as file:
            text = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise DudoError(f"cannot read {path}: {explain(error)}") from None
    if len(text) > _MOST_BYTES:
        raise DudoError(f"{path} is too large: JSON may have up to {_MOST_BYTES / 1e6:g} MB. Use the .npz or CSV file")
    foreign = DudoError(f'{path} is not a strategy that dudo saved: it lacks "format": "{FORMAT}"')
    if FORMAT.encode() not in text.replace(b"\0", b""):  # Quicker than parsing. UTF-16 has the zero bytes.
        raise foreign
    try:
        content = json.loads(text, object_pairs_hook=_without_repeats)
    except RecursionError:
        raise DudoError(f"{path} is nested too deeply to be a strategy") from None
    except ValueError as error:
        raise DudoError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise foreign
    if (version := content.get("version")) != VERSION:
        raise DudoError(f"{path} has the version {quote(version)}, but this dudo reads {VERSION}: upgrade dudo-solver")
    return content


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Python would keep the last of two equal keys, and lose a hand or a move without a word."""
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise ValueError(f"one object has the key {quote(key)} twice")
        fields[key] = value
    return fields


def _field(holder: Any, key: str, kind: type) -> Any:
    value = holder.get(key) if isinstance(holder, dict) else None
    if type(value) is not kind:
        wanted = {int: "a whole number", str: "text", list: "a list", dict: "an object"}[kind]
        raise DudoError(f"{quote(key)} must be {wanted}, not {quote(value)}")
    return value
