"""A table as it is printed or drawn: labels, the text of each cell, and what a reader needs to follow them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from dudo._export.move_table import VISIBLE, Groups, MoveTable, MoveValues
from dudo._game.moves import ENDINGS

MARK = " *"  # ends the label of a row that has another source than the rest
_FEW_ROWS = 10  # are listed without groups
_LONGEST_FRACTION = 21  # characters

Cell = str | Fraction  # A cell with nothing to say is "".


@dataclass(frozen=True, eq=False)
class Grid:
    """What every format but CSV lays out. A last row that is in no group is the total, which only text shows."""

    heading: str
    notes: Sequence[str]  # where the figures come from
    legend: Sequence[str]  # how to read them
    corner: str  # what a row is
    labels: Sequence[str]  # [row]
    groups: Groups
    columns: Sequence[str]
    cells: Sequence[Sequence[Cell]]  # [row][column]
    shades: np.ndarray  # [row, column]: how often the move is played or, below zero, what it costs
    likelihood: np.ndarray | None = None  # [row]
    worth: Sequence[str] | None = None  # [row]: the value of the best move
    unit: str = ""  # follows a cell that is listed and has no column above it

    def ranked_columns(self, rows: np.ndarray) -> np.ndarray:
        """The columns that say most about these rows first: the call, then the most played, then the cheapest."""
        shades = self.shades[rows]
        played = np.where(shades >= VISIBLE, shades, 0).mean(axis=0)
        return np.lexsort((-shades.mean(axis=0), -played, ~np.isin(self.columns, ENDINGS)))


def move_grid(table: MoveTable) -> Grid:
    """The shares of each row's moves and, if the table has values, what the other moves cost."""
    rows, values = len(table.names), table.values
    shades = np.vstack([table.probabilities, table.shares])
    cells = [
        [_share(table, row, move, share) for move, share in enumerate(shares)] for row, shares in enumerate(shades)
    ]
    legend = ["Moves are in percent." if table.fractions is None else "Fractions are exact, and decimals rounded."]
    if values is not None:
        legend = _explain_values(values)
        for row, move in np.ndindex(values.losses.shape):
            if not cells[row][move]:
                cells[row][move] = _cost(values, row, move)
                shades[row, move] = 0 if values.tied[row, move] else -values.losses[row, move]
    if table.marked.any():
        legend.append("* The advisor's row: this hand hardly ever comes here, or its stored play clearly loses.")

    shown = [move for move in range(len(table.moves)) if any(row[move] for row in cells)]
    return Grid(
        heading=f"Seat {table.seat} to move after {' '.join(table.history)}" if table.history else "Seat 0 opens",
        notes=table.notes,
        legend=legend,
        corner=table.row_kind,
        labels=[name + MARK * bool(mark) for name, mark in zip(table.names, table.marked, strict=True)] + ["all hands"],
        groups=table.groups if rows > _FEW_ROWS else [("", np.arange(rows))],
        columns=[str(table.moves[move]) for move in shown],
        cells=[[row[move] for move in shown] for row in cells],
        shades=shades[:, shown],
        likelihood=np.append(table.likelihood, 1.0),
        worth=None if values is None else [f"{v:+z.2f}" for v in (*values.best, table.likelihood @ values.best)],
        unit="%" if values is None and table.fractions is None else "",
    )


def _share(table: MoveTable, row: int, move: int, share: float) -> Cell:
    """A whole percentage or, in an exact table, a fraction or else a decimal. An exact row hides nothing."""
    is_hand = row < len(table.names)
    is_exact = table.fractions is not None and is_hand and table.stored[row]
    if table.fractions is not None and is_exact and len(str(table.fractions[row, move])) <= _LONGEST_FRACTION:
        return Fraction(table.fractions[row, move]) or ""
    if share < VISIBLE and not is_exact:
        return ""
    if table.fractions is not None:
        return f"{share:#.3g}"
    return f"{100 * share:.0f}" if table.values is None else f"{share:.0%}"


def _cost(values: MoveValues, row: int, move: int) -> str:
    if values.tied[row, move]:
        return "="
    loss = values.losses[row, move]
    return "~" * bool(values.estimated[move]) + (f"{-loss:z.3f}" if loss < 0.005 else f"{-loss:.2f}")


def _explain_values(values: MoveValues) -> list[str]:
    lines = [
        f"'worth' is the value of the best move, in {values.unit}.",
        "A move that is played shows how often.",
        f"= is a tie: the move is as good, to within {values.noise:.3f}, which is the noise of the solve.",
        "A number below zero is a mistake: what the move costs against the best.",
    ]
    if values.estimated.any():
        lines.append("~ is an estimate: the solve passed this bid over, so it is priced by looking one turn ahead.")
    return lines
