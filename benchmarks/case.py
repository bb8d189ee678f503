"""What a benchmark case is, what it reports, and the measuring that cases share."""

from __future__ import annotations

import resource
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import dudo

GB = 1e9
_CURVE_POINTS = 40


@dataclass(frozen=True)
class Row:
    what: str
    target: str
    measured: str
    met: bool | None  # None for a figure that has no target.
    seconds: float | None = None  # What was timed, for a ratio to the release.


@dataclass(frozen=True)
class Line:
    """One curve of exploitability against seconds, for the panel of that title."""

    panel: str
    label: str
    points: list[tuple[int, float, float]]  # iterations, seconds, exploitability
    goal: tuple[float, float] | None = None  # seconds, exploitability


@dataclass(frozen=True)
class Result:
    rows: list[Row]
    lines: list[Line] = field(default_factory=list)
    figures: dict[str, Any] = field(default_factory=dict)  # Numbers that the manual's tables and plots are made of.


@dataclass(frozen=True)
class Case:
    """Cases of one group share a table in RESULTS.md."""

    name: str
    group: str
    run: Callable[[], Result]


def timed(action: Callable[[], object], repeats: int = 1) -> float:
    """The median wall time of `action`, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def time_row(what: str, seconds: float, limit: float) -> Row:
    return Row(what, duration(limit), duration(seconds), seconds <= limit, seconds)


def duration(seconds: float) -> str:
    for unit, size, start in (("min", 60, 120), ("s", 1, 0.1), ("ms", 1e-3, 1e-3)):
        if seconds >= start:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def scientific(figure: float) -> str:
    digits, power = f"{figure:.2e}".split("e")
    return f"{float(digits):g}e{int(power)}"


def peak_memory() -> float:
    """The most bytes that this process has held, plus its largest finished child. Each case has its own process."""
    peak = sum(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return peak if sys.platform == "darwin" else peak * 1024


def compile_kernels() -> None:
    """Solve one tiny game in each way, so that what is timed afterwards leaves compiling out."""
    for dice in ((1, 1), (1, 1, 1)):
        for tree in ("complete", "grown"):
            dudo.solve(dudo.Game(dice, faces=3), iterations=30, tree=tree)


def points_of(curve: dudo.Curve) -> list[tuple[int, float, float]]:
    """A few points of a curve, evenly spaced on a log scale, so that the results file stays small."""
    kept = np.unique(np.geomspace(1, len(curve.seconds), _CURVE_POINTS).round().astype(int)) - 1
    return [
        (int(curve.iterations[n]), float(f"{curve.seconds[n]:.3g}"), float(f"{curve.exploitability[n]:.3g}"))
        for n in kept
    ]


def dice_name(dice: tuple[int, ...]) -> str:
    return "v".join(map(str, dice))


def solve_case(game: dudo.Game, target: float, seconds: float, memory: float = 4 * GB) -> Result:
    """Whether default settings reach `target` within the time and memory. The time is that of the whole call."""
    compile_kernels()
    start = time.perf_counter()
    solution = dudo.solve(game, target=target, seconds=seconds)
    return solve_result(solution, time.perf_counter() - start, target, seconds, memory)


def solve_result(solution: dudo.Solution, wall: float, target: float, seconds: float, memory: float) -> Result:
    game, peak = solution.game, peak_memory()
    rules = game.rules.name + (" palifico" if game.palifico else "")
    measured = f"{scientific(solution.exploitability)} in {duration(wall)}, {peak / GB:.2f} GB"
    if game.seats == 2:
        measured += "; value {:+.6f} to {:+.6f}".format(*solution.bounds)
    row = Row(
        f"`{rules}` {dice_name(game.dice)}",
        f"{scientific(target)} in {duration(seconds)}, {memory / GB:g} GB",
        measured,
        bool(solution.exploitability <= target and wall <= seconds and peak <= memory),
        wall if solution.converged else None,
    )
    line = Line(dice_name(game.dice), f"{rules}, to {scientific(target)}", points_of(solution.curve), (seconds, target))
    figures = {"rules": rules, "dice": game.dice, "exploitability": solution.exploitability, "seconds": wall}
    return Result([row], [line], figures | {"memory": peak, "bounds": solution.bounds if game.seats == 2 else None})
