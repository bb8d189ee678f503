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
        return [
            {"iterations": int(iterations), "seconds": float(seconds), "exploitability": float(exploitability)}
            for iterations, seconds, exploitability in zip(
                self.iterations, self.seconds, self.exploitability, strict=True
            )
        ]

    def _cells(self) -> tuple[list[str], list[list[str]]]:
        rows = [
            [f"{row['iterations']}", f"{row['seconds']:.3f}", f"{row['exploitability']:.3e}"] for row in self.rows()
        ]
        return ["iterations", "seconds", "exploitability"], rows
