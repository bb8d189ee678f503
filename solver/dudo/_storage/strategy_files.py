"""Read a strategy, or the locks for a solve, from CSV or JSON: rows of a seat, history, hand, move and probability."""

from __future__ import annotations

import json
import math
from collections import Counter, defaultdict
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, game_from_dict, hand_index, move_id, trace
from dudo._game.notation import parse_move, quote
from dudo._game.text_file import read_text
from dudo._policy.builder import Bids, build_tree
from dudo._policy.strategy import Strategy
from dudo._policy.table import hand_text
from dudo._storage.spreadsheet import read_columns, read_number

COLUMNS = ("seat", "history", "hand", "move", "probability")
FORMAT, VERSION = "dudo-strategy", 1
_MOST_JSON_BYTES = 100_000_000  # Parsing takes about ten times the file's size in memory.

ANYWHERE = "*"
_SUM_TOLERANCE = 1.0001e-3  # Lets 0.333 three times pass. Sums are then made exact.

_Mixes = dict[Bids, dict[int, dict[int, float]]]  # probabilities by history, hand and move id


def is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def partial_file_error(path: Path) -> DudoError:
    return DudoError(
        f"{path} is partial: it lists only the most visited decisions, so it is not a strategy. "
        f"The whole one is {path.with_name('solution.npz')}"
    )


def read_csv_strategy(path: str | Path, game: Game) -> Strategy:
    rows = _Rows(path, game, "line")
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
    rows = _Rows(path, game, "line")
    for line, (seat, history, hand, move, chance) in read_columns(path, COLUMNS, optional=("seat", "probability")):
        try:
            mover = 0 if history == ANYWHERE else game.to_move(history)
            for each in map(hand_text, game.hands(mover)) if hand == ANYWHERE != history else [hand]:
                rows.add(line, seat or str(mover), history, each, move, chance or "1")
        except DudoError as error:
            where = f"after {quote(history)}" if history else "at the opening"
            raise rows.error_at(line, f"the lock {where} for the hand {quote(hand)} cannot be used: {error}") from None
    return rows.locks()


def _json_rows(path: Path, content: dict[str, Any], game: Game | None = None) -> _Rows:
    try:
        rows = _Rows(path, game or game_from_dict(content.get("game", {})), "decision")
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


class _Rows:
    """Checks each row as it is added. Errors name a row by its `place`, such as "line", and a number."""

    def __init__(self, path: str | Path, game: Game, place: str) -> None:
        self.game, self._path, self._place = game, path, place
        # By history and hand, and then by move: the row's number and its probability.
        self._rows: dict[tuple[Bids, int], dict[int, tuple[int, float]]] = defaultdict(dict)
        self._calling_elsewhere: set[int] = set()
        # The same few texts come again and again.
        self._trace, self._hand_index = cache(partial(trace, game)), cache(partial(hand_index, game))
        self._move_id, self._seat = cache(partial(move_id, game)), cache(self._read_seat)

    def add(self, number: int, seat_text: str, history: str, hand: str, move_text: str, chance_text: str) -> None:
        seat, chance = self._seat(seat_text), read_number(chance_text, "probability")
        if not 0 <= chance <= 1 + _SUM_TOLERANCE:
            raise DudoError(f"the probability {chance_text} is not between 0 and 1")
        if ANYWHERE in (history, hand):
            if history != hand or parse_move(move_text) != "call" or chance != 1:
                raise DudoError(f"the only row that may hold a * is {seat},*,*,call,1, for 'anywhere else, call'")
            self._calling_elsewhere.add(seat)
            return
        bids, state = self._trace(history)
        if (mover := len(bids) % self.game.seats) != seat:
            raise DudoError(f"{self._where(bids)} it is the turn of seat {mover}, not seat {seat}")
        mix, move = self._rows[tuple(bids), self._hand_index(seat, hand)], self._move_id(state, move_text)
        if move in mix:
            raise DudoError(f"{self._place} {mix[move][0]} has the same history, hand and move")
        mix[move] = number, chance

    def error_at(self, number: int, problem: object) -> DudoError:
        return DudoError(f"{self._path}, {self._place} {number}: {problem}")

    def strategy(self) -> Strategy:
        """The strategy of all the rows, after checking that no decision is missing."""
        game, mixes, trees = self.game, self._mixes(), []
        for seat in range(game.seats):
            listed = None
            if seat in self._calling_elsewhere:  # Its tree ends where its rows do.
                listed = {bids[:n] for bids in mixes if len(bids) % game.seats == seat for n in range(len(bids) + 1)}
            trees.append(build_tree(game, seat, partial(self._shares, mixes), listed))
        return Strategy(game, trees)

    def locks(self) -> dict[tuple[str, ...], dict[tuple[int, ...], dict[str, float]]]:
        """The rows as the `locks` of a solve."""
        if self._calling_elsewhere:
            raise DudoError(f"{self._path} says 'anywhere else, call', but each lock must name its history")
        game, names = self.game, bidding_of(self.game).moves
        return {
            tuple(names[bid] for bid in bids): {
                game.hands(len(bids) % game.seats)[hand]: {names[move]: chance for move, chance in mix.items()}
                for hand, mix in by_hand.items()
            }
            for bids, by_hand in self._mixes().items()
        }

    def _mixes(self) -> _Mixes:
        """All the rows, after checking that each hand's probabilities sum to 1."""
        if not self._rows:
            raise DudoError(f"{self._path} lists no decisions")
        mixes: _Mixes = defaultdict(dict)
        for (bids, hand), mix in self._rows.items():
            total = math.fsum(chance for _, chance in mix.values())
            if abs(total - 1) > _SUM_TOLERANCE:
                first, *more = dict.fromkeys(number for number, _ in mix.values())
                others = f" (with {self._place}{'s' * (len(more) > 1)} {str(more)[1:-1]})" if more else ""
                turn = self._describe(bids, hand)
                raise self.error_at(first, f"the probabilities for {turn} sum to {total:.6g}, not 1{others}")
            mixes[bids][hand] = {move: chance / total for move, (_, chance) in mix.items() if chance > 0}
        return dict(mixes)

    def _shares(self, mixes: _Mixes, bids: Bids, reach: np.ndarray) -> dict[int, np.ndarray]:
        """`[hand]` for each move that is played at one decision, by the hands that `reach` it."""
        seat, listed, call = len(bids) % self.game.seats, mixes.get(bids, {}), {bidding_of(self.game).bids: 1.0}
        shares: dict[int, np.ndarray] = defaultdict(lambda: np.zeros(len(reach)))
        for hand in np.flatnonzero(reach).tolist():
            if hand not in listed and not (bids and seat in self._calling_elsewhere):
                fix = f"add it, or the row {seat},*,*,call,1 to call wherever none is given" if bids else "it must bid"
                raise DudoError(f"{self._path} has no row for {self._describe(bids, hand)}: {fix}")
            for move, chance in listed.get(hand, call).items():
                shares[move][hand] = chance
        for share in shares.values():
            share[reach == 0] = 1 / len(shares)  # Hands that cannot be here still need a row that sums to one.
        return dict(sorted(shares.items()))

    def _read_seat(self, text: str) -> int:
        seat = read_number(text, "seat")
        if seat not in range(self.game.seats):
            raise DudoError(f"there is no seat {quote(text)}: the seats are 0 to {self.game.seats - 1}")
        return int(seat)

    def _describe(self, bids: Bids, hand: int) -> str:
        seat = len(bids) % self.game.seats
        return f"seat {seat} holding {hand_text(self.game.hands(seat)[hand])} {self._where(bids)}"

    def _where(self, bids: Bids | list[int]) -> str:
        return f"after {' '.join(bidding_of(self.game).moves[bid] for bid in bids)}" if bids else "at the opening"
