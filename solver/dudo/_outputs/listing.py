"""Choose which of a strategy's decisions go into a file, whatever its format."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dudo._game.game import Game
from dudo._game.moves import Move
from dudo._strategy.strategy import Strategy
from dudo._strategy.table import Table

SPREADSHEET_ROWS = 1_048_576  # Excel's and LibreOffice's limit.
TOP_ROWS = 100_000
_TOP_DECISIONS = 5_000


class Decision(NamedTuple):
    seat: int
    history: tuple[Move, ...]
    table: Table
    own_reach: np.ndarray  # For each hand, the chance that the seat's own play comes here.

    def played(self) -> np.ndarray:
        """Where `[hand, move]` is real play. The row of a hand that never comes here is only filler."""
        return (self.table.probabilities > 0) & (self.own_reach > 0)[:, None]

    def entries(self) -> Iterator[tuple[int, str, float]]:
        """The hand's index, the move and its probability, for all real play here."""
        hands, moves = played = self.played().nonzero()
        names = [str(move) for move in self.table.moves]
        chances = self.table.probabilities[played].tolist()
        return zip(hands.tolist(), [names[move] for move in moves.tolist()], chances, strict=True)


@dataclass(frozen=True)
class Listing:
    game: Game
    decisions: list[Decision]
    whole: bool  # False if only the most visited decisions are listed.
    calling_elsewhere: list[int]  # The seats that call at every decision that is not listed.


def fits_spreadsheet(strategy: Strategy) -> bool:
    return strategy._row_count() + strategy.game.seats + 1 <= SPREADSHEET_ROWS


def list_whole(strategy: Strategy) -> Listing:
    """Enough decisions to define the strategy exactly."""
    listed: list[Decision] = []
    calling_elsewhere = []
    for seat in range(strategy.game.seats):
        stored = [Decision(seat, *decision) for decision in strategy._decisions(seat)]
        if len(stored) < _decisions_to_cover(strategy.game, seat, stored):
            calling_elsewhere.append(seat)
            stored = [decision for decision in stored if not _is_stand_in(decision)]
        listed += sorted(stored, key=lambda decision: len(decision.history))
    return Listing(strategy.game, listed, True, calling_elsewhere)


def list_most_visited(strategy: Strategy) -> Listing:
    """The decisions that play reaches most often, best first, in about `TOP_ROWS` rows."""
    listed, rows = [], 0
    for history, table, _ in strategy._most_visited(_TOP_DECISIONS):
        seat = len(history) % strategy.game.seats
        listed.append(Decision(seat, history, table, strategy._reach(history)[seat]))
        rows += np.count_nonzero(listed[-1].played())
        if rows >= TOP_ROWS:
            break
    return Listing(strategy.game, listed, False, [])


def _is_stand_in(decision: Decision) -> bool:
    return not decision.table.reached and all(move == "call" for _, move, _ in decision.entries())


def _decisions_to_cover(game: Game, seat: int, decisions: Sequence[Decision]) -> float:
    """How many turns the seat can get: its first ones, and those that can follow each bid that it makes."""
    next_state, moves = game._bidding.next_state, game._bidding.moves
    ways = [np.ones(len(next_state))]  # ways[n][state] counts the runs of n legal bids from that state
    for _ in range(game.seats - 1):
        ways.append(np.where(next_state >= 0, ways[-1][next_state], 0).sum(axis=1))
    ids = {move: number for number, move in enumerate(moves) if move.is_bid}
    count = ways[seat][0]
    for decision in decisions:
        _, state = game._trace(decision.history)
        made = (decision.own_reach @ decision.table.probabilities > 0).tolist()
        bids = [ids[move] for move, used in zip(decision.table.moves, made, strict=True) if used and move.is_bid]
        count += ways[-1][next_state[state, bids]].sum()
    return float(count)
