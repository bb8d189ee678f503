"""What a round's outcomes are worth to someone who plays for the whole match."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from dudo._game.game import Game, dice_changes_of
from dudo._game.odds import Floats

_WORTH_OF_DICE = 2.5


def match_chances(dice: np.ndarray) -> Floats:
    """`[..., seat]`: each player's chance of winning the match from these dice, among players of equal skill."""
    strength = np.exp(_WORTH_OF_DICE * np.sqrt(dice)) * (dice > 0)
    return strength / strength.sum(axis=-1, keepdims=True)


@lru_cache(maxsize=256)
def match_payoffs(game: Game) -> Floats | None:
    """Like `payoffs_of`, in chances of winning the match. None for a duel, where winning the round is what counts."""
    return None if game.seats == 2 else match_chances(game.dice + dice_changes_of(game))
