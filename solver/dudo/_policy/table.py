"""One decision of a policy: hands against moves."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from dudo._game.moves import Move
from dudo._policy.display import Displayed

# One hand's probability of each move. The keys are `Move`s, but their text finds them too, which no key type can say.
Mix: TypeAlias = dict[Any, float]


@dataclass(frozen=True, eq=False, repr=False)
class Table(Displayed):
    """What the seat to move does with each hand. It prints its probabilities as a table.

    Attributes:
        hands: The hand of each row.
        moves: The move of each column.
        probabilities: `[hand, move]`, with rows that sum to one.
        reached: False where a stored strategy never comes: its rows then complete the strategy, but are no advice.
        values: From an `Advisor`, `[hand, move]`: the expected payoff of each move.
        ranges: From an `Advisor`, for each seat `[hand]`: the chance of each hand, given the bids.
        source: From an `Advisor`: "solved" for the stored strategy's play, "re-solved" or "odds".
    """

    hands: Sequence[tuple[int, ...]]
    moves: Sequence[Move]
    probabilities: np.ndarray
    reached: bool = True
    # Any stands for None here, so that a type checker lets a caller read an advisor's values without a check.
    values: np.ndarray | Any = None
    ranges: tuple[np.ndarray, ...] | Any = None
    source: str | None = None

    def __repr__(self) -> str:
        return f"<Table of {len(self.hands)} hands against {', '.join(map(str, self.moves))}>"

    def rows(self) -> list[dict[str, Any]]:
        """Records for `pandas.DataFrame`: each `hand` and `move`, its `probability` and, if known, its `value`."""
        return [
            {"hand": hand_text(hand), "move": str(move), "probability": float(self.probabilities[row][column])}
            | ({} if self.values is None else {"value": float(self.values[row][column])})
            for row, hand in enumerate(self.hands)
            for column, move in enumerate(self.moves)
        ]

    def _cells(self) -> tuple[list[str], list[list[str]]]:
        rows = [
            [hand_text(hand), *(f"{chance:.3f}" for chance in chances)]
            for hand, chances in zip(self.hands, self.probabilities, strict=True)
        ]
        return ["hand", *map(str, self.moves)], rows


def hand_text(hand: Sequence[int]) -> str:
    """A hand as rows and files write it: "2 5"."""
    return " ".join(map(str, hand))
