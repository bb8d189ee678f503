"""What a round's outcomes are worth to someone who plays for the whole match."""

from functools import lru_cache

import numpy as np

from dudo._game.game import Game, dice_changes_of
from dudo._game.odds import Floats
from dudo._game.position import has_palifico

# Fitted to solved matches. The benchmark `match-formula` fits them again, and gives the error.
_WORTH_OF_DICE, _WORTH_OF_PALIFICO = 8.2, 0.6


def match_chances(dice: np.ndarray, opens_palifico: np.ndarray) -> Floats:
    """`[..., seat]`: each player's chance of winning the match from these dice, among players of equal skill."""
    strength = np.exp(_WORTH_OF_DICE * dice**0.25 + _WORTH_OF_PALIFICO * opens_palifico) * (dice > 0)
    return strength / strength.sum(axis=-1, keepdims=True)


@lru_cache(maxsize=256)
def match_payoffs(game: Game) -> Floats | None:
    """A round's payoffs as chances of winning the match. None for a duel, where winning the round is what counts."""
    changes = dice_changes_of(game)
    after, drops_to_one = game.dice + changes, (changes < 0) & (game.dice + changes == 1)
    return None if game.seats == 2 else match_chances(after, drops_to_one & has_palifico(game.rules, game.seats))
