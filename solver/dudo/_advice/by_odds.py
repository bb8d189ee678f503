"""Play with no solving: take every bid to be called at once, and make the move that then does best."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from dudo._advice.choices import empty_spot, natural_moves, with_moves
from dudo._game.game import bidding_of, deal_of
from dudo._game.situation import Situation
from dudo._opponents.baselines import BASELINES
from dudo._policy.spot import Spot


def spot_by_odds(situation: Situation) -> Spot:
    """The `odds` baseline's play, with the value of each natural move if the bids tell nothing."""
    game, seat = situation.game, situation.seat
    fair = tuple(deal_of(game, each).prior for each in range(game.seats))
    spot = with_moves(situation, empty_spot(situation, fair, "odds"), natural_moves(situation), None)
    played = BASELINES["odds"](game, seat, situation.state)[:, None] == [bidding_of(game).ids[m] for m in spot.moves]
    return replace(spot, probabilities=played.astype(np.float64))
