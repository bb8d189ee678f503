"""Read a CSV file's named columns, however a spreadsheet has saved it."""

import csv
import io
import math
import os
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from dudo._errors import DudoError
from dudo._game.text_file import find_encoding
from dudo._storage.atomic import explain

_DELIMITERS = ",;\t|"
_TITLE_LINES = 100  # How far down the file the header may be.
_SAMPLE_BYTES = 1 << 22  # The encoding is judged by this much.
_MOST_BYTES = 2_000_000_000  # The longest strategy that dudo writes is shorter.
_LONGEST_LINE = 1_000_000  # so that a file with no line ends is not read whole

Row = tuple[int, list[str]]


def read_columns(path: str | Path, names: Sequence[str], optional: Sequence[str] = ()) -> Iterator[Row]:
    """Yield the line number, and the cells under `names`, of each row that is not blank.

    The header is the first line that has every name, in any order or letter case. It also settles the delimiter.
    Where it lacks one of the `optional` names, those cells are empty.
    """
    lines, needed = _read_lines(path), [name for name in names if name not in optional]
    header_line, delimiter, header = _find_header(path, lines, needed)
    for name in names:
        if header.count(name) > 1:
            raise line_error(path, header_line, f"two columns are named {name!r}")
    columns, key = [header.index(name) if name in header else len(header) for name in names], names.index(needed[0])
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            line = header_line + reader.line_num
            if len(row) > len(header) and "".join(row[len(header) :]).strip():
                problem = f"more cells than the header has; put a cell that holds {delimiter!r} in quotes"
                raise line_error(path, line, problem)
            row += [""] * (len(header) + 1 - len(row))
            cells = [row[column].strip() for column in columns]
            if any(cells) and cells[key].lower() != names[key]:  # Joined files repeat the header.
                yield line, cells
    except csv.Error as error:
        raise line_error(path, header_line + reader.line_num, str(error)) from None


def read_number(text: str, what: str) -> float:
    """A finite number, written as 0.25, 0,25, 25%, 2.5E-01 or 1/4."""
    number, _, divisor = text.removesuffix("%").replace(",", ".").partition("/")
    try:
        value = float(number) / float(divisor or 1) / (100 if text.endswith("%") else 1)
    except (ValueError, ZeroDivisionError):
        value = math.nan
    if not math.isfinite(value):
        raise DudoError(f"the {what} must be a number, not {text!r}")
    return value


def line_error(path: str | Path, line: int, problem: object) -> DudoError:
    return DudoError(f"{path}, line {line}: {problem}")


def _read_lines(path: str | Path) -> Iterator[str]:
    """The file's lines as text, read as they are asked for."""
    try:
        with open(path, "rb", buffering=_SAMPLE_BYTES) as file:
            if os.fstat(file.fileno()).st_size > _MOST_BYTES:
                raise DudoError(f"{path} is too large: a CSV file may have up to {_MOST_BYTES / 1e9:g} GB")
            sample = file.peek()  # type: ignore[attr-defined]
            if sample.startswith(b"PK\x03\x04"):
                raise DudoError(f"{path} is a workbook or an archive, not CSV text")
            end = len(sample)
            while len(sample) == _SAMPLE_BYTES and end and sample[end - 1] > 127:
                end -= 2  # A sample must not end inside a character.
            text = io.TextIOWrapper(file, find_encoding(sample[:end]), errors="replace", newline="")
            for number, line in enumerate(iter(partial(text.readline, _LONGEST_LINE + 1), ""), 1):
                if len(line) > _LONGEST_LINE:
                    raise line_error(path, number, f"a line may have up to {_LONGEST_LINE:,} characters")
                yield line.removeprefix("\ufeff")
    except OSError as error:
        raise DudoError(f"cannot read {path}: {explain(error)}") from None


def _find_header(path: str | Path, lines: Iterator[str], names: Sequence[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(islice(lines, _TITLE_LINES), 1):
        for delimiter in _DELIMITERS:
            header = [cell.strip().strip('"').strip().lower() for cell in line.split(delimiter)]
            if set(names) <= set(header):
                while not header[-1]:
                    header.pop()  # A stray cell under no name is a mistake, such as half of an unquoted 0,25.
                return number, delimiter, header
    raise DudoError(f"{path} has no header row with the columns {','.join(names)}")
