"""Solve a set of tables in sweeps, each from the fewest dice up, until a limit is met."""

import math
import os
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from contextlib import ExitStack
from graphlib import TopologicalSorter

from dudo._game.game import Game
from dudo._match.results import Effort, Entry, MatchProgress, Summary
from dudo._match.schedule import Allowance, first_allowance, next_schedule, sure_target
from dudo._match.seating import Outcome, Seating, list_outcomes
from dudo._match.store import CheckpointStore, open_store
from dudo._match.task import LEAST_SECONDS, Task, TaskResult
from dudo._match.values import Bounds, Continuation, MatchValues, Proof, RoundResult, drift, prove, prove_bounds
from dudo._match.workers import Workers, cores
from dudo._solve.limits import Limits, check_memory
from dudo._solve.progress import progress_callback
from dudo._solve.threads import ThreadPool

_PATIENCE = 2.0  # A round may take this many times its expected seconds, if the others can spare them.
_WORTH_KEEPING_SECONDS = 0.25  # A checkpoint of a shorter solve saves less than it costs.
_MEMORY_PER_ROUND = 800_000_000  # At least, where rounds share the default budget.
_MOST_NARROWINGS = 40  # Passes after a sweep, over the intervals that calza makes rest on each other.
_MOST_REPEATS = 4  # Sweeps under an iteration limit, while calza keeps moving the payoffs
_WORTH_REPEATING = 1e-4  # by more than this.


def solve_tables(
    game: Game,
    outcomes: Mapping[Seating, tuple[Outcome, ...]],
    limits: Limits,
    memory: int | None,
    executor: Executor | None = None,
    progress: object = False,
    resume: str | os.PathLike[str] | None = None,
) -> tuple[dict[Seating, Entry], Summary]:
    """Solve the tables that `outcomes` lists. The other arguments are those of `solve_match`."""
    values, threads = MatchValues(outcomes), 1
    if executor is None and memory is None and limits.iterations is None and not values.two_players:
        # Trees for three or more are too small to keep several cores busy, so such rounds are solved side by side.
        threads = min(len(outcomes), cores(), check_memory(None) // _MEMORY_PER_ROUND)
    workers = Workers(ThreadPool(threads), threads) if threads > 1 else Workers(executor)
    memory = check_memory(None) // threads if threads > 1 else memory
    with progress_callback(progress, "match") as report, open_store(resume, game) as store, ExitStack() as stack:
        if threads > 1:  # After an error, these threads must not go on writing.
            stack.callback(workers.wind_down)
            stack.callback(store.stop_workers)
        run = MatchRun(game, values, limits, memory, store, workers, report)
        stopped = run.solve()
        summary, entries = Summary(run.converged, stopped, run.seconds, values.residual), {}
        for seating, packed in zip(values.seatings, store.gather(values.seatings), strict=True):
            win, gain = tuple(values.win[seating].tolist()), float(values.gains(seating).max())
            entries[seating] = Entry(win, values.bounds.get(seating), gain, packed)
    return entries, summary


class MatchRun:
    """One call's sweeps. A sweep solves the rounds in its schedule, and then backs every table up.

    To back a table up is to work out its chances and bounds from those of the tables that it leads to.
    """

    def __init__(
        self,
        game: Game,
        values: MatchValues,
        limits: Limits,
        memory: int | None,
        store: CheckpointStore,
        workers: Workers,
        progress: Callable[[MatchProgress], object] | None,
    ) -> None:
        self._game, self._values, self._limits, self._memory = game, values, limits, memory
        self._store, self._workers, self._progress = store, workers, progress
        self._efforts: dict[Seating, Effort] = {}
        self._asked: dict[Seating, Task] = {}
        self._arrived: list[TaskResult] = []  # Held until saved, so that Ctrl-C cannot leave the store behind.
        self._gap: float | None = None
        self._load_rounds()
        if workers.in_this_process:
            workers.warm_up()
        self._began = self._workers.clock()
        self._deadline = self._began + (math.inf if limits.seconds is None else limits.seconds)

    @property
    def seconds(self) -> float:
        return self._workers.clock() - self._began

    @property
    def converged(self) -> bool:
        target = self._limits.target
        return target is not None and self._gap is not None and max(self._gap, self._values.residual) <= target

    def solve(self) -> str:
        """Leave every table backed up, and return why the run stopped."""
        try:
            return self._by_time() if self._limits.iterations is None else self._by_iterations(self._limits.iterations)
        except KeyboardInterrupt:
            self._store.stop_workers()
            self._arrived += self._workers.wind_down()
            self._store_arrived()
            if len(self._values.rounds) < len(self._values.seatings):
                raise  # Some table has no strategy yet, so there is no match to return.
            self._sweep({})
            return "interrupted"

    def _load_rounds(self) -> None:
        for seating in self._values.seatings if self._store.resumable else ():
            if solved := self._store.load(seating, len(self._values.outcomes[seating])):
                self._values.rounds[seating] = solved
                self._efforts[seating] = Effort(solved.seconds, kept=self._store.files(seating).checkpoint.exists())
        if self._values.rounds:
            self._values.iterate()

    def _by_time(self) -> str:
        values, target = self._values, self._limits.target
        schedule = dict.fromkeys(
            set(values.seatings) - set(values.rounds), first_allowance(values, target, self._time_left())
        )
        # Take in what was under way when an earlier run was killed, before anything changes its payoffs.
        schedule |= dict.fromkeys(
            filter(self._store.was_cut_off, values.seatings), Allowance(LEAST_SECONDS, None, math.inf)
        )
        self._sweep(schedule, urgent=True)
        while not self.converged:
            if self._time_left() <= 0:
                return "seconds"
            schedule = next_schedule(values, self._efforts, target, self._time_left())
            if not schedule:
                return "no gain left"
            self._sweep(schedule)
        return "target"

    def _by_iterations(self, iterations: int) -> str:
        """Nothing here depends on the clock unless there is a time limit too, so the result repeats."""
        values = self._values
        done = {seating for seating, solved in values.rounds.items() if solved.iterations >= iterations}
        wanted = [seating for seating in values.seatings if seating not in done]
        for _ in range(_MOST_REPEATS):
            seconds = None if self._limits.seconds is None else self._time_left() / max(len(wanted), 1)
            self._sweep(dict.fromkeys(wanted, Allowance(seconds, sure_target(values, self._limits.target))))
            wanted = list(filter(self._has_drifted, self._asked))
            if self.converged or self._time_left() <= 0 or not wanted:
                break
        return "target" if self.converged else "seconds" if self._time_left() <= 0 else "iterations"

    def _has_drifted(self, seating: Seating) -> bool:
        task, payoffs = self._asked[seating], self._values.continuation(seating).win
        if task.favoured is not None:
            return bool(payoffs[task.favoured, 0] < payoffs[:, 0].max())
        return drift(task.continuation.win, payoffs) > _WORTH_REPEATING

    def _time_left(self) -> float:
        """In worker-seconds, after setting aside what it takes to prove every round again."""
        self._workers.deadline = self._deadline - sum(effort.proving for effort in self._efforts.values())
        return (self._workers.deadline - self._workers.clock()) * self._workers.count()

    def _sweep(self, schedule: dict[Seating, Allowance], urgent: bool = False) -> None:
        """Past the time limit, a round is solved only if it has no strategy yet or the schedule is `urgent`."""
        self._pass_upwards(schedule, urgent)
        if self._values.loops:
            self._values.iterate()
            self._pass_upwards({}, urgent)
            for _ in range(_MOST_NARROWINGS):
                in_time = urgent or self._workers.clock() < self._deadline
                if not (in_time and self._values.narrow(self._measure_bounds)):
                    break
        self._gap = float(self._values.table_gaps().max())
        self._report()

    def _pass_upwards(self, schedule: dict[Seating, Allowance], urgent: bool) -> None:
        """Solve and back up each table as soon as its smaller tables are backed up and a worker is free."""
        values, workers = self._values, self._workers
        values.take_snapshot()
        order_of_tables = TopologicalSorter({seating: values.smaller_tables(seating) for seating in values.seatings})
        order_of_tables.prepare()
        # A binary round does not depend on the tables below it, so it need not wait for them. Longest goes first.
        queue = sorted(
            filter(values.is_binary, schedule), key=lambda seating: (schedule[seating].seconds or 0, seating)
        )
        unfinished, unblocked = set(schedule), set()
        expected = sum(allowance.seconds or 0 for allowance in schedule.values())
        room = workers.count()
        while order_of_tables.is_active():
            for seating in order_of_tables.get_ready():
                unblocked.add(seating)
                if seating in schedule and not values.is_binary(seating):
                    queue.append(seating)
            if ready := unblocked - unfinished:
                for seating in ready:
                    values.back_up(seating, self._measure)
                    order_of_tables.done(seating)
                unblocked -= ready
            elif queue and len(workers.tasks) < room:
                seating = queue.pop()
                left = (workers.deadline - workers.clock()) * room
                if left > 0 or urgent or seating not in values.rounds:
                    self._start(seating, schedule[seating], min(_PATIENCE, left / max(expected, LEAST_SECONDS)))
                else:
                    unfinished.remove(seating)
                expected -= schedule[seating].seconds or 0
            else:
                unfinished -= self._collect()
                room = workers.count()

    def _start(self, seating: Seating, allowance: Allowance, patience: float) -> None:
        binary = self._values.is_binary(seating)
        continuation = self._values.continuation(seating, from_snapshot=binary)
        seconds = None if allowance.seconds is None else max(allowance.seconds * patience, LEAST_SECONDS)
        self._asked[seating] = task = Task(
            seating=seating,
            game=seating.game(self._game),
            outcome_at=list_outcomes(self._game, seating)[1],
            continuation=continuation,
            favoured=int(continuation.win[:, 0].argmax()) if binary else None,
            target=allowance.target,
            seconds=seconds,
            iterations=self._limits.iterations,
            memory=self._memory,
            files=self._store.files(seating),
            checkpoint=self._store.resumable if seconds is None else seconds >= _WORTH_KEEPING_SECONDS,
            tolerance=allowance.tolerance,
        )
        self._workers.start(task)

    def _collect(self) -> set[Seating]:
        self._report()
        self._arrived += self._workers.collect(self._report)
        finished = {result.seating for result in self._arrived}
        if any(result.interrupted for result in self._arrived):
            raise KeyboardInterrupt
        self._store_arrived()
        return finished

    def _store_arrived(self) -> None:
        while self._arrived:
            result = self._arrived[-1]
            seating, effort = result.seating, result.effort
            if seating not in self._values.rounds or self._is_no_worse(result.round, self._values.rounds[seating]):
                self._store.save(seating, result.round, result.packed)
                self._values.rounds[seating] = result.round
            else:
                effort.seconds = max(effort.seconds, self._efforts.get(seating, effort).seconds)
                effort.to_beat = effort.exploitability
            self._efforts[seating] = effort
            self._arrived.pop()

    def _is_no_worse(self, new: RoundResult, old: RoundResult) -> bool:
        """A solve that started over may have been cut short, and with three seats a longer one may end worse."""
        if new.binary and old.binary:
            return (
                new.binary.favoured != old.binary.favoured
                or new.binary.high - new.binary.low <= old.binary.high - old.binary.low
            )
        if new.proof is None or old.proof is None:
            return new.seconds >= old.seconds
        allowance = drift(old.proof.continuation.win, new.proof.continuation.win)
        return self._values.gap(new.proof.gains) <= self._values.gap(old.proof.gains) + allowance

    def _measure(self, seating: Seating, continuation: Continuation) -> Proof:
        self._workers.warm_up()
        self._report()
        return prove(self._store.solution(seating).strategy, list_outcomes(self._game, seating)[1], continuation)

    def _measure_bounds(self, seating: Seating, continuation: Continuation) -> Bounds:
        strategy = self._store.solution(seating).strategy
        return prove_bounds(strategy, list_outcomes(self._game, seating)[1], continuation)

    def _report(self) -> None:
        if self._progress is not None:
            values = self._values
            bounds = values.bounds.get(Seating(self._game.dice, self._game.palifico))
            self._progress(MatchProgress(self.seconds, len(values.rounds), len(values.seatings), self._gap, bounds))
