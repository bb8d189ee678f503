"""The convergence of a solve."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from dudo._policy.display import Displayed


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
