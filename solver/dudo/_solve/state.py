"""The solver state: the trees that hold the regrets and averages of one solve.

A complete tree holds every seat's strategy. Grown, two seats get a tree each, in which that seat's restricted
strategy meets the other's exploiter. More seats share one tree that holds both strategies of each.
A subgame with a hero has only the hero's tree. Among models, seats share one tree with no exploiters.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np

from dudo._engine.best_response import BestResponder
from dudo._engine.cfr.gadget import Gadget
from dudo._engine.cfr.packing import split_rows
from dudo._engine.cfr.regret_matching import AVERAGE_UNIT, MOST_AVERAGE_WEIGHT, adopt_pending
from dudo._engine.cfr.sampling import Sample, run_sampled
from dudo._engine.cfr.sweep import Sweep
from dudo._engine.cfr.trainer import Trainer
from dudo._engine.cfr.user_update import compile_update
from dudo._engine.growth.low_bids import coarser_low_bids, low_bid_levels, low_bid_tables
from dudo._engine.growth.openings import lagging_openings
from dudo._engine.growth.thresholds import Thresholds
from dudo._engine.jit.simd import LANES
from dudo._engine.tree import AVERAGE, NODE, SETTINGS, WEIGHTS, Tree
from dudo._engine.workspace import EXPLOITER, RESTRICTED
from dudo._errors import DudoError
from dudo._game.game import bidding_of
from dudo._policy.tree import PolicyTree
from dudo._solve.algorithm import VaryingConstants, constants_at, functions_in, is_sampled
from dudo._solve.restarts import RestartSchedule
from dudo._solve.setup import Setup, complete_size, is_swept, overhead
from dudo._solve.subgame import Subgame
from dudo._solve.threads import Result, ThreadPool

_FREED_LAG = 0.1  # for openings that the exploiter cannot make. More learns them sooner, with a larger subtree.
_TREE_SHARE = 0.42  # of the memory budget; the rest is for repacking, frozen copies and the result
# Numbers in a row of a tree. Measuring a smaller one is mostly Python, which threads only slow down.
_THREADS_FROM, _MEASURING_THREADS_FROM = 5_000, 100_000
_WORK_PER_SECOND = 1e9
_BATCH_SECONDS = 0.25
_PYTHON_SECONDS = 3e-5  # for an iteration that is started on its own
_SAMPLED_SHARE = 0.02  # of a whole iteration's work, at most


@dataclass(frozen=True)
class Measurement:
    """The average strategy after so many iterations, and what exact best responses get against it."""

    iterations: int
    policies: tuple[PolicyTree, ...]
    responses: tuple[float, ...]  # by seat
    exploitability: float
    depth: int | None = None  # that no policy exceeds, where it is known

    def with_better_seats(self, later: Measurement, payoff_sum: float) -> tuple[Measurement, list[bool]]:
        """Each seat's less exploitable policy in a duel, and by seat whether that is the later one.

        What a best response gets against one seat does not depend on the other's policy.
        """
        is_later = [later.responses[1 - seat] < self.responses[1 - seat] for seat in range(2)]
        first, second = (later if each else self for each in is_later)
        responses = second.responses[0], first.responses[1]
        return Measurement(
            max(first.iterations, second.iterations),
            (first.policies[0], second.policies[1]),
            responses,
            max(sum(responses) - payoff_sum, 0.0) / 2,
            first.depth and second.depth and max(first.depth, second.depth),
        ), is_later


class SolverState:
    def __init__(self, subgame: Subgame, setup: Setup, schedule: RestartSchedule) -> None:
        self.subgame, self.setup = subgame, setup
        self.is_duel = subgame.game.seats == 2 and not setup.complete and subgame.seeks_equilibrium
        self._self_play = not setup.complete and subgame.model is not None and subgame.hero is None
        self._is_swept = is_swept(subgame, setup)
        self._sweep: Sweep | None = None  # It is made by the first step, after any checkpoint has been restored.
        self._responder: BestResponder | None = None
        self._hero = None if setup.complete else subgame.hero
        trained = subgame if setup.complete else subgame.standardised()
        self._tables = trained.tables(np.float64 if setup.complete else np.float32)
        self._value_bounds = trained.value_bounds
        exact_bids = setup.complete or self._self_play or subgame.locks
        self._coarser = coarser_low_bids(subgame.game) if self.is_duel and not exact_bids else []
        self._low_bid_levels = self._coarser + low_bid_levels(subgame.game)[-1 if exact_bids else 0 :]
        update = setup.algorithm.update
        self._user_update = update and compile_update(update, self._tables.prior.dtype)
        varying = setup.algorithm, setup.horizon, AVERAGE_UNIT[setup.complete], MOST_AVERAGE_WEIGHT[setup.complete]
        self._varying = VaryingConstants(*varying) if functions_in(setup.algorithm) else None
        self._thread_count: int = setup.threads or numba.config.NUMBA_NUM_THREADS
        self._pool: ThreadPool | None = None
        self._attempt, self._earlier_work = -1, 0.0
        self.trainers: list[Trainer] = []
        self.follow(schedule)

    @property
    def age(self) -> int:
        """The iterations since the last restart."""
        return int(self.trainers[0].tree.used["iteration"])

    @property
    def depth(self) -> int:
        return max(int(trainer.tree.used["depth"]) for trainer in self.trainers)

    @property
    def work(self) -> float:
        """A repeatable count of the operations so far, in units of about a second."""
        return self._earlier_work + sum(trainer.work for trainer in self.trainers) / _WORK_PER_SECOND

    @property
    def is_full(self) -> bool:
        return any(trainer.full for trainer in self.trainers)

    @property
    def may_restart(self) -> bool:
        """Whether new trees could do better than these."""
        has_lower_level = self._attempt + 1 < len(self._low_bid_levels)
        return (has_lower_level or not self.is_duel) and not self.is_full

    def batch(self) -> int:
        """How many iterations to run before looking at the clock and the keyboard again."""
        per_iteration = sum(trainer.size for trainer in self.trainers) / _WORK_PER_SECOND
        if is_sampled(self.setup.algorithm):
            per_iteration *= _SAMPLED_SHARE
        elif self._varying or self.setup.algorithm.simultaneous:
            per_iteration += _PYTHON_SECONDS
        most = _BATCH_SECONDS / per_iteration
        return max(1, int(most if self.setup.complete else min(most, max(10, self.age // 2))))

    def follow(self, schedule: RestartSchedule) -> None:
        """Grow by the schedule's thresholds from now on, and start with new trees if it is at a new attempt."""
        thresholds = None if self.setup.complete else schedule.thresholds(self.subgame, self.setup.coarseness)
        if schedule.attempt != self._attempt:
            self._plant(schedule.attempt, thresholds)
        for trainer in self.trainers:
            trainer.steer(thresholds)
        # The coarser low bids cost the first mover far more than the other seat, and its tree can drop them in place.
        if self._coarser and schedule.attempt == 0 and schedule.nudges:
            tree, (coarser, finer, *_) = self.trainers[self.subgame.seat].tree, self._low_bid_levels
            tree.low[:], tree.answered_as[:], tree.stands_for_others[:] = low_bid_tables(self.subgame.game, finer)
            self._freed_bids = np.flatnonzero(coarser & ~finer & (self._tables.next_state[self.subgame.state] >= 0))

    def _plant(self, attempt: int, thresholds: Thresholds | None) -> None:
        self._attempt, self._earlier_work, self.trainers = attempt, self.work, []
        self._freed_bids = np.zeros(0, np.int64)
        room = 1024, 4096
        if self.setup.complete:
            size = complete_size(self.subgame.game, self.subgame.state, self.subgame.seat)
            room = int(size.nodes), int(size.row_numbers) // LANES
        low = self._low_bid_levels[min(self._attempt, len(self._low_bid_levels) - 1)]
        strategies = self._strategies()
        memory = int((self.setup.memory - overhead(self.subgame.game)) * _TREE_SHARE / len(strategies))
        for plays in strategies:
            tree = Tree(self._tables, self._settings(), np.array(plays), low_bid_tables(self.subgame.game, low), room)
            self.trainers.append(Trainer(self._tables, tree, thresholds, memory, paired=self.is_duel))
            self.trainers[-1].plant(self.setup.first_moves)
        if self._value_bounds is not None and self.subgame.hero is not None:
            self.trainers[0].gadget = Gadget(self._tables, 1 - self.subgame.hero, self._value_bounds)

    def seed(self, policies: Sequence[PolicyTree], age: int) -> None:
        """Start new trees from these policies, as if they had had `age` iterations."""
        for trainer in self.trainers:
            trainer.seed(policies, age)

    def attempt_for(self, policies: Sequence[PolicyTree]) -> int:
        """In a duel, the first attempt whose low bids share an answer only where they do in these policies."""
        if not self.is_duel:
            return 0
        bidding, answers = bidding_of(self.subgame.game), policies[1]
        for attempt, low in enumerate(self._low_bid_levels[:-1]):
            _, answered_as, _ = low_bid_tables(self.subgame.game, low)
            shared = bidding.standing[answered_as[bidding.next_state[0]]]  # [opening]: the bid whose answer it gets
            if all(answers.locate([bid]) == answers.locate([shared[bid]]) for bid in answers.moves_at(0)):
                return attempt
        return len(self._low_bid_levels) - 1  # At the last level, no bids share an answer.

    def attempt_of(self, meta: dict[str, Any]) -> int:
        """A snapshot's attempt. Before tree format 3, no duel began with the coarser low bids."""
        return int(meta["steering"]["attempt"]) + len(self._coarser) * (meta.get("tree_format", 1) < 3)

    def set_range(self, seat: int, free: np.ndarray, modelled: np.ndarray) -> None:
        """From now on, the seat starts with these weights `[hand]`, as a learner and as its model."""
        self._tables.prior[seat, : len(free)], self._tables.model_range[seat, : len(free)] = free, modelled

    def settle(self, settling: bool) -> None:
        for trainer in self.trainers:
            trainer.settling = settling

    def explore_openings(self, least_lag: float) -> None:
        """In a duel, have the first seat's restricted strategy look into the openings that its exploiter prefers."""
        if self.is_duel and not self.trainers[0].settling:
            own, other = self.trainers[self.subgame.seat], self.trainers[1 - self.subgame.seat]
            lag = lagging_openings(self._tables, own.tree, other.tree, least_lag)
            lag[self._freed_bids] = np.maximum(lag[self._freed_bids], _FREED_LAG)
            own.explore_openings(lag)

    def _strategies(self) -> list[list[list[bool]]]:
        """`[tree, seat, kind]`: whether a tree holds a seat's restricted strategy, and whether its exploiter."""
        seats = range(self.subgame.game.seats)
        if self.is_duel or self._hero is not None:
            heroes = seats if self._hero is None else [self._hero]
            return [[[seat == hero, seat != hero] for seat in seats] for hero in heroes]
        return [[[True, not (self.setup.complete or self._self_play)] for _ in seats]]

    def step(self, iterations: int) -> None:
        algorithm, tree = self.setup.algorithm, self.trainers[0].tree
        if self._is_swept and not self._sweep:
            self._sweep = Sweep(self._tables, tree)
        if is_sampled(algorithm):
            run_sampled(self._tables, tree, Sample(self._tables, tree, self.setup.seed), iterations)
        elif self._varying or algorithm.simultaneous:
            for t in range(self.age + 1, self.age + 1 + iterations):
                if self._varying:
                    self._varying.apply(t, [trainer.tree.settings for trainer in self.trainers])
                self._train(1)
                if algorithm.simultaneous and self._sweep:
                    self._sweep.adopt_pending()
                elif algorithm.simultaneous:
                    adopt_pending(self._tables, tree)
        else:
            self._train(iterations)
        if self._sweep:
            self._sweep.store()
        if self._user_update:
            self._check_user_update()

    def _train(self, iterations: int) -> None:
        if self._sweep:
            self._earlier_work += self._sweep.run(iterations) / _WORK_PER_SECOND
            return
        pool = self._threads(_THREADS_FROM)
        steps = [functools.partial(trainer.step, iterations, pool, self._thread_count) for trainer in self.trainers]
        if pool and self.is_duel:
            # Both trees go to the pool, so that the thread that finishes first helps with the other tree.
            for started in [pool.submit(step) for step in steps]:
                started.result()
        else:
            for step in steps:
                step()

    def _check_user_update(self) -> None:
        for tree in (trainer.tree for trainer in self.trainers):
            if not tree.filled.max() < np.inf:
                raise DudoError(
                    f"the regret rule of {self.setup.algorithm} returned NaN or infinity, or raised an error, by "
                    f"iteration {self.age}: it must return a number for any regrets, zeros included"
                )

    def policies(self, current: bool = False) -> tuple[PolicyTree, ...]:
        """A copy of each seat's average strategy, or of the one that the next iteration will play."""
        trainers = self.trainers if self.is_duel else self.trainers * self.subgame.game.seats
        row = WEIGHTS if current else AVERAGE
        kinds = [RESTRICTED if self._hero in (None, seat) else EXPLOITER for seat in range(len(trainers))]
        shared = not self.is_duel and self._threads(_MEASURING_THREADS_FROM) is not None
        return self._each(
            [functools.partial(each.freeze, seat, kinds[seat], row, shared) for seat, each in enumerate(trainers)]
        )

    def exploiters(self) -> tuple[PolicyTree, ...] | None:
        """For each seat of a grown duel, the average of the opponent that it is trained against."""
        if not self.is_duel:
            return None
        trainers = enumerate(self.trainers)
        return self._each(
            [functools.partial(each.freeze, 1 - seat, EXPLOITER, AVERAGE, False) for seat, each in trainers]
        )

    def measure(self, iterations: int, current: bool = False) -> Measurement:
        return self.measure_policies(iterations, self.policies(current), self.depth)

    def measure_policies(self, iterations: int, policies: tuple[PolicyTree, ...], depth: int | None) -> Measurement:
        if self._responder and self._responder.depth == depth:  # A new one is much of a tiny game's measurement.
            first = self._responder
            first.respond_to(policies)
        else:
            first = BestResponder(self.subgame, policies, depth)
        if self._is_swept:  # Only a small tree's is kept, since it holds on to its policies.
            self._responder = first
        threaded = self._threads(_MEASURING_THREADS_FROM)
        responders = [first.twin() if seat and threaded else first for seat in range(len(policies))]
        responses = self._each([functools.partial(each.value, seat, True) for seat, each in enumerate(responders)])
        nash_conv = sum(responses) - self.subgame.payoff_sum
        return Measurement(iterations, policies, responses, max(nash_conv, 0.0) / len(policies), first.depth)

    def snapshot(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        trees, arrays = [trainer.tree for trainer in self.trainers], {}
        for number, tree in enumerate(trees):
            arrays[f"tree{number}_nodes"] = tree.nodes[: tree.used["nodes"]].view(np.int32)
            arrays |= {f"tree{number}_row{index}": row for index, row in enumerate(tree.filled)}
            arrays[f"tree{number}_slots"], arrays[f"tree{number}_openings"] = tree.slots, tree.opening_tremble
        return {
            "tree_format": 3,
            "work": self.work,
            "used": [tree.used.item() for tree in trees],
            "memory": self.setup.memory,
            "room": [(*each.tree.room, each.full, each.pressure) for each in self.trainers],
        }, arrays

    def restore(self, meta: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
        self._earlier_work = float(meta["work"])
        for number, (trainer, used) in enumerate(zip(self.trainers, meta["used"], strict=True)):
            tree = trainer.tree
            nodes, counts = arrays.pop(f"tree{number}_nodes").view(NODE).copy(), np.array(tuple(used), tree.used.dtype)
            if "tree_format" not in meta:
                rows = split_rows(self._tables, nodes, arrays.pop(f"tree{number}_pool"), self.setup.rows)
                arrays |= {f"tree{number}_row{index}": row for index, row in enumerate(rows)}
                counts["vectors"] //= len(rows)
                counts["packed"] = 0
            room = [max(len(nodes), tree.room[0]), max(int(counts["vectors"]), tree.room[1])]
            if "tree_format" in meta and meta["memory"] == self.setup.memory:  # The spare room decides when it is full.
                *room, trainer.full, trainer.pressure = meta["room"][number]
            tree.resize(*room)
            tree.used[...], tree.nodes[: counts["nodes"]] = counts, nodes
            for index, row in enumerate(tree.filled):
                row[:] = arrays.pop(f"tree{number}_row{index}")
            tree.slots[...] = arrays[f"tree{number}_slots"]
            tree.opening_tremble[:] = arrays.get(f"tree{number}_openings", 0.0)
            trainer.fit_workspaces(1)

    def _threads(self, least: int) -> ThreadPool | None:
        """The other threads, if some tree holds this many numbers."""
        if self._thread_count == 1 or all(each.tree.used["vectors"] * LANES < least for each in self.trainers):
            return None
        self._pool = self._pool or ThreadPool(self._thread_count - (not self.is_duel))
        return self._pool

    def _each(self, jobs: Sequence[Callable[[], Result]]) -> tuple[Result, ...]:
        pool = self._threads(_MEASURING_THREADS_FROM)
        return tuple(pool.run_all(jobs) if pool else [job() for job in jobs])

    def _settings(self) -> np.ndarray:
        values: dict[str, Any] = {
            "rows": self.setup.rows,
            "user_update": self._user_update.address if self._user_update else 0,
            **constants_at(self.setup.algorithm, 1, self.setup.horizon),
            "self_play": self._self_play,
            "own_weight": 1.0,
            # A tied regret that rounds to a tiny positive number would turn a uniform strategy pure.
            "flush_below": 1e-14 if self.setup.complete else 1e-20,
        }
        settings = np.zeros((), SETTINGS)
        for name, value in values.items():
            settings[name] = value
        return settings
