"""Keep each case's latest result in results/SUITE.json, and list them all beside their targets in RESULTS.md."""

from __future__ import annotations

import json
import os
import platform
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

import dudo
from benchmarks.case import Case, Result, Row
from benchmarks.release import COMMIT
from dudo._storage.atomic import atomic_write

Stored = dict[str, Any]  # A `Result` as JSON, with where and when it was measured.

_FORMAT = 1
_VERDICTS = {True: "yes", False: "**no**", None: ""}


class Results:
    """The stored results of every suite, in a folder."""

    def __init__(self, folder: Path, suites: Mapping[str, Sequence[Case]]) -> None:
        self._folder, self._suites = folder, suites

    def record(self, suite: str, case: Case, result: Result, released: Result | None = None) -> None:
        """Replace the case's result. `released` is that of the release, run beside it."""
        about = {"date": str(date.today()), "machine": _machine(), "dudo": dudo.__version__}
        beside = {"release": against_release(result, released)} if released else {}
        stored = self._read(suite) | {case.name: about | asdict(result) | beside}
        names = [known.name for known in self._suites[suite] if known.name in stored]
        entries = ",\n".join(f"{json.dumps(name)}: {json.dumps(stored[name])}" for name in names)
        with atomic_write(self._folder / "results" / f"{suite}.json") as file:
            file.write(f'{{"version": {_FORMAT}, "cases": {{\n{entries}\n}}}}\n')

    def measured(self) -> list[Stored]:
        """Every stored result in the order of the suites, with its case's `suite`, `group` and `name`."""
        return [
            stored[case.name] | {"suite": suite, "group": case.group, "name": case.name}
            for suite, cases in self._suites.items()
            for stored in [self._read(suite)]
            for case in cases
            if case.name in stored
        ]

    def write_page(self) -> Path:
        """Write RESULTS.md, with a table for each group."""
        measured = self.measured()
        text = "# Targets and results\n\n`make bench` and `make bench-scale` write this page. "
        text += "[The manual](../docs/benchmarks.md) says what to expect, and how it is measured.\n"
        for suite, cases in self._suites.items():
            for group in dict.fromkeys(case.group for case in cases):
                results = [result for result in measured if (result["suite"], result["group"]) == (suite, group)]
                text += f"\n## `{suite} {group}`\n"
                if results:
                    text += f"\n{_targets_table(results)}\n{provenance(results)}\n"
                done = {result["name"] for result in results}
                if missing := [case.name for case in cases if case.group == group and case.name not in done]:
                    text += f"\nNot measured: {', '.join(missing)}.\n"
        with atomic_write(self._folder / "RESULTS.md") as file:
            file.write(text)
        return self._folder / "RESULTS.md"

    def _read(self, suite: str) -> dict[str, Stored]:
        path = self._folder / "results" / f"{suite}.json"
        stored = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
        return stored["cases"] if stored.get("version") == _FORMAT else {}


def against_release(result: Result, released: Result) -> list[str]:
    """For each row, what the release measured, and the ratio of the times where both have one."""

    def compare(now: Row, then: Row) -> str:
        ratio = f" ({then.seconds / now.seconds:.2f} times as long)" if now.seconds and then.seconds else ""
        return then.measured + ratio

    if len(result.rows) != len(released.rows):
        return [""] * len(result.rows)
    return list(map(compare, result.rows, released.rows))


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(cells) + " |\n" for cells in (header, *rows)]
    return "".join([lines[0], "|---" * len(header) + "|\n", *lines[1:]])


def provenance(results: Sequence[Stored]) -> str:
    versions = sorted({result["dudo"] for result in results})
    dates, machines = (sorted({result[key] for result in results}) for key in ("date", "machine"))
    return f"Measured with dudo {' and '.join(versions)} on {', '.join(dates)}: {'; '.join(machines)}."


def _targets_table(results: Sequence[Stored]) -> str:
    header = ["what", "target", "measured", "met", f"release {COMMIT}"]
    width = 5 if any("release" in result for result in results) else 4
    rows = [
        [row["what"], row["target"], row["measured"], _VERDICTS[row["met"]], released][:width]
        for result in results
        for row, released in zip(result["rows"], result.get("release", [""] * len(result["rows"])), strict=True)
    ]
    return markdown_table(header[:width], rows)


def _machine() -> str:
    about = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", about.read_text()) if about.exists() else None
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    processor = model[1] if model else platform.machine()
    return (
        f"{cores} core{'s' * (cores != 1)} of {processor}, Python {platform.python_version()}, Numba {version('numba')}"
    )
