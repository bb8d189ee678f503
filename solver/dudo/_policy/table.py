"""Results that print as tables: one decision of a policy, and the convergence of a solve."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from dudo._game.moves import Move

_ROWS_AT_EACH_END = 30
# One hand's probability of each move. The keys are `Move`s, but their text finds them too, which no key type can say.
Mix: TypeAlias = dict[Any, float]


class Displayed(ABC):
    """`print` gives every row. A notebook shows the first and last rows of a long table."""

    @abstractmethod
    def _cells(self) -> tuple[list[str], list[list[str]]]:
        """The column names and the rows, as text."""

    def __str__(self) -> str:
        return self._formatted("simple", shorten=False)

    def _repr_html_(self) -> str:
        return self._formatted("html", shorten=True)

    def _formatted(self, style: str, shorten: bool) -> str:
        from tabulate import tabulate  # slow to import

        names, rows = self._cells()
        if shorten and len(rows) > 2 * _ROWS_AT_EACH_END:
            rows[_ROWS_AT_EACH_END:-_ROWS_AT_EACH_END] = [["..."] * len(names)]
        return str(tabulate(rows, names, style, stralign="right", disable_numparse=True))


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


@dataclass(frozen=True, eq=False, repr=False)
class Curve(Displayed):
    """Exploitability as a solve goes on. Each array has one entry for each measurement. It prints as a table.

    Attributes:
        iterations: The iterations so far.
        seconds: The time so far, with measuring and without compiling.
        exploitability: By exact best responses.
    """

    iterations: np.ndarray
    seconds: np.ndarray
    exploitability: np.ndarray

    def __repr__(self) -> str:
        return f"<Curve of {len(self.iterations)} measurements>"

    def rows(self) -> list[dict[str, Any]]:
        """Records for `pandas.DataFrame`: the `iterations`, `seconds` and `exploitability` of each measurement."""
        columns = {name: array.tolist() for name, array in vars(self).items()}
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def _cells(self) -> tuple[list[str], list[list[str]]]:
        rows = zip(self.iterations, self.seconds, self.exploitability, strict=True)
        return list(vars(self)), [[f"{count}", f"{seconds:.3f}", f"{figure:.3e}"] for count, seconds, figure in rows]
