"""Race OpenSpiel's C++ CFR+ and LiteEFG on the four games of the ReBeL paper, under OpenSpiel's rules.

The targets are for one die each, and that for one iteration is for OpenSpiel's own game, with six faces.

The race leans towards the peers. Their clocks run only while they iterate, and LiteEFG runs DCFR(1.5, 0, 4) on one
thread: on that game it beat DCFR(1.5, 0, 2), PCFR+ and CFR+, and all four on two threads. Ours covers the whole call of
`dudo.solve`: building the tree, iterating and every check.
"""

from __future__ import annotations

import contextlib
import io
import os
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from statistics import median
from typing import Any
from unittest import mock

import numpy as np

import dudo
from benchmarks.case import Line, Result, Row, duration, points_of, timed

TARGET = 1e-3
_TIMES_FASTER = {(1, 4): 300, (1, 5): 1000, (1, 6): 2000}  # by dice and faces: the target against the faster peer
_MOST_ITERATIONS = 2000
_ITERATIONS_TIMED = 320  # about as many as OpenSpiel needs


def race(dice: int = 1, faces: int = 6) -> Result:
    game, has_targets = dudo.Game((dice, dice), "openspiel", faces), (dice, faces) == (1, 6)
    panel = f"`openspiel` {dice}v{dice}" + ("" if has_targets else f", {faces} faces")
    their_game = dudo.openspiel.to_game(game)
    solution = dudo.solve(game, target=TARGET)
    solves, iterations = [], []

    def time_ours() -> None:
        """Called all through OpenSpiel's run, so that the machine's drift falls on both."""
        solves.append(timed(lambda: dudo.solve(game, target=TARGET), repeats=3))
        solver = dudo.Solver(game, algorithm="cfr+")
        iterations.append(timed(lambda: solver.step(_ITERATIONS_TIMED)) / _ITERATIONS_TIMED)

    openspiel = _openspiel(their_game, time_ours)
    setting, lite = "DCFR(1.5, 0, 4), 1 thread", _liteefg(their_game)

    ours, iteration = median(solves), median(iterations)
    their_iteration = float(openspiel.seconds[-1] / openspiel.iterations[-1])
    ratio = min(openspiel.seconds[-1], lite.seconds[-1]) / ours
    reached = all(curve.exploitability[-1] <= TARGET for curve in (openspiel, lite)) and solution.converged

    names = f"OpenSpiel {version('open_spiel')} CFR+", f"LiteEFG {version('LiteEFG')} {setting}"
    rows = [
        Row("one `cfr+` iteration, OpenSpiel", "", duration(their_iteration), None),
        Row(
            "one `cfr+` iteration, dudo, complete tree",
            "600 times faster",
            f"{duration(iteration)}: {their_iteration / iteration:,.0f} times faster",
            their_iteration / iteration >= 600,
        ),
        *(
            Row(f"to 1e-3, {name}", "", f"{duration(curve.seconds[-1])}, {curve.iterations[-1]} iterations", None)
            for name, curve in zip(names, (openspiel, lite), strict=True)
        ),
    ]
    if not has_targets:
        rows = [Row(f"{dice}v{dice}, {faces} faces: {row.what}", "", row.measured, None) for row in rows]
    what = ("" if has_targets else f"{dice}v{dice}, {faces} faces: ") + "to 1e-3, dudo's defaults, checks included"
    times, measured = _TIMES_FASTER.get((dice, faces)), f"{duration(ours)}: {ratio:,.0f} times faster"
    wanted = f"{times:,} times faster than the faster peer" if times else ""
    rows.append(Row(what, wanted, measured, bool(reached and ratio >= times) if times else None))
    curves = {"dudo": solution.curve, names[0]: openspiel, names[1]: lite}
    return Result(rows, [Line(panel, label, points_of(curve)) for label, curve in curves.items()])


def _run(step: Callable[[], object], measure: Callable[[], float], every: int) -> dudo.Curve:
    """Iterate to the target, timing the steps alone. The checks come closer together as the target nears."""
    points, seconds, check = [], 0.0, 1
    for iteration in range(1, _MOST_ITERATIONS + 1):
        seconds += timed(step)
        if iteration == check:
            figure = measure()
            points.append((iteration, seconds, figure))
            if figure <= TARGET:
                break
            check += every if figure < 1.5 * TARGET else 1 + iteration // 8
    return dudo.Curve(*map(np.array, zip(*points, strict=True)))


def _openspiel(game: Any, at_each_check: Callable[[], None]) -> dudo.Curve:
    import pyspiel

    solver = pyspiel.CFRPlusSolver(game)

    def measure() -> float:
        at_each_check()
        return pyspiel.exploitability(game, solver.average_policy())

    return _run(solver.evaluate_and_update_policy, measure, 5)


def _liteefg(game: Any) -> dudo.Curve:
    import LiteEFG
    from LiteEFG.baselines import DCFR

    def measure() -> float:
        """The better of the last iterate and the average. LiteEFG gives one gain for each player."""
        strategies = graph.current_strategy(), graph.current_strategy("average-iterate")
        return min(sum(env.exploitability(strategy)) for strategy in strategies) / 2

    # LiteEFG announces every graph, and keeps converted games in the home folder.
    with (
        tempfile.TemporaryDirectory() as home,
        mock.patch.dict(os.environ, HOME=home),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        LiteEFG.set_threads(1)
        graph, env = DCFR.graph(1.5, 0, 4), LiteEFG.OpenSpielEnv(game, traverse_type="Enumerate")
        env.set_graph(graph)
        return _run(lambda: graph.update_graph(env), measure, 1)
