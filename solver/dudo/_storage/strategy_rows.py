"""The rows of a CSV or JSON file, checked: a seat, history, hand, move and probability each."""

from __future__ import annotations

import math
from collections import defaultdict
from functools import cache, partial
from pathlib import Path

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, hand_index, move_id, trace
from dudo._game.notation import parse_move, quote
from dudo._policy.builder import Bids, build_tree
from dudo._policy.strategy import Strategy
from dudo._policy.table import hand_text
from dudo._storage.spreadsheet import read_number

ANYWHERE = "*"
_SUM_TOLERANCE = 1.0001e-3  # Lets 0.333 three times pass. Sums are then made exact.

_Mixes = dict[Bids, dict[int, dict[int, float]]]  # probabilities by history, hand and move id


class StrategyRows:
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
