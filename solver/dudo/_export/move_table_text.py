"""A table as text: for the terminal, and as CSV, Markdown and LaTeX."""

import csv
import io
import re
import textwrap
from collections.abc import Callable
from itertools import groupby

import numpy as np
from tabulate import tabulate

from dudo._export.cells import literal_markdown, safe_cell
from dudo._export.move_table_grid import MARK, WORTH, Grid, Row

_WIDTH, _WIDTH_WITH_VALUES = 100, 120  # characters of a terminal
_PAGE_ROWS = 40  # fit on one page of LaTeX
_MISTAKES_LISTED = 3  # for a row that has no room for them all


def table_text(grid: Grid, title: str) -> str:
    """Each group under its own header, and then the total."""
    head = "\n".join([title, grid.heading, *(textwrap.fill(note, _WIDTH) for note in grid.notes)])
    if len(grid.columns) == 1 and not any(row.label.endswith(MARK) for row in grid.rows):
        return f"{head}\n\nEvery hand: {grid.columns[0]} 100%"
    rows, legend = grid.rows, [*grid.legend, "A dot is never, or under 0.5%."]
    if grid.total:
        rows = [*rows, grid.total]
        legend[-1] += " 'likely' is the chance of holding the hand here."
        if WORTH not in grid.columns:
            legend.append("--values shows which other moves are as good, and what the rest cost.")
    blocks = [f"{name}\n{_block(grid, list(group))}".lstrip() for name, group in groupby(rows, lambda row: row.group)]
    return "\n\n".join([head, *blocks, "\n".join(legend)])


def _block(grid: Grid, rows: list[Row]) -> str:
    """As many columns as fit or, if that would leave out a move that is played, a list of moves for each row."""
    labels = [[grid.corner, "likely"], *([row.label, f"{row.likelihood:.2%}"] for row in rows)]
    starts = np.array(labels)[:, : 2 if grid.total else 1]
    cells = np.array([grid.columns, *([cell or "." for cell in row.cells] for row in rows)])
    room = (_WIDTH_WITH_VALUES if WORTH in grid.columns else _WIDTH) - (np.char.str_len(starts).max(axis=0) + 2).sum()
    ranked = grid.ranked_columns(rows)
    fits = np.cumsum(np.char.str_len(cells).max(axis=0)[ranked] + 2) <= room
    if any(row.cells[column] and row.shades[column] > 0 for row in rows for column in ranked[~fits]):
        lines = np.column_stack([starts, ["moves", *(_listed(grid, row, room) for row in rows)]])
        return str(tabulate(lines, tablefmt="plain", disable_numparse=True))
    lines = np.column_stack([starts, cells[:, np.sort(ranked[fits])]])
    return str(tabulate(lines, tablefmt="plain", disable_numparse=True, stralign="right", colalign=["left"]))


def _listed(grid: Grid, row: Row, width: int) -> str:
    """A row's moves, best first, with only the cheapest of its mistakes."""
    columns = [column for column in grid.ranked_columns([row]) if row.cells[column]]
    kept = columns[: np.count_nonzero(row.shades[columns] >= 0) + _MISTAKES_LISTED]
    listed = ", ".join(f"{grid.columns[column]}_{row.cells[column]}{grid.unit}" for column in kept)
    return textwrap.fill(listed, width).replace("_", " ")  # The underscores keep each move beside its share.


def table_csv(grid: Grid, title: str | None) -> str:
    """The records, under the title if there is one. Numbers are decimals: a spreadsheet would read 1/4 as a date."""
    file = io.StringIO()
    if title:
        # Quoted, because a spreadsheet that splits on semicolons would otherwise find a new cell in the title.
        csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL).writerow([safe_cell(title)])
    rows = ([f"{cell:.10g}" if isinstance(cell, float) else cell for cell in record] for record in grid.records)
    csv.writer(file, lineterminator="\n").writerows(rows)
    return file.getvalue().removesuffix("\n")


def table_markdown(grid: Grid, title: str) -> str:
    table, notes = _marked_up(grid, "pipe", literal_markdown), " ".join([*grid.notes, *grid.legend])
    return "\n\n".join([f"### {literal_markdown(title)}", grid.heading, table, literal_markdown(notes)])


def table_latex(grid: Grid, title: str) -> str:
    """A `tabular`, or a `longtable` if one page is too short. The title and the notes are comments above it."""
    comments, table = [title, grid.heading, *grid.notes, *grid.legend], _marked_up(grid, "latex_raw", _as_latex)
    if len(grid.rows) > _PAGE_ROWS:
        comments.append(r"It needs \usepackage{longtable}.")
        table = table.replace("{tabular}", "{longtable}").replace("\\\\\n\\hline", "\\\\\n\\hline\n\\endhead", 1)
    return "\n".join([*(f"% {line}" for line in comments), table])


def _as_latex(text: str) -> str:
    text = re.sub(r"(\d+)x(\d+)", r"$\1 \\times \2$", text)
    text = re.sub(r"(\d+)/(\d+)", r"$\\frac{\1}{\2}$", text)
    return text.replace("%", r"\%").replace("~", r"$\sim$").replace("-", "$-$")


def _marked_up(grid: Grid, style: str, escape: Callable[[str], str]) -> str:
    lines = [["group", grid.corner, *grid.columns]]
    for name, rows in groupby(grid.rows, lambda row: row.group):
        lines += [["" if number else name, row.label, *row.cells] for number, row in enumerate(rows)]
    first = 0 if grid.rows[0].group else 1
    headers, *body = ([escape(cell) for cell in line[first:]] for line in lines)
    return str(tabulate(body, headers, style, disable_numparse=True, stralign="right", colalign=["left"] * (2 - first)))
