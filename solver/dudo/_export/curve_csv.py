"""A convergence curve as CSV."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from dudo._errors import DudoError
from dudo._policy.curve import Curve
from dudo._storage.atomic import atomic_write
from dudo._storage.spreadsheet import line_error, read_columns, read_number

CURVE_FILE = "convergence.csv"
_COLUMNS = ("iterations", "seconds", "exploitability")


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
