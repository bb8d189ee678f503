"""How much sooner the engine is than release 0.1.0, and the longest solve. All have default settings."""

from __future__ import annotations

import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import dudo
from benchmarks.case import (
    GB,
    Case,
    Result,
    Row,
    compile_kernels,
    dice_name,
    duration,
    peak_memory,
    scientific,
    solve_result,
)
from benchmarks.release import PRESENT, beside_release, release_source, run_on

# Dice, rules, the release's seconds, and how many times sooner its figure is wanted.
_RACES = [
    ((5, 5), "dudo", 120, 3),
    ((5, 5), "pacos", 120, 3),
    ((3, 3), "dudo", 60, 2),
    ((2, 5), "dudo", 60, 2),
    ((5, 5, 5), "dudo", 60, 3),
    ((5,) * 6, "dudo", 60, 3),
]


def _solve(game: dudo.Game, target: float | None, seconds: float) -> tuple[float, float, float]:
    """The exploitability, the seconds of the whole call, and the peak memory."""
    compile_kernels()
    start = time.perf_counter()
    solution = dudo.solve(game, target=target, seconds=seconds)
    return solution.exploitability, time.perf_counter() - start, peak_memory()


def sooner(game: dudo.Game, seconds: float, times: float) -> Result:
    """The release runs for `seconds`, and then the present code runs to its figure, for as long at most."""
    goal, released, _ = run_on(release_source(), partial(_solve, game, None, seconds))
    figure, present, peak = run_on(PRESENT, partial(_solve, game, goal, seconds))
    ratio = f"{released / present:.1f} times sooner" if figure <= goal else f"only {scientific(figure)}"
    row = Row(
        f"`{game.rules.name}` {dice_name(game.dice)}, to the release's figure after {duration(seconds)}",
        f"{times:g} times sooner, 4 GB",
        f"{scientific(goal)} in {duration(present)}, {peak / GB:.2f} GB: {ratio}",
        bool(figure <= goal and released >= times * present and peak <= 4 * GB),
    )
    return Result([row])


def who_is_ahead(game: dudo.Game, target: float, seconds: float, most_seconds: float) -> Result:
    """A solve for `target` within `seconds`, resumed for two and three times as long until its bounds exclude zero."""

    def is_known(bounds: tuple[float, float]) -> bool:
        return not bounds[0] <= 0 <= bounds[1]

    def show(progress: Any) -> None:
        print(f"  {duration(progress.seconds)}, {progress.iterations:,} iterations: {progress}", flush=True)

    compile_kernels()
    with tempfile.TemporaryDirectory() as folder:
        solve = partial(dudo.solve, game, resume=Path(folder) / "checkpoint.npz", progress=show)
        start = time.perf_counter()
        solution, stretch = solve(target=target, seconds=seconds), seconds
        (first,) = solve_result(solution, solution.seconds, target, seconds, 4 * GB).rows
        while not is_known(solution.bounds) and (left := most_seconds - (time.perf_counter() - start)) > seconds / 10:
            stretch += seconds
            del solution  # Its strategy would count towards the peak.
            solution = solve(seconds=min(stretch, left))
    whole = solve_result(solution, time.perf_counter() - start, target, seconds, 4 * GB)
    what, wanted = f"{first.what}, until it is known who is ahead", f"bounds that exclude 0 in {duration(most_seconds)}"
    whole.rows[:] = [first, Row(what, wanted, whole.rows[0].measured, is_known(solution.bounds))]
    return whole


def _iteration(game: dudo.Game, iterations: int) -> float:
    solver = dudo.Solver(game, algorithm="cfr+")
    solver.step(1)
    start = time.perf_counter()
    solver.step(iterations)
    return (time.perf_counter() - start) / iterations


def complete_iteration(game: dudo.Game, iterations: int) -> Result:
    present, released = map(min, beside_release(partial(_iteration, game, iterations), repeats=3))
    what = f"one `cfr+` iteration on the complete tree, `{game.rules.name}` {dice_name(game.dice)}"
    measured = f"{duration(present)}: {released / present:.1f} times as fast"
    return Result([Row(what, "no slower than the release", measured, present <= released)])


def _lever_case(name: str) -> Result:
    from benchmarks import levers  # It imports the engine's private modules, which the release lacks.

    return getattr(levers, name)()


SPEED_CASES = [
    Case("complete-1v1", "sooner", partial(complete_iteration, dudo.Game((1, 1), "openspiel"), 320)),
    Case("complete-2v1", "sooner", partial(complete_iteration, dudo.Game((2, 1)), 60)),
]
SCALE_CASES = [
    *(
        Case(f"sooner-{rules}-{dice_name(dice)}", "sooner", partial(sooner, dudo.Game(dice, rules), seconds, times))
        for dice, rules, seconds, times in _RACES
    ),
    Case("levers-off", "levers", partial(_lever_case, "ablation")),
    Case("serial-share", "levers", partial(_lever_case, "serial_share")),
]
