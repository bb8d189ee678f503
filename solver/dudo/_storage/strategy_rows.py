"""Build a strategy from the rows of a CSV or JSON file: a seat, history, hand, move and probability each."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, deal_of, hand_index, move_id, trace
from dudo._game.notation import parse_move, quote
from dudo._policy.strategy import Strategy
from dudo._policy.tree import NONE, PolicyTree, padded
from dudo._storage.spreadsheet import read_number

ANYWHERE = "*"
_SUM_TOLERANCE = 1.0001e-3  # Lets 0.333 three times pass. Sums are then made exact.

Bids = tuple[int, ...]


@dataclass
class _Mix:
    """What one hand does at one decision."""

    lines: list[int] = field(default_factory=list)
    chances: dict[int, float] = field(default_factory=dict)  # by move id


def partial_file_error(path: Path) -> DudoError:
    return DudoError(
        f"{path} is partial: it lists only the most visited decisions, so it is not a strategy. "
        f"The whole one is {path.with_name('solution.npz')}"
    )


class StrategyRows:
    """A file's rows, checked as they are added. Errors name a row by its `place`: "line", say, and a number."""

    def __init__(self, path: str | Path, game: Game, place: str) -> None:
        self.path, self.game, self._place = path, game, place
        self.mixes: dict[Bids, dict[int, _Mix]] = {}
        self.calling_elsewhere: set[int] = set()
        # The same few texts come again and again.
        self._trace, self._hand_index = cache(partial(trace, game)), cache(partial(hand_index, game))
        self._move_id = cache(partial(move_id, game))
        self._seat = cache(self._read_seat)

    def strategy(self) -> Strategy:
        """The strategy of all the rows, after checking that each hand's sum to 1 and that no decision is missing."""
        if not self.mixes:
            raise DudoError(f"{self.path} lists no decisions")
        self._check_sums()
        return Strategy(self.game, [_policy_of(self, seat) for seat in range(self.game.seats)])

    def error_at(self, number: int, problem: object) -> DudoError:
        return DudoError(f"{self.path}, {self._place} {number}: {problem}")

    def describe(self, bids: Bids, hand: int) -> str:
        seat = len(bids) % self.game.seats
        history = " ".join(bidding_of(self.game).moves[bid] for bid in bids)
        where = f"after {history}" if bids else "at the opening"
        return f"seat {seat} holding {' '.join(map(str, self.game.hands(seat)[hand]))} {where}"

    def add(self, line: int, seat_text: str, history: str, hand_text: str, move_text: str, chance_text: str) -> None:
        seat, chance = self._seat(seat_text), read_number(chance_text, "probability")
        if not 0 <= chance <= 1 + _SUM_TOLERANCE:
            raise DudoError(f"the probability {chance_text} is not between 0 and 1")
        if ANYWHERE in (history, hand_text):
            if history != hand_text or parse_move(move_text) != "call" or chance != 1:
                raise DudoError(f"the only row that may hold a * is {seat},*,*,call,1, for 'anywhere else, call'")
            self.calling_elsewhere.add(seat)
            return
        bids, state = self._trace(history)
        if len(bids) % self.game.seats != seat:
            where = f"after {history}" if bids else "at the opening"
            raise DudoError(f"{where} it is the turn of seat {len(bids) % self.game.seats}, not seat {seat}")
        hand, move = self._hand_index(seat, hand_text), self._move_id(state, move_text)
        hands = self.mixes.setdefault(tuple(bids), {})
        mix = hands.get(hand) or hands.setdefault(hand, _Mix())
        if move in mix.chances:
            earlier = mix.lines[list(mix.chances).index(move)]
            raise DudoError(f"{self._place} {earlier} has the same history, hand and move")
        mix.lines.append(line)
        mix.chances[move] = chance

    def _read_seat(self, text: str) -> int:
        seat = read_number(text, "seat")
        if seat not in range(self.game.seats):
            raise DudoError(f"there is no seat {quote(text)}: the seats are 0 to {self.game.seats - 1}")
        return int(seat)

    def _check_sums(self) -> None:
        for bids, hands in self.mixes.items():
            for hand, mix in hands.items():
                total = math.fsum(mix.chances.values())
                if abs(total - 1) > _SUM_TOLERANCE:
                    first, *more = dict.fromkeys(mix.lines)
                    others = f" (with {self._place}{'s' * (len(more) > 1)} {str(more)[1:-1]})"
                    problem = f"the probabilities for {self.describe(bids, hand)} sum to {total:.6g}, not 1"
                    raise self.error_at(first, problem + (others if more else ""))


def _policy_of(rows: StrategyRows, seat: int) -> PolicyTree:
    """Follow the seat's own play, breadth first, against every bid of the others that leads to a row."""
    game, bidding, prior = rows.game, bidding_of(rows.game), deal_of(rows.game, seat).prior
    listed = None
    if seat in rows.calling_elsewhere:
        listed = {bids[:n] for bids in rows.mixes if len(bids) % game.seats == seat for n in range(len(bids) + 1)}
    nodes: list[tuple[Bids, int, np.ndarray]] = [((), 0, np.ones(len(prior)))]
    first, row, move, child, mass = [0], [], [], [], []
    weights: list[np.ndarray] = []
    for bids, state, reach in nodes:  # The list grows as children are found.
        if len(bids) % game.seats == seat:
            shares = _shares_at(rows, bids, reach)
            row.append(len(weights))
            weights.extend(shares.values())
            edges = [(number, reach * share) for number, share in shares.items()]
        else:
            row.append(NONE)
            raises = np.flatnonzero(bidding.next_state[state] >= 0).tolist()
            edges = [(bid, reach) for bid in raises if listed is None or (*bids, bid) in listed]
        for number, onward in edges:
            goes_on = number < bidding.bids and onward.any() and (listed is None or (*bids, number) in listed)
            move.append(number)
            mass.append(prior @ onward)
            child.append(len(nodes) if goes_on else NONE)
            if goes_on:
                nodes.append(((*bids, number), bidding.next_state.item(state, number), onward))
        first.append(len(move))
    matrix = np.ones((len(weights), padded(len(prior))))
    matrix[:, : len(prior)] = np.reshape(weights, (-1, len(prior)))
    numbers = [np.array(values, np.int32) for values in (first, row, move, child)]
    return PolicyTree(numbers[0], numbers[1], numbers[2], numbers[3], np.array(mass, np.float64), matrix)


def _shares_at(rows: StrategyRows, bids: Bids, reach: np.ndarray) -> dict[int, np.ndarray]:
    """Each hand's probability of each move that is played at one of the seat's own decisions."""
    seat, listed = len(bids) % rows.game.seats, rows.mixes.get(bids, {})
    shares: dict[int, np.ndarray] = {}
    for hand in np.flatnonzero(reach).tolist():
        if hand in listed:
            chances = listed[hand].chances
        elif seat in rows.calling_elsewhere and bids:
            chances = {bidding_of(rows.game).bids: 1.0}
        else:
            fix = f"add it, or the row {seat},*,*,call,1 to call wherever none is given" if bids else "it must bid"
            raise DudoError(f"{rows.path} has no row for {rows.describe(bids, hand)}: {fix}")
        total = math.fsum(chances.values())
        for move, chance in chances.items():
            if chance > 0:
                if move not in shares:
                    shares[move] = np.zeros(len(reach))
                shares[move][hand] = chance / total
    for share in shares.values():
        share[reach == 0] = 1 / len(shares)  # Hands that cannot be here still need a row that sums to one.
    return dict(sorted(shares.items()))
