"""How much sooner the engine is than the latest release, and from a warm start. All solves have default settings."""

from __future__ import annotations

import time
from functools import partial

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
    timed,
)
from benchmarks.release import PRESENT, beside_release, release_source, run_on

# Dice, rules, the release's seconds, and how many times sooner its figure is wanted.
_RACES = [
    ((5, 5), "dudo", 240, 2),
    ((3, 4), "dudo", 240, 2),
    ((2, 5), "dudo", 240, 2),
    ((5, 5), "pacos", 240, 2),
]
_TABLES = [((5, 5, 5), 300), ((5,) * 6, 300)]  # Dice and iterations.


def _solve(game: dudo.Game, **limits: float) -> tuple[float, float, float]:
    """The exploitability, the seconds of the whole call, and the peak memory."""
    compile_kernels()
    start = time.perf_counter()
    solution = dudo.solve(game, **limits)
    return solution.exploitability, time.perf_counter() - start, peak_memory()


def sooner(game: dudo.Game, seconds: float, times: float) -> Result:
    """The release runs for `seconds`, and then the present code runs to its figure, for as long at most."""
    goal, released, _ = run_on(release_source(), partial(_solve, game, seconds=seconds))
    figure, present, peak = run_on(PRESENT, partial(_solve, game, target=goal, seconds=seconds))
    ratio = f"{released / present:.1f} times sooner" if figure <= goal else f"only {scientific(figure)}"
    row = Row(
        f"`{game.rules.name}` {dice_name(game.dice)}, to the release's figure after {duration(seconds)}",
        f"{times:g} times sooner, 4 GB",
        f"{scientific(goal)} in {duration(present)}, {peak / GB:.2f} GB: {ratio}",
        bool(figure <= goal and released >= times * present and peak <= 4 * GB),
    )
    return Result([row])


def no_slower(game: dudo.Game, iterations: int) -> Result:
    runs = beside_release(partial(_solve, game, iterations=iterations), repeats=3)
    (figure, present, _), (goal, released, _) = (min(each, key=lambda run: run[1]) for each in runs)
    what = f"`{game.rules.name}` {dice_name(game.dice)}, {iterations} iterations"
    measured = f"{scientific(figure)} in {duration(present)}; the release, {scientific(goal)} in {duration(released)}"
    return Result([Row(what, "no slower than the release", measured, present <= released and figure <= goal)])


def warm_start(game: dudo.Game, given: float, target: float) -> Result:
    start = dudo.solve(game, target=given)
    dudo.solve(game, iterations=1, warm_start=start)  # compiles
    cold, warm = (timed(partial(dudo.solve, game, target=target, warm_start=each)) for each in (None, start))
    what = f"`{game.rules.name}` {dice_name(game.dice)} to {scientific(target)}, from a solution at {scientific(given)}"
    measured = f"{duration(warm)}: {cold / warm:.2f} times sooner"
    return Result([Row(what, "1.5 times sooner than from nothing", measured, cold >= 1.5 * warm)])


def _iteration(game: dudo.Game, iterations: int) -> float:
    solver = dudo.Solver(game, algorithm="cfr+")
    solver.step(1)
    start = time.perf_counter()
    solver.step(iterations)
    return (time.perf_counter() - start) / iterations


def complete_iteration(game: dudo.Game, iterations: int, times: float) -> Result:
    present, released = map(min, beside_release(partial(_iteration, game, iterations), repeats=3))
    what = f"one `cfr+` iteration on the complete tree, `{game.rules.name}` {dice_name(game.dice)}"
    measured = f"{duration(present)}: {released / present:.1f} times as fast"
    return Result([Row(what, f"{times:g} times as fast as the release", measured, released >= times * present)])


def _lever_case(name: str) -> Result:
    from benchmarks import levers  # It imports the engine's private modules, which the release lacks.

    return getattr(levers, name)()


SPEED_CASES = [
    Case("complete-1v1", "sooner", partial(complete_iteration, dudo.Game((1, 1), "openspiel"), 320, 1)),
    Case("complete-2v1", "sooner", partial(complete_iteration, dudo.Game((2, 1)), 60, 2)),
]
SCALE_CASES = [
    *(
        Case(f"sooner-{rules}-{dice_name(dice)}", "sooner", partial(sooner, dudo.Game(dice, rules), seconds, times))
        for dice, rules, seconds, times in _RACES
    ),
    *(Case(f"same-{dice_name(dice)}", "sooner", partial(no_slower, dudo.Game(dice), count)) for dice, count in _TABLES),
    Case("warm-start", "sooner", partial(warm_start, dudo.Game((3, 3)), 2e-3, 1e-3)),
    Case("levers-off", "levers", partial(_lever_case, "ablation")),
    Case("serial-share", "levers", partial(_lever_case, "serial_share")),
]
