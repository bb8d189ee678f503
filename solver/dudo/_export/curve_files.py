"""The numbers of convergence curves: one curve as CSV and back, and several as CSV, Markdown or LaTeX."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dudo._errors import DudoError
from dudo._export.cells import literal_markdown, safe_cell
from dudo._policy.table import Curve
from dudo._storage.atomic import atomic_write
from dudo._storage.spreadsheet import line_error, read_columns, read_number

CURVE_FILE = "convergence.csv"
_COLUMNS = ("iterations", "seconds", "exploitability")
_STYLES = {".csv": "csv", ".md": "pipe", ".tex": "latex"}  # but for the first, as `tabulate` names them

Row = list[str | int | float | None]


def write_curve(curve: Curve, path: str | Path) -> None:
    with atomic_write(path) as file:
        file.write(",".join(_COLUMNS) + "\n")
        for iterations, seconds, figure in zip(curve.iterations, curve.seconds, curve.exploitability, strict=True):
            file.write(f"{int(iterations)},{seconds:.6g},{float(figure)!r}\n")


def read_curve(path: str | Path) -> Curve:
    points = []
    for line, cells in read_columns(path, _COLUMNS):
        try:
            points.append([read_number(cell, name) for cell, name in zip(cells, _COLUMNS, strict=True)])
        except DudoError as error:
            raise line_error(path, line, error) from None
    if not points:
        raise DudoError(f"{path} has no rows under its header")
    iterations, seconds, exploitability = np.array(points).T
    return Curve(iterations.astype(np.int64), seconds, exploitability)


def table_style(path: str | Path) -> str:
    """The format that a file's name asks for. Call it before slow work, to refuse a bad name early."""
    if (suffix := Path(path).suffix.lower()) not in _STYLES:
        raise DudoError(f"cannot tell what format {path} should have: end its name in .csv, .md or .tex")
    return _STYLES[suffix]


def every_point(labels: Sequence[str], curves: Sequence[Curve]) -> list[Row]:
    """A header, and a row for each measurement of each curve."""
    points = [[label, *row.values()] for label, curve in zip(labels, curves, strict=True) for row in curve.rows()]
    return [["curve", *_COLUMNS], *points]


def at_iterations(labels: Sequence[str], curves: Sequence[Curve], iterations: Sequence[int]) -> list[Row]:
    """A header, and each curve's exploitability at those very iterations. None where it was not measured."""
    rows: list[Row] = [["iterations", *labels]]
    measured = [{row["iterations"]: row["exploitability"] for row in curve.rows()} for curve in curves]
    return rows + [[t, *(figures.get(t) for figures in measured)] for t in iterations]


def write_rows(rows: Sequence[Row], path: str | Path) -> None:
    """CSV keeps every digit. The other formats are for reading, and keep four."""
    from tabulate import tabulate  # slow to import

    style = table_style(path)
    with atomic_write(path) as file:
        if style == "csv":
            safe = ([safe_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
            csv.writer(file, lineterminator="\n").writerows(safe)
        else:
            header, *body = ([_text(cell, style) for cell in row] for row in rows)
            print(tabulate(body, header, style, stralign="right", disable_numparse=True), file=file)


def _text(cell: str | int | float | None, style: str) -> str:
    if isinstance(cell, str):
        line = " ".join(cell.split())
        return literal_markdown(line) if style == "pipe" else line  # `tabulate` escapes LaTeX itself.
    return "" if cell is None else f"{cell:.3e}" if isinstance(cell, float) else str(cell)
