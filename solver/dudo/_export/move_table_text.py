"""A table as text: for the terminal, and as CSV, Markdown and LaTeX."""

from __future__ import annotations

import csv
import io
import re
import textwrap
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction

import numpy as np

from dudo._export.cells import literal_markdown, safe_cell
from dudo._export.move_table_grid import Grid

_WIDTH = 100
_PAGE_ROWS = 40  # fit on one page of LaTeX
_MISTAKES_LISTED = 3


def table_text(grid: Grid, title: str) -> str:
    """Each group under its own header, and then the total."""
    lines = [title, grid.heading, *(textwrap.fill(note, _WIDTH) for note in grid.notes), ""]
    if len(grid.columns) == 1 and grid.worth is None:
        return "\n".join([*lines, f"Every hand: {grid.columns[0]} 100%"])

    starts, legend = _row_starts(grid), list(grid.legend)
    cells = [[str(cell or ".") for cell in row] for row in grid.cells]
    widths = np.array([max(4, *map(len, column)) + 1 for column in zip(grid.columns, *cells, strict=True)])

    def block(rows: np.ndarray) -> list[str]:
        """As many columns as fit or, if that would leave out a move that is played, a list of moves for each row."""
        ranked = grid.ranked_columns(rows)
        fits = len(starts[-1]) + np.cumsum(widths[ranked]) <= _WIDTH
        if any(grid.cells[row][column] and grid.shades[row, column] > 0 for row in rows for column in ranked[~fits]):
            return [f"{starts[-1]}  moves", *(_listed(grid, row, starts[row]) for row in rows)]
        columns = np.sort(ranked[fits])
        texts = [(starts[-1], grid.columns), *((starts[row], cells[row]) for row in rows)]
        return [start + "".join(text[column].rjust(widths[column]) for column in columns) for start, text in texts]

    groups, total = list(grid.groups), np.array([len(cells) - 1])
    if grid.likelihood is None:
        legend.append("A dot is never, or under 0.5%.")
    else:
        groups = [*groups, ("", total)] if len(groups) > 1 else [("", np.append(groups[0][1], total))]
        legend.append("A dot is never, or under 0.5%. 'likely' is the chance of holding the hand here.")
        legend += ["--values shows which other moves are as good, and what the rest cost."] * (grid.worth is None)
    for name, rows in groups:
        lines += [*filter(None, [name]), *block(rows), ""]
    return "\n".join([*lines, *legend])


def _row_starts(grid: Grid) -> list[str]:
    """Each row's label and own figures, all of one width. The last is the header's."""
    width = max(map(len, [*grid.labels, grid.corner]))
    parts = [[label.ljust(width) for label in (*grid.labels, grid.corner)]]
    if grid.likelihood is not None:
        parts.append([f"{text:>8}" for text in (*(f"{each:.2%}" for each in grid.likelihood[:-1]), "100%", "likely")])
    if grid.worth is not None:
        parts.append([f"{text:>7}" for text in (*grid.worth, "worth")])
    return list(map("".join, zip(*parts, strict=True)))


def _listed(grid: Grid, row: int, start: str) -> str:
    """A row's moves, best first, with only the cheapest of its mistakes."""
    columns = [column for column in np.argsort(-grid.shades[row], kind="stable") if grid.cells[row][column]]
    kept = columns[: np.count_nonzero(grid.shades[row, columns] >= 0) + _MISTAKES_LISTED]
    listed = ", ".join(f"{grid.columns[column]}_{grid.cells[row][column]}{grid.unit}" for column in kept)
    indent = f"{start}  "
    return textwrap.fill(listed, _WIDTH, initial_indent=indent, subsequent_indent=" " * len(indent)).replace("_", " ")


def table_csv(records: Iterable[Sequence[object]], title: str | None = None) -> str:
    """The records, under the title if there is one. Numbers are decimals: a spreadsheet would read 1/4 as a date."""
    file = io.StringIO()
    if title:
        # Quoted, because a spreadsheet that splits on semicolons would otherwise find a new cell in the title.
        csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL).writerow([safe_cell(title)])
    rows = ([f"{cell:.10g}" if isinstance(cell, float) else cell for cell in record] for record in records)
    csv.writer(file, lineterminator="\n").writerows(rows)
    return file.getvalue().removesuffix("\n")


def table_markdown(grid: Grid, title: str) -> str:
    table, notes = _tabulate(grid, "pipe", str, literal_markdown), " ".join([*grid.notes, *grid.legend])
    return "\n\n".join([f"### {literal_markdown(title)}", grid.heading, table, literal_markdown(notes)])


def table_latex(grid: Grid, title: str) -> str:
    """A `tabular`, or a `longtable` if one page is too short. The title and the notes are comments above it."""

    def fraction(value: Fraction) -> str:
        return str(value) if value.denominator == 1 else rf"$\frac{{{value.numerator}}}{{{value.denominator}}}$"

    def literal(text: str) -> str:
        text = re.sub(r"(\d+)x(\d+)", r"$\1 \\times \2$", text)
        return text.replace("%", r"\%").replace("~", r"$\sim$").replace("-", "$-$")

    comments, table = [title, grid.heading, *grid.notes, *grid.legend], _tabulate(grid, "latex_raw", fraction, literal)
    if sum(len(rows) for _, rows in grid.groups) > _PAGE_ROWS:
        comments.append(r"It needs \usepackage{longtable}.")
        table = table.replace("{tabular}", "{longtable}").replace("\\\\\n\\hline", "\\\\\n\\hline\n\\endhead", 1)
    return "\n".join([*(f"% {line}" for line in comments), table])


def _tabulate(grid: Grid, style: str, fraction: Callable[[Fraction], str], literal: Callable[[str], str]) -> str:
    from tabulate import tabulate  # slow to import

    lines = [["group", grid.corner, *["worth"] * (grid.worth is not None), *grid.columns]]
    for name, rows in grid.groups:
        for row in rows.tolist():
            worth = [] if grid.worth is None else [grid.worth[row]]
            lines.append([name if row == rows[0] else "", grid.labels[row], *worth, *grid.cells[row]])
    first = 0 if len(grid.groups) > 1 else 1
    headers, *body = (
        [literal(cell) if isinstance(cell, str) else fraction(cell) for cell in line[first:]] for line in lines
    )
    align = ["left", "left", *["right"] * (len(lines[0]) - 2)][first:]
    return str(tabulate(body, headers, style, disable_numparse=True, colalign=align))
