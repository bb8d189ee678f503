"""What everyone at the table knows when a player must move."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, trace
from dudo._game.moves import Move
from dudo._game.notation import History, parse_history
from dudo._game.raising import BiddingState


@dataclass(frozen=True)
class Situation:
    """A round that is still open, after all of its bids or only the last few."""

    game: Game
    seat: int  # to move
    bids: tuple[Move, ...]
    states: tuple[int, ...]  # the bidding state before each bid, and the present one
    whole: bool = True  # whether `bids` go back to the opening

    @classmethod
    def after(cls, game: Game, history: History) -> Situation:
        """The situation after the whole round so far, in a game whose seat 0 opened."""
        bids, states = _walk(game, history)
        return cls(game, len(bids) % game.seats, bids, states)

    @classmethod
    def after_last(cls, game: Game, last_bids: History) -> Situation:
        """The situation after the latest bids of a round, in a game whose seat 0 is to move."""
        remembered = parse_history(last_bids)
        if not remembered:
            return cls.after(game, ())
        if ending := next((move for move in remembered if not move.is_bid), None):
            raise DudoError(f"the round has already ended: the last bids include '{ending}'")
        if len(bidding_of(game).raising.rights) > 1:
            return cls(game, 0, *_walk_by_seat(game, remembered), whole=False)
        lead_in = _lead_in(game, remembered[0])
        bids, states = _walk(game, lead_in + remembered)
        return cls(game, 0, bids[len(lead_in) :], states[len(lead_in) :], whole=False)

    @property
    def state(self) -> int:
        return self.states[-1]

    @property
    def standing(self) -> Move | None:
        return self.bids[-1] if self.bids else None

    @property
    def bidder(self) -> int:
        """The seat that made the standing bid."""
        return (self.seat - 1) % self.game.seats

    def speaker(self, turn: int) -> int:
        """The seat that made `bids[turn]`."""
        return (self.seat - len(self.bids) + turn) % self.game.seats

    def state_after(self, bid: Move) -> int:
        """The bidding state that a legal bid leads to."""
        bidding = bidding_of(self.game)
        return int(bidding.next_state[self.state, bidding.ids[bid]])


def _walk(game: Game, history: History, state: int = 0) -> tuple[tuple[Move, ...], tuple[int, ...]]:
    bidding = bidding_of(game)
    ids, _ = trace(game, history, state)
    states = [state]
    for bid in ids:
        states.append(bidding.next_state.item(states[-1], bid))
    return tuple(bidding.moves[bid] for bid in ids), tuple(states)


def _walk_by_seat(game: Game, bids: tuple[Move, ...]) -> tuple[tuple[Move, ...], tuple[int, ...]]:
    """`_walk` for the bids just before seat 0's turn, under rules that need to know who made each."""
    bidding, first = bidding_of(game), bids[0]
    standing = bidding.raising.after(BiddingState(mover=-len(bids) % game.seats), first.quantity, first.face)
    if standing not in bidding.standings:
        trace(game, [first])  # raises, since nobody can ever make this bid
    later, states = _walk(game, bids[1:], bidding.standings.index(standing))
    return (first, *later), (0, *states)


def _lead_in(game: Game, first: Move) -> tuple[Move, ...]:
    """The lowest opening that `first` may follow, if it cannot open itself, as a bid on wild ones often cannot."""
    bidding = bidding_of(game)
    bid = bidding.ids.get(first, bidding.bids)
    if bid >= bidding.bids or bidding.next_state[0, bid] >= 0:
        return ()
    for opening in np.flatnonzero(bidding.next_state[0] >= 0):
        if bidding.next_state[bidding.next_state[0, opening], bid] >= 0:
            return (bidding.moves[opening],)
    return ()
