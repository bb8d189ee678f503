"""The one loop of every solve: step, measure, restart, keep the best strategy, and stop at a limit."""

from __future__ import annotations

import functools
import math
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from dudo._engine.best_response import BestResponder
from dudo._game.game import Game
from dudo._policy.solution import bounds_from
from dudo._policy.tree import ROW_MULTIPLE, PolicyTree, pack_each, unpack_each
from dudo._solve.algorithm import Algorithm, is_sampled
from dudo._solve.limits import Limits
from dudo._solve.progress import Interrupt
from dudo._solve.restarts import FIRST_CHECK, RestartSchedule, age_at
from dudo._solve.settling import Settling
from dudo._solve.setup import Setup, is_swept
from dudo._solve.state import Measurement, SolverState
from dudo._solve.subgame import Subgame
from dudo._solve.threads import running_beside_compiler

_SMALLEST, _SMALLEST_WALKED = Game((1, 1), "plain", 2), Game((1, 1, 1), "plain", 2)
_SWEEPS_PER_MEASUREMENT = 20  # at least; so many iterations take about twice as long as it does
_CHECKPOINT_SECONDS = 40.0  # between checkpoints: the most work that a crash loses
_BATCH_WITH_A_MODEL = 5  # iterations. Fewer keep closer to a limit on work, and spend more time in Python.
_REPORT_SECONDS = 4.0  # between measurements at most, unless they would take a twentieth of the time


class Progress(NamedTuple):
    """The best strategy so far."""

    iterations: int
    seconds: float
    exploitability: float
    bounds: tuple[float, float] | None

    def __str__(self) -> str:
        value = "" if self.bounds is None else ", value {:+.5f} to {:+.5f}".format(*self.bounds)
        return f"exploitability {self.exploitability:.2e}{value}"


class Driver:
    """Runs CFR on one subgame.

    Attributes:
        state: The trees as they are now. A restart empties them.
        best: The least exploitable strategy that `run` or a check of the restart schedule has measured.
        curve: Iterations, seconds and exploitability at each of `run`'s measurements.
        last_iterate: The same for the current strategy, where the limits ask for it.
    """

    def __init__(self, subgame: Subgame, setup: Setup) -> None:
        self.subgame, self.setup = subgame, setup
        self.schedule = RestartSchedule()
        self._checks = not setup.complete and subgame.seeks_equilibrium
        self.state = SolverState(subgame, setup, self.schedule)
        self.iterations, self.seconds = 0, 0.0
        self.best: Measurement | None = None
        self.curve: list[tuple[int, float, float]] = []
        self.last_iterate: list[tuple[int, float, float]] = []
        self._best_exploiters: tuple[PolicyTree, ...] | None = None
        self._latest: Measurement | None = None
        self._planned = 0  # the iteration of `run`'s next measurement

    @property
    def has_restarted(self) -> bool:
        return self.state.age != self.iterations

    def step(self, iterations: int) -> None:
        """Run this many iterations. Grown trees are measured only at the checks of the restart schedule."""
        while iterations:
            if self._checks and self.state.age == self.schedule.next_check:
                self._check()
            batch = int(min(iterations, self._until_check()))
            self._latest = None
            self.state.step(batch)
            self.iterations += batch
            iterations -= batch

    def train(self, limits: Limits, least: int = 0, after_batch: Callable[[], object] | None = None) -> None:
        """`run` without measuring, and to iteration `least` whatever the limits."""
        clock = _Clock(0.0, limits.seconds)
        while self.iterations < least or not self._limit_met(limits, clock):
            left = (limits.iterations or sys.maxsize) - self.iterations
            self.step(min(left, self.state.batch()) if self.subgame.seeks_equilibrium else _BATCH_WITH_A_MODEL)
            if after_batch:
                after_batch()

    def warm_start(self, policies: Sequence[PolicyTree]) -> None:
        """Never return a worse strategy than this one and, if no iteration has been run yet, begin from it."""
        dtype = self.state.trainers[0].tree.pool.dtype
        alike = tuple(each._replace(weights=np.array(each.weights, dtype)) for each in policies)
        self._keep_if_best(self.state.measure_policies(self.iterations, alike, None))
        if not self.iterations:
            self._follow(RestartSchedule(self.state.attempt_for(alike)))
            self._seed_from_best()

    def measure(self) -> Measurement:
        """The present average strategy, with exact best responses to it. This changes nothing that is kept."""
        if self._latest is None:
            self._latest = self.state.measure(self.iterations)
        return self._latest

    def average(self) -> Measurement:
        """`measure`, unless the trees have restarted and not yet caught up with `best`."""
        measured, best = self.measure(), self.best
        return best if best and self.has_restarted and best.exploitability < measured.exploitability else measured

    def exploiters(self) -> tuple[PolicyTree, ...] | None:
        """In a grown duel, the opponent that each seat's best strategy was trained against."""
        return self._best_exploiters or self.state.exploiters()

    def run(
        self,
        limits: Limits,
        progress: Callable[[Progress], object] | None = None,
        save: Callable[[Driver], None] | None = None,
    ) -> str:
        """Continue until a limit is met or Ctrl-C is pressed. Returns which, as `Solution.stopped` names it."""
        clock, due = _Clock(self.seconds, limits.seconds), self._next_measurement(limits)
        # Where a run must repeat, its path may not depend on where it will stop.
        settling = Settling(limits.target) if self.state.is_duel and limits.free_schedule else None
        self.state.settle(False)
        with Interrupt() as interrupt:
            while True:
                stopped = "interrupted" if interrupt.pressed else self._limit_met(limits, clock)
                wanted = stopped or self.iterations >= due or (limits.free_schedule and clock.report_is_due())
                if wanted and not (self.curve and self.curve[-1][0] == self.iterations):
                    self._add_to_curve(clock, limits.last_iterate)
                    due = self._next_measurement(limits)
                    if settling:
                        self.state.settle(settling.is_due(self.state.age, self.curve, clock.share_left()))
                    try:
                        if progress:
                            progress(self._progress())
                    except KeyboardInterrupt:
                        interrupt.pressed = True
                    continue
                self.seconds = clock.now()
                if save and (stopped or clock.checkpoint_is_due()):
                    save(self)
                if stopped:
                    return "interrupted" if interrupt.pressed else stopped
                clock.step(self, min(due - self.iterations, self.state.batch()))

    def snapshot(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """All that `restore` needs: a JSON-safe description, and arrays that are valid until the next step."""
        meta, arrays = self.state.snapshot()
        best = self.best
        meta |= {
            "iterations": self.iterations,
            "seconds": self.seconds,
            "last_iterate": list(self.last_iterate),
            "planned": self._planned,
            "steering": vars(self.schedule),
            "best": best and (best.iterations, best.responses, best.exploitability),
            "sparring": self._best_exploiters is not None,
        }
        arrays["curve"] = np.array(self.curve, np.float64).reshape(-1, 3)
        arrays |= pack_each("best", best.policies if best else ()) | pack_each("sparring", self._best_exploiters or ())
        return meta, arrays

    def restore(self, meta: dict[str, Any], arrays: dict[str, np.ndarray], trees: bool = True) -> None:
        """Make a new driver continue from a snapshot. Without its `trees`, that is a restart."""
        seats = self.subgame.game.seats
        self.iterations, self.seconds = int(meta["iterations"]), float(meta["seconds"])
        self.curve = [(int(iterations), seconds, figure) for iterations, seconds, figure in arrays["curve"].tolist()]
        self.last_iterate = [tuple(point) for point in meta.get("last_iterate", ())]
        self._planned = int(meta.get("planned", 0))
        if meta["best"]:
            iterations, responses, exploitability = meta["best"]
            policies = unpack_each("best", PolicyTree, seats, arrays)
            self.best = Measurement(iterations, policies, tuple(responses), exploitability)
        if meta["sparring"]:
            self._best_exploiters = unpack_each("sparring", PolicyTree, seats, arrays)
        if trees:
            self._follow(RestartSchedule(**meta["steering"] | {"attempt": self.state.attempt_of(meta)}))
            self.state.restore(meta, arrays)

    def _check(self) -> None:
        measured, attempt = self._keep_if_best(self.measure()), self.schedule.attempt
        self._follow(self.schedule.after_check(measured / self.subgame.payoff_scale, self.state.may_restart))
        if self.state.is_duel and self.schedule.attempt > attempt:  # More seats restart to leave a local minimum.
            self._seed_from_best()
        else:
            self.state.explore_openings(self.schedule.least_lag)

    def _seed_from_best(self) -> None:
        assert self.best is not None
        exploitability = self.best.exploitability / self.subgame.payoff_scale
        age = age_at(exploitability, self.setup.complete)
        self._follow(RestartSchedule(self.schedule.attempt, next_check=2 * age, lowest=exploitability))
        self.state.seed(self.best.policies, age)
        self._latest = None

    def _follow(self, schedule: RestartSchedule) -> None:
        self.schedule = schedule
        self.state.follow(schedule)

    def _until_check(self) -> float:
        age = self.state.age
        return (self.schedule.next_check - age) or age if self._checks else math.inf

    def _keep_if_best(self, measured: Measurement) -> float:
        """Returns the exploitability that was measured."""
        if self.best and self.state.is_duel:
            self.best, is_new = self.best.with_better_seats(measured, self.subgame.payoff_sum)
        elif not self.best or measured.exploitability < self.best.exploitability:
            self.best, is_new = measured, [True, True]
        else:
            return measured.exploitability
        if any(is_new) and self.iterations >= 4 * FIRST_CHECK:  # Until then no restart comes, so the trees have them.
            new, old = self.state.exploiters(), self._best_exploiters
            self._best_exploiters = new and tuple((new if is_new[seat] or not old else old)[seat] for seat in range(2))
        return measured.exploitability

    def _add_to_curve(self, clock: _Clock, last_iterate: bool) -> None:
        began, exploitability = clock.now(), self._keep_if_best(self.measure())
        if last_iterate:
            current = self.state.measure(self.iterations, current=True).exploitability
            self.last_iterate.append((self.iterations, clock.now(), current))
        self.seconds = clock.measured(began)
        self.curve.append((self.iterations, self.seconds, exploitability))

    def _limit_met(self, limits: Limits, clock: _Clock) -> str | None:
        if limits.target is not None and self.best is not None and self.best.exploitability <= limits.target:
            return "target"
        if limits.iterations is not None and self.iterations >= limits.iterations:
            return "iterations"
        out_of_work = limits.work is not None and self.state.work >= limits.work
        return "seconds" if self.iterations and (out_of_work or clock.has_run_out()) else None

    def _progress(self) -> Progress:
        assert self.best is not None
        bounds = bounds_from(self.best.responses, self.subgame.payoff_sum)
        return Progress(self.iterations, self.seconds, self.best.exploitability, bounds)

    def _next_measurement(self, limits: Limits) -> int:
        """Depends on iterations and figures, not on time, so that a run with an iteration limit repeats."""
        now, last = self.iterations, limits.iterations or 2**62
        closely = self.setup.complete and not self.setup.rough
        if limits.measure_at is not None:
            listed = next((each for each in limits.measure_at if each > now), None)
            if listed or not limits.target:
                return min(listed or last, last)
        if limits.target or self._planned <= now:
            growth = 1.4 if closely or not limits.target else 2.0
            if limits.target and self.curve:
                # Exploitability seldom falls faster than the cube of the iterations.
                growth = min(growth, max(1.06, math.cbrt(self.curve[-1][2] / limits.target)))
            least = 1 if closely else 10
            if self.setup.rough:
                least = max(now, _SWEEPS_PER_MEASUREMENT) + _SWEEPS_PER_MEASUREMENT
            self._planned = int(min(max(math.ceil(now * growth), least), now + self._until_check()))
        return min(self._planned, last)


def warmed_driver(subgame: Subgame, setup: Setup) -> Driver:
    """A new driver whose first step will not wait for the compiler."""
    warm_up(setup.complete, is_sampled(setup.algorithm), setup.algorithm.simultaneous, is_swept(subgame, setup))
    return Driver(subgame, setup)


@functools.cache
def warm_up(
    complete: bool = False, sampled: bool = False, simultaneous: bool = False, only_swept: bool = False
) -> None:
    """Compile or load every kernel that solving and measuring use, so that no clock counts that time."""
    algorithm = Algorithm("es-mccfr" if sampled else "cfr+", simultaneous=simultaneous)
    with Interrupt(held=False):
        with running_beside_compiler(f"from {__name__} import _help_compile; _help_compile({complete})"):
            _smallest_driver(_SMALLEST if only_swept else _SMALLEST_WALKED, algorithm, complete).step(1)
        _warm_the_rest(complete)


def _smallest_driver(game: Game, algorithm: Algorithm, complete: bool) -> Driver:
    return Driver(Subgame(game), Setup(algorithm, complete, 1 << 24, 1))


def _help_compile(complete: bool) -> None:
    # Best responses go first: meanwhile the other process compiles the kernels that plant a tree.
    first, row, edges = np.zeros(2, np.int32), np.zeros(1, np.int32), np.zeros(0, np.int32)
    weights = np.zeros((0, ROW_MULTIPLE), np.float64 if complete else np.float32)
    no_moves = PolicyTree(first, row, edges, edges, np.zeros(0), weights)
    BestResponder(Subgame(_SMALLEST), [no_moves, no_moves]).value(0, True)
    _warm_the_rest(complete)


def _warm_the_rest(complete: bool) -> None:
    driver = _smallest_driver(_SMALLEST, Algorithm("cfr+"), complete)
    driver.measure()
    if complete:
        driver.step(1)
    else:
        driver.state.trainers[0].repack()


class _Clock:
    """Seconds of solving, counted on from those of an earlier run."""

    def __init__(self, earlier: float, allowed: float | None) -> None:
        self._origin = time.perf_counter() - earlier
        self._allowed, self._deadline = allowed, math.inf if allowed is None else earlier + allowed
        self._last_report = self._last_checkpoint = earlier
        self._measuring = self._per_iteration = 0.0
        self._ran_out = False

    def now(self) -> float:
        return time.perf_counter() - self._origin

    def share_left(self) -> float:
        """Of the time that this run is allowed."""
        return (self._deadline - self.now()) / self._allowed if self._allowed else 1.0

    def step(self, driver: Driver, iterations: int) -> None:
        """Run those of the iterations that fit before the deadline, and at least one."""
        began = self.now()
        if self._per_iteration and self._deadline < math.inf:
            iterations = max(1, min(iterations, int((self._deadline - began) / self._per_iteration)))
        driver.step(iterations)
        self._per_iteration = (self.now() - began) / iterations

    def measured(self, began: float) -> float:
        self._last_report = self.now()
        self._measuring = self._last_report - began
        return self._last_report

    def has_run_out(self) -> bool:
        """True early enough to leave time for the last measurement."""
        self._ran_out = self._ran_out or self.now() + self._measuring >= self._deadline
        return self._ran_out

    def report_is_due(self) -> bool:
        return self.now() - self._last_report > max(_REPORT_SECONDS, 20 * self._measuring)

    def checkpoint_is_due(self) -> bool:
        due = self.now() - self._last_checkpoint > _CHECKPOINT_SECONDS
        if due:
            self._last_checkpoint = self.now()
        return due
