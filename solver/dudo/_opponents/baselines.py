"""Two policies that never bluff and never read a bid: yardsticks for the solver."""

from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, deal_of, trace
from dudo._game.notation import History, quote
from dudo._game.odds import ending_values, matching_dice
from dudo._policy.table import Table


def _beginner(game: Game, seat: int, state: int) -> np.ndarray:
    """Bid the face held most, as long as the hand and a fair share of the other dice cover it; then call."""
    bidding, deal, total = bidding_of(game), deal_of(game, seat), sum(game.dice)
    bids = np.flatnonzero(bidding.next_state[state] >= 0)
    held = deal.matches[bidding.count_row[bidding.next_state[state, bids]]]  # [bid, hand]
    quantity, face = bidding.quantity[bids, None], bidding.face[bids, None]
    # Most dice held, then the quantity nearest to that, then the highest face.
    preference = (held * (total + 1) + total - abs(quantity - held)) * (game.faces + 1) + face
    if state:
        others = (total - game.dice[seat]) / game.dice[seat] * (held @ deal.prior)[:, None]
        covered = (quantity <= held + others + 1e-9) & (held > 0)
        certain = matching_dice(game, seat, state) >= bidding.quantity[bidding.standing[state]]
        preference = np.where(covered | certain, preference, -1)
    return np.append(bids, bidding.bids)[np.vstack([preference, np.zeros(len(deal.prior))]).argmax(axis=0)]


def _odds(game: Game, seat: int, state: int) -> np.ndarray:
    """Make the move that does best if the dice are counted at once, judging by one's own dice alone."""
    bidding = bidding_of(game)
    # Highest first: of two equally safe bids, the higher leaves the next player less room.
    moves = sorted((bidding.ids[bid] for bid in bidding.lowest_on_each_face(state)), reverse=True)
    values = [ending_values(game, seat, bidding.next_state.item(state, bid), 0, seat) for bid in moves]
    for ending, move in enumerate(move for move in bidding.legal(state) if move >= bidding.bids):
        # An ending that the hand's own dice prove wrong is a last resort.
        hopeless = matching_dice(game, seat, state) >= bidding.quantity[bidding.standing[state]] + ending
        moves.append(move)
        values.append(ending_values(game, (seat - 1) % game.seats, state, ending, seat) - 1000 * hopeless)
    return np.array(moves)[np.round(values, 12).argmax(axis=0)]  # rounded, so that ties break alike on every machine


BASELINES = {"beginner": _beginner, "odds": _odds}


@lru_cache(maxsize=1024)
def _chosen(game: Game, name: str, seat: int, state: int) -> tuple[np.ndarray, np.ndarray]:
    """The ids of the moves that are played, and for each hand its place among them."""
    return np.unique(BASELINES[name](game, seat, state), return_inverse=True)


@dataclass(frozen=True)
class Baseline:
    """The policy that `baseline` returns.

    Attributes:
        game: The round that it plays.
        name: "beginner" or "odds".
        markov: True, since its play depends only on the bidding state and the seat.
    """

    game: Game
    name: str
    markov: ClassVar[bool] = True

    def table(self, history: History = ()) -> Table:
        """Hands against moves for the seat to move after `history`."""
        bids, state = trace(self.game, history)
        seat, names = len(bids) % self.game.seats, bidding_of(self.game).moves
        moves, columns = _chosen(self.game, self.name, seat, state)
        return Table(self.game.hands(seat), tuple(names[move] for move in moves), np.eye(len(moves))[columns])


def baseline(game: Game, name: str) -> Baseline:
    """The ``"beginner"`` or the ``"odds"`` player, as a policy with ``.table(history)``."""
    if not isinstance(name, str) or name not in BASELINES:
        raise DudoError(f"there is no baseline {quote(name)}: choose {' or '.join(BASELINES)}")
    return Baseline(game, name)
