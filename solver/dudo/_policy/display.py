"""Results that print their numbers, and show as tables in a notebook."""

from __future__ import annotations

from abc import ABC, abstractmethod

_ROWS_AT_EACH_END = 30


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
