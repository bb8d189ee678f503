"""A table as it is printed or drawn: labels, the text of each cell, and what a reader needs to follow them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dudo._export.move_table import LOCKED, SOLVED, VISIBLE, MoveTable, MoveValues
from dudo._game.moves import ENDINGS

MARK = " *"  # ends the label of a row that has another source than the rest
WORTH = "worth"
_FEW_ROWS = 10  # are listed without groups
_LONGEST_FRACTION = 21  # characters


class Row(NamedTuple):
    group: str
    label: str
    cells: list[str]  # A cell with nothing to say is "".
    shades: np.ndarray  # [column]: how often the move is played or, below zero, what it costs
    likelihood: float = 1.0


class Grid(NamedTuple):
    heading: str
    notes: list[str]  # where the figures come from
    legend: list[str]  # how to read them
    corner: str  # what a row is
    columns: list[str]
    rows: list[Row]
    records: list[list[object]]  # the figures in full, under a header, for CSV
    total: Row | None = None  # all the hands together, if the rows are hands
    unit: str = ""  # follows a cell that has no column above it

    def ranked_columns(self, rows: Sequence[Row]) -> np.ndarray:
        """The columns that say most about these rows first: worth and call, the most played, then the cheapest."""
        shades = np.array([row.shades for row in rows])
        played, names = np.where(shades >= VISIBLE, shades, 0).mean(axis=0), np.array(self.columns)
        return np.lexsort((-shades.mean(axis=0), -played, ~np.isin(names, ENDINGS), names != WORTH))


def move_grid(table: MoveTable) -> Grid:
    """The shares of each row's moves and, if the table has values, what the other moves cost."""
    situation, values, columns = table.situation, table.values, list(map(str, table.moves))
    shades = np.vstack([table.probabilities, table.likelihood @ table.probabilities])
    cells = np.array([_shares(table, row, shares) for row, shares in enumerate(shades)], object)
    legend = ["Moves are in percent." if table.fractions is None else "Fractions are exact, and decimals rounded."]
    if values is not None:
        for row, column in np.argwhere(cells[:-1] == ""):
            loss = 0.0 if values.tied[row, column] else values.best[row] - values.values[row, column]
            cost = "~" * (columns[column] in values.estimated) + f"{-loss:+z.{3 if abs(loss) < 0.005 else 2}f}"
            cells[row, column], shades[row, column] = "=" if values.tied[row, column] else cost, min(-loss, 0)
        worth = [f"{value:+z.2f}" for value in (*values.best, table.likelihood @ values.best)]
        columns, cells, shades = [WORTH, *columns], np.column_stack([worth, cells]), np.insert(shades, 0, 0, axis=1)
        legend = _explain_values(values, has_estimates=bool(set(columns) & set(values.estimated)))

    # Where the advisor made every row, the note says so and none is marked.
    is_marked = (table.statuses == LOCKED) | ((table.statuses != SOLVED) & (SOLVED in table.statuses))
    if LOCKED in table.statuses:
        gains = " It is worth what its lock is, and a + is what a free move would gain." if values else ""
        legend.append(f"* This hand's play is locked.{gains}")
    elif is_marked.any():
        legend.append("* The advisor's row: this hand hardly ever comes here, or its stored play clearly loses.")

    shown = (cells != "").any(axis=0)
    cells, shades, has_groups = cells[:, shown].tolist(), shades[:, shown], len(table.names) > _FEW_ROWS
    labels = [name + MARK * bool(mark) for name, mark in zip(table.names, is_marked, strict=True)]
    groups = table.groups if has_groups else dict.fromkeys(range(len(labels)), "")
    return Grid(
        heading=f"Seat {situation.seat} to move after {' '.join(situation.bids)}" if situation.bids else "Seat 0 opens",
        notes=table.notes,
        legend=legend,
        corner=table.row_kind,
        columns=np.array(columns)[shown].tolist(),
        rows=[Row(group, labels[n], cells[n], shades[n], table.likelihood[n]) for n, group in groups.items()],
        records=_records(table),
        total=Row("", "all hands", cells[-1], shades[-1]),
        unit="%" if values is None and table.fractions is None else "",
    )


def _shares(table: MoveTable, row: int, shares: np.ndarray) -> list[str]:
    """Whole percentages or, in an exact table, fractions or else decimals. An exact row hides nothing."""
    if table.fractions is None:
        return [f"{100 * share:.0f}{'%' if table.values else ''}" if share >= VISIBLE else "" for share in shares]
    if row == len(table.names) or table.statuses[row] != SOLVED:
        return [f"{share:#.3g}" if share >= VISIBLE else "" for share in shares]
    exact = [table.fractions[move][row] if move in table.fractions else 0 for move in table.moves]
    return [str(each or "") if len(str(each)) <= _LONGEST_FRACTION else f"{float(each):#.3g}" for each in exact]


def _explain_values(values: MoveValues, has_estimates: bool) -> list[str]:
    unit = "the chance of winning the match" if values.is_match else "dice gained on the others"
    estimates = "~ is an estimate: the solve passed this bid over, so it is priced by looking one turn ahead."
    return [
        f"'{WORTH}' is the value of the best move, in {unit}.",
        "A move that is played shows how often.",
        f"= is a tie: the move is as good, to within {values.noise:.3f}, which is the noise of the solve.",
        "A number below zero is a mistake: what the move costs against the best.",
        *([estimates] if has_estimates else []),
    ]


def _records(table: MoveTable) -> list[list[object]]:
    header: list[object] = ["seat", "history", table.row_kind, "status", "likelihood", *table.moves]
    rows = zip(table.names, table.statuses, table.likelihood, table.probabilities, strict=True)
    records = [[table.situation.seat, " ".join(table.situation.bids), *figures, *shares] for *figures, shares in rows]
    if table.values is not None:
        header += [*(f"value {move}" for move in table.moves), "tied"]
        for record, values, tied in zip(records, table.values.values, table.values.tied, strict=True):
            record += [*values, " ".join(table.moves[move] for move in np.flatnonzero(tied))]
    return [header, *records]
