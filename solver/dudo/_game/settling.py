"""How a round is settled: who loses or gains dice, and what that is worth.

An outcome is a bidder, a caller, an ending (0 for a call, 1 for exact) and a surplus: the number of matching dice less
the quantity bid. The caller is the seat after the bidder, unless somebody ends the round out of turn.
"""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from dudo._game.rules import Rules


def dice_changes(
    rules: Rules, dice: tuple[int, ...], most_dice: int, bidder: int, caller: int, ending: int, surplus: int
) -> list[int]:
    """Each seat's change in dice. Nobody loses more than they hold, or climbs past `most_dice`."""
    changes = [0] * len(dice)
    if ending == 1 and not surplus and rules.calza_reward == "others-lose":
        changes = [0 if seat == caller else -1 for seat in range(len(dice))]
    elif ending == 1:
        changes[caller] = -1 if surplus else int(dice[caller] < most_dice)
    elif rules.loss == "difference" and surplus == 0:
        changes = [0 if seat == bidder else -1 for seat in range(len(dice))]
    else:
        loser = bidder if surplus < 0 else caller
        changes[loser] = -min(abs(surplus), dice[loser]) if rules.loss == "difference" else -1
    return changes


def next_opener(rules: Rules, bidder: int, caller: int, ending: int, surplus: int) -> int:
    """The seat that opens the next round, if it still has dice."""
    if ending == 1:
        return caller
    loser, winner = (bidder, caller) if surplus < 0 else (caller, bidder)
    return loser if rules.next_opener == "loser" else winner


@lru_cache(maxsize=256)
def dice_change_table(rules: Rules, dice: tuple[int, ...]) -> NDArray[np.int64]:
    """`dice_changes` of a lone round, as ``[bidder, ending, surplus + total dice, seat]``."""
    total = sum(dice)
    most_dice = max(rules.starting_dice, *dice)
    surpluses = range(-total, total + 1)
    table = [
        [
            [dice_changes(rules, dice, most_dice, bidder, (bidder + 1) % len(dice), ending, each) for each in surpluses]
            for ending in (0, 1)
        ]
        for bidder in range(len(dice))
    ]
    return np.array(table, dtype=np.int64)


@lru_cache(maxsize=256)
def payoff_table(rules: Rules, dice: tuple[int, ...]) -> NDArray[np.float64]:
    """A lone round's payoffs, indexed like `dice_change_table`: a seat's change less the others' mean change."""
    changes = dice_change_table(rules, dice).astype(np.float64)
    others = changes.sum(axis=-1, keepdims=True) - changes
    return np.ascontiguousarray(changes - others / (len(dice) - 1))
