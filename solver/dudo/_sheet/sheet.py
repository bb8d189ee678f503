"""A policy small enough to print: what to open with, when to call, and one rule for raising."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import ClassVar, NamedTuple

import numpy as np

from dudo._game.game import Game, bidding_of, deal_of, trace, wild_of
from dudo._game.notation import History
from dudo._game.odds import best_faces, matching_dice
from dudo._policy.table import Table


@dataclass(frozen=True, eq=False)
class Sheet:
    """One move for every seat, hand and legal history.

    Attributes:
        openings: `[best face, dice held for it]`: the id of the bid to open with.
        call_from: By the number of dice that the reader has, `[is_unaided, dice held for the bid]`: the lowest
            quantity to call.
        trusts_bidder: Whether a raise on the face just bid counts on one die of the bidder's.
    """

    game: Game
    openings: np.ndarray
    call_from: Mapping[int, np.ndarray]
    trusts_bidder: bool
    _moves: dict[tuple[int, int], np.ndarray] = field(default_factory=dict, init=False, repr=False)
    markov: ClassVar[bool] = True

    def table(self, history: History = ()) -> Table:
        """Hands against moves for the seat to move after `history`."""
        bids, state = trace(self.game, history)
        seat, names = len(bids) % self.game.seats, bidding_of(self.game).moves
        moves, columns = np.unique(self.moves(seat, state), return_inverse=True)
        return Table(self.game.hands(seat), tuple(names[move] for move in moves), np.eye(len(moves))[columns])

    def moves(self, seat: int, state: int) -> np.ndarray:
        """`[hand]`: the id of the move that the sheet makes."""
        key = self.game.dice[seat], state
        if key not in self._moves:
            self._moves[key] = self._answers(seat, state) if state else self.openings[best_faces(self.game, 0)]
        return self._moves[key]

    def _answers(self, seat: int, state: int) -> np.ndarray:
        game, bidding = self.game, bidding_of(self.game)
        call_from = self.call_from[game.dice[seat]][int(is_unaided(game, state))]
        calls = bidding.standings[state].quantity >= call_from[matching_dice(game, seat, state)]
        return np.where(calls, bidding.bids, _best_raise(game, seat, state, self.trusts_bidder))


class Raises(NamedTuple):
    """The lowest legal bid on each face, in the order in which the sheet prefers them when they need the same."""

    bids: np.ndarray  # [bid], as ids
    held: np.ndarray  # [bid, hand]: the reader's dice that count for it
    needed: np.ndarray  # [bid, hand]: infinite where the reader's dice prove it false


def weigh_raises(game: Game, seat: int, state: int, trusts_bidder: bool) -> Raises:
    """What each raise needs from the other players' dice, as the printed steps work it out."""
    bidding, wild = bidding_of(game), wild_of(game)
    lowest = sorted(bidding.lowest_on_each_face(state), key=lambda bid: (bid.face == wild, -bid.face))
    bids = np.array([bidding.ids[bid] for bid in lowest], np.int64)
    held = deal_of(game, seat).matches[bidding.count_row[bidding.next_state[state, bids]]]
    missing, faces = bidding.quantity[bids, None] - held, bidding.face[bids, None]
    trusted = trusts_bidder & (faces == bidding.standings[state].face)
    needed = np.maximum(missing - trusted, 0) * np.where(faces == wild, 2, 1)
    return Raises(bids, held, np.where(missing > unseen_dice(game, seat), np.inf, needed))


@lru_cache(maxsize=4096)  # A fit tries many sheets, and they all raise alike.
def _best_raise(game: Game, seat: int, state: int, trusts_bidder: bool) -> np.ndarray:
    """`[hand]`: the id of the bid that needs least, or of the call if no bid is left."""
    bids, _, needed = weigh_raises(game, seat, state, trusts_bidder)
    call_first = np.vstack([np.full(needed.shape[1], np.inf), needed])  # `argmin` takes the first of equals
    return np.append(bidding_of(game).bids, bids).astype(np.int16)[call_first.argmin(axis=0)]


def unseen_dice(game: Game, seat: int) -> int:
    return sum(game.dice) - game.dice[seat]


def is_unaided(game: Game, state: int) -> bool:
    """Whether the round has wild dice, but only one face counts for the bid that stands in `state`."""
    standing = bidding_of(game).standings[state]
    return standing.face == wild_of(game) or standing.wild_is_off
