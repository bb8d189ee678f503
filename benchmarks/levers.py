"""What each of the engine's levers is worth: the same solve with one of them taken away.

A lever that changes the tree shows in the exploitability. One that leaves the iterations as they were shows in the time
for a fixed number of them. Times drift by a third from run to run, so a short solve is timed by its best of three.
"""

from __future__ import annotations

import tempfile
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import replace
from functools import partial
from unittest import mock

import numba
import numpy as np

import dudo
from benchmarks.case import Result, Row, compile_kernels, dice_name, duration, scientific
from benchmarks.release import PRESENT, run_on
from dudo._engine import workspace
from dudo._engine.cfr import regret_matching, trainer, walk
from dudo._engine.growth import low_bids
from dudo._engine.jit.compiling import inlined
from dudo._solve import restarts, settling, setup
from dudo._solve.driver import Driver
from dudo._solve.setup import choose_setup
from dudo._solve.subgame import Subgame

Patch = Callable[[], AbstractContextManager[object]]


def _compiled_with(name: str, value: object, *modules: object) -> ExitStack:
    """A lever that is compiled in. Its kernels go to a folder of their own."""
    stack = ExitStack()
    stack.enter_context(
        mock.patch.object(numba.config, "CACHE_DIR", stack.enter_context(tempfile.TemporaryDirectory()))
    )
    for module in modules:
        stack.enter_context(mock.patch.object(module, name, value))
    return stack


def _no_prefetch() -> ExitStack:
    return _compiled_with("prefetch", inlined(lambda row, start: None), regret_matching, walk, workspace)


def _every_hand_live() -> ExitStack:
    return _compiled_with("is_double", inlined(lambda row: True), regret_matching, workspace)


def _duel_with(**changes: float) -> AbstractContextManager[object]:
    return mock.patch.object(restarts, "_FOR_TWO", replace(restarts._FOR_TWO, **changes))


def _no_fixed_payoffs() -> AbstractContextManager[object]:
    tables = Subgame.tables

    def without(subgame: Subgame, dtype: object) -> object:
        made = tables(subgame, dtype)
        made.fixed_payoff.fill(np.nan)
        return made

    return mock.patch.object(Subgame, "tables", without)


def _no_pressure() -> AbstractContextManager[object]:
    return mock.patch.object(trainer, "_PRESSURE_STEP", 1.0)


def _no_sweep() -> AbstractContextManager[object]:
    return mock.patch.object(setup, "_MOST_SWEPT", 0)


def _no_openings() -> AbstractContextManager[object]:
    return mock.patch.object(restarts.RestartSchedule, "least_lag", np.inf)


_DUEL, _SIX, _SMALL = dudo.Game((5, 5)), dudo.Game((5,) * 6), dudo.Game((1, 1), "openspiel")
_SIX_DICE = dudo.Game((3, 3))
_SHORT = 12.0  # seconds
# The lever, how to take it away, the game, and the limits of the solve.
_LEVERS: list[tuple[str, Patch, dudo.Game, dict[str, object]]] = [
    ("low bids", partial(mock.patch.object, low_bids, "_FEW_BIDS", 10**6), _DUEL, {"target": 1.5e-2, "seconds": 12}),
    ("the coarser low bids", partial(mock.patch.object, low_bids, "_LIKELY", 1), _DUEL, {"seconds": 60}),
    (
        "growing faster",
        partial(mock.patch.object, restarts, "_FOR_MOST_BIDS", restarts._FOR_TWO),
        _DUEL,
        {"seconds": 60},
    ),
    ("exploring", partial(_duel_with, tremble=1e-9), _SIX_DICE, {"iterations": 3200}),
    ("the exploiter's openings", _no_openings, _SIX_DICE, {"iterations": 3200}),
    ("easing in", partial(_duel_with, easing_in=0.0), _SIX_DICE, {"iterations": 3200}),
    ("settling", partial(mock.patch.object, settling, "_YOUNGEST", 10**9), _SIX_DICE, {"seconds": 15}),
    ("live hands", _every_hand_live, _DUEL, {"iterations": 300}),
    ("repacking", partial(mock.patch.object, trainer, "_REPACK_FROM", np.inf), _DUEL, {"iterations": 300}),
    ("prefetching", _no_prefetch, _DUEL, {"iterations": 300}),
    ("sharing a walk", partial(mock.patch.object, trainer, "_SPLIT_FROM", np.inf), _DUEL, {"iterations": 300}),
    ("sharing a walk", partial(mock.patch.object, trainer, "_SPLIT_FROM", np.inf), _SIX, {"iterations": 300}),
    ("fixed payoffs", _no_fixed_payoffs, _SIX, {"iterations": 300}),
    ("sweeping by groups", _no_sweep, _SMALL, {"iterations": 2000, "algorithm": "cfr+"}),
    ("pressure", _no_pressure, _SIX_DICE, {"iterations": 2400, "memory": 6_000_000}),
]


def _solve(lever: int, taken_away: bool) -> tuple[float, float]:
    _, patch, game, limits = _LEVERS[lever]
    with patch() if taken_away else nullcontext():
        dudo.solve(game, **limits | {"iterations": 1})
        runs: list[tuple[float, float]] = []
        while not runs or (len(runs) < 3 and runs[0][1] < _SHORT):
            start = time.perf_counter()
            runs.append((dudo.solve(game, **limits).exploitability, time.perf_counter() - start))
        return min(runs, key=lambda run: run[1])


def ablation() -> Result:
    rows, whole = [], {}
    for index, (lever, _, game, limits) in enumerate(_LEVERS):
        solve = game, *limits.items()
        if solve not in whole:
            whole[solve] = run_on(PRESENT, partial(_solve, index, False))
        results = whole[solve], run_on(PRESENT, partial(_solve, index, True))
        with_it, without = (f"{scientific(figure)} in {duration(seconds)}" for figure, seconds in results)
        rows.append(Row(f"{lever}, {dice_name(game.dice)}", "", f"{with_it}; without, {without}", None))
    return Result(rows)


def _serial_share(game: dudo.Game, iterations: int) -> Row:
    """What only one thread does in the largest tree: its nodes outside the tasks, and changing and repacking it."""
    driver = Driver(Subgame(game), choose_setup(game, threads=1))
    driver.step(iterations)
    largest = max(driver.state.trainers, key=lambda each: each.size)
    walking, walk_all = [0.0], largest._walk

    def timed_walk(*arguments: object) -> None:
        start = time.perf_counter()
        walk_all(*arguments)
        walking[0] += time.perf_counter() - start

    start = time.perf_counter()
    with mock.patch.object(largest, "_walk", timed_walk):
        largest.step(60)
    growing = 1 - walking[0] / (time.perf_counter() - start)

    largest.repack()
    largest._walk(1, False, None, 1)
    sizes, parents = (largest.tree.nodes[name][: largest.tree.used["nodes"]] for name in ("size", "parent"))
    most = largest.tree.settings["task_size"]
    is_task = (sizes <= most) & (sizes * walk.SMALLEST_TASK > most) & (sizes[parents] > most)
    outside = 1 - sizes[is_task].sum() / sizes[0]
    measured = (
        f"{outside:.1%} of the nodes lie outside the {is_task.sum()} tasks; growing takes {growing:.1%} of the time"
    )
    return Row(f"the serial part, {dice_name(game.dice)} after {iterations:,} iterations", "", measured, None)


def serial_share() -> Result:
    compile_kernels()
    return Result([_serial_share(_DUEL, 600), _serial_share(_SIX, 600)])
