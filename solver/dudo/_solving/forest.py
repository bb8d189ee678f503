"""The trees of one solve, and their measurement.

A complete tree holds every seat's real strategy. Grown, two seats get a tree each, in which that seat's real
strategy meets the other's shadow. More seats share one tree that holds both strategies of each.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from dudo._engine.board import Round
from dudo._engine.desk import REAL, SHADOW
from dudo._engine.floor import floor_tables, floors
from dudo._engine.lanes import LANES
from dudo._engine.respond import Judge
from dudo._engine.thresholds import Thresholds
from dudo._engine.trainer import Trainer
from dudo._engine.tree import AVERAGE, SETTINGS, WEIGHTS, Tree
from dudo._engine.user_update import compile_update
from dudo._game.game import Game
from dudo._solving.algorithm import Algorithm
from dudo._solving.setup import Setup
from dudo._solving.sizing import complete_size
from dudo._solving.steering import Steering
from dudo._strategy.plan import Plan

Result = TypeVar("Result")

_TREE_SHARE = 0.33  # of the memory budget; the rest is for repacking and for frozen copies
_THREADS_FROM = 10_000  # numbers in a tree
_WORK_PER_SECOND = 1e9
_BATCH_SECONDS = 0.25


@dataclass(frozen=True)
class Measurement:
    iterations: int
    plans: tuple[Plan, ...]
    responses: tuple[float, ...]  # what each seat's best response gets
    exploitability: float
    judge: Judge | None = None


class Forest:
    def __init__(self, round_: Round, setup: Setup) -> None:
        self.round, self.setup = round_, setup
        self.is_duel = round_.game.seats == 2 and not setup.complete
        self._board = round_.board(np.float64) if setup.complete else round_.standardised().board(np.float32)
        self._floors = floors(round_)[-1 if setup.complete else 0 :]
        update = setup.algorithm.update
        self._user_update = update and compile_update(update, self._board.prior.dtype)
        self._pool: ThreadPoolExecutor | None = None
        self._latest: Measurement | None = None

        self.iterations = 0
        self.earlier_work = 0.0
        self.steering = Steering()
        self.trainers: list[Trainer] = []
        self._replant()

    @property
    def work(self) -> float:
        """A repeatable count of the operations so far, in units of about a second."""
        return self.earlier_work + sum(trainer.work for trainer in self.trainers) / _WORK_PER_SECOND

    def batch(self) -> int:
        """How many iterations to run before looking at the clock and the keyboard again."""
        per_iteration = sum(trainer.size for trainer in self.trainers) / _WORK_PER_SECOND
        most = _BATCH_SECONDS / per_iteration
        return max(1, int(most if self.setup.complete else min(most, max(10, self._age() // 2))))

    def steer(self, steering: Steering) -> None:
        restarts, self.steering = steering.attempt != self.steering.attempt, steering
        if restarts:
            self._replant()
        for trainer in self.trainers:
            trainer.steer(self._thresholds())

    def _replant(self) -> None:
        self.earlier_work, self.trainers = self.work, []
        seats, setup = self.round.game.seats, self.setup
        if self.is_duel:
            casts = [[[seat == real, seat != real] for seat in range(seats)] for real in range(seats)]
        else:
            casts = [[[True, not setup.complete]] * seats]
        room = 1024, 8192
        if setup.complete:
            size = complete_size(self.round.game)
            room = int(size.nodes), int(size.row_numbers) * setup.rows // LANES
        floor = floor_tables(self.round, self._floors[min(self.steering.attempt, len(self._floors) - 1)])
        for cast in casts:
            tree = Tree(self._board, self._settings(), np.array(cast), floor, room)
            memory = int(setup.memory * _TREE_SHARE / len(casts))
            self.trainers.append(Trainer(self._board, tree, self._thresholds(), memory, paired=self.is_duel))
            self.trainers[-1].plant()

    def step(self, iterations: int) -> None:
        while iterations:
            if not self.setup.complete and self._age() == self.steering.next_check:
                self._check_progress()
            batch = int(min(iterations, self.until_check()))
            pool = self._helpers()
            steps = [functools.partial(trainer.step, batch, pool, self.setup.threads) for trainer in self.trainers]
            if pool and self.is_duel:
                # Both trees go to the pool, so that the thread that finishes first helps with the other tree.
                for started in [pool.submit(step) for step in steps]:
                    started.result()
            else:
                for step in steps:
                    step()
            self.iterations += batch
            iterations -= batch

    def until_check(self) -> float:
        """Iterations before the trees next measure themselves, and may start again."""
        return math.inf if self.setup.complete else (self.steering.next_check - self._age()) or self._age()

    def plans(self, current: bool = False) -> tuple[Plan, ...]:
        seats, row = range(self.round.game.seats), WEIGHTS if current else AVERAGE
        return tuple(self._each([functools.partial(self._trainer(seat).freeze, seat, REAL, row) for seat in seats]))

    def sparring_plans(self) -> tuple[Plan, ...] | None:
        """For each of two seats, the average of the free opponent that it was trained against."""
        if not self.is_duel:
            return None
        freezes = [functools.partial(self.trainers[seat].freeze, 1 - seat, SHADOW, AVERAGE) for seat in range(2)]
        return tuple(self._each(freezes))

    def measure(self) -> Measurement:
        if self._latest is None or self._latest.iterations != self.iterations:
            self._latest = None
            plans = self.plans()
            judge = Judge(self.round, plans, max(int(trainer.tree.used["depth"]) for trainer in self.trainers))
            judges = [judge.twin() if seat and self._helpers() else judge for seat in range(len(plans))]
            responses = self._each([functools.partial(each.value, seat, True) for seat, each in enumerate(judges)])
            nash_conv = sum(responses) - self.round.payoff_sum
            exploitability = max(nash_conv, 0.0) / len(plans)
            self._latest = Measurement(self.iterations, plans, tuple(responses), exploitability, judge)
        return self._latest

    def values(self, measured: Measurement) -> tuple[float, ...]:
        """What each seat gets when all follow the measured plans."""
        judge = measured.judge or Judge(self.round, measured.plans)
        return tuple(judge.value(seat, False) for seat in range(len(measured.plans)))

    @property
    def is_full(self) -> bool:
        return any(trainer.full for trainer in self.trainers)

    def _trainer(self, seat: int) -> Trainer:
        return self.trainers[seat if self.is_duel else 0]

    def _age(self) -> int:
        return int(self.trainers[0].tree.used["iteration"])

    def _thresholds(self) -> Thresholds | None:
        return None if self.setup.complete else self.steering.thresholds(self.round.game)

    def _check_progress(self) -> None:
        has_floor = self.steering.attempt + 1 < len(self._floors)
        may_restart = (has_floor or not self.is_duel) and not self.is_full
        self.steer(self.steering.after_check(self.measure().exploitability / self.round.payoff_scale, may_restart))

    def _helpers(self) -> ThreadPoolExecutor | None:
        large = any(trainer.tree.used["vectors"] * LANES >= _THREADS_FROM for trainer in self.trainers)
        if self._pool is None and large and self.setup.threads > 1:
            self._pool = ThreadPoolExecutor(self.setup.threads - (not self.is_duel), "dudo")
        return self._pool

    def _each(self, jobs: Sequence[Callable[[], Result]]) -> list[Result]:
        """Run independent jobs, on several threads where they are large enough."""
        pool = self._helpers()
        if pool is None:
            return [job() for job in jobs]
        futures = {index: pool.submit(job) for index, job in enumerate(jobs) if index}
        results = {0: jobs[0]()}
        for index in reversed(futures):
            if futures[index].cancel():
                results[index] = jobs[index]()
        return [results[index] if index in results else futures[index].result() for index in range(len(jobs))]

    def _settings(self) -> np.ndarray:
        algorithm = self.setup.algorithm
        values: dict[str, Any] = {
            "rows": self.setup.rows,
            "complete": self.setup.complete,
            "user_update": self._user_update.address if self._user_update else 0,
            "alpha": algorithm.alpha,
            "beta": algorithm.beta,
            "gamma": algorithm.gamma,
            "prediction": algorithm.prediction,
            "honest": 1.0,
            # A tied regret that rounds to a tiny positive number would turn a uniform strategy pure.
            "flush_below": 1e-14 if self.setup.complete else 1e-20,
        }
        settings = np.zeros((), SETTINGS)
        for name, value in values.items():
            settings[name] = value
        return settings


@functools.cache
def compile_engine(complete: bool) -> None:
    """Compile or load every kernel that a solve uses, so that its clock can leave that out."""
    forest = Forest(Round(Game((1, 1), "plain", 2)), Setup(Algorithm("cfr+"), complete, 1 << 24, 1))
    forest.step(1)
    forest.measure()
    if not complete:
        forest.trainers[0].repack()
