"""One round's solve as a task that can be sent to any worker, and what the worker does with it."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dudo._game.game import Game, payoffs_of
from dudo._match.results import Effort
from dudo._match.seating import Seating
from dudo._match.store import Problem, RoundFiles
from dudo._match.values import Continuation, RoundResult, drift, outcome_chances, prove
from dudo._solve.driver import warm_up
from dudo._solve.setup import choose_setup
from dudo._solve.solve import solve_round
from dudo._storage.solution import pack_solution

LEAST_SECONDS = 1e-3  # Enough for a first measured strategy, and no more.


@dataclass(frozen=True, eq=False)
class Task:
    seating: Seating
    game: Game
    outcome_at: np.ndarray  # As `list_outcomes` gives it.
    continuation: Continuation
    favoured: int | None  # For a binary round, the outcome that seat 0 should play for.
    target: float | None  # In the round's payoffs: 1 and -1 if it is binary, else chances of winning the match.
    seconds: float | None
    iterations: int | None
    memory: int | None
    files: RoundFiles
    checkpoint: bool  # Whether the solve is long enough to be worth keeping.
    tolerance: float  # Continue an earlier solve whose payoffs have drifted by at most this.
    threads: int | None = None
    attempt: int = 0


@dataclass(frozen=True, eq=False)
class TaskResult:
    seating: Seating
    round: RoundResult
    packed: np.ndarray  # The solution file's bytes.
    effort: Effort
    interrupted: bool
    compiling: float  # The seconds before the solve began.


def run_task(task: Task, report: Callable[[], None] | None = None) -> TaskResult:
    """Solve a round, and work out all that the match needs to know of the strategy."""
    # A worker on another machine may not see the match's folder. It then keeps nothing, and cannot be told to stop.
    shared = task.files.is_shared()
    earlier = task.files.earlier() if shared else None
    problem = _problem(task, earlier)
    keep = shared and (task.checkpoint or earlier is not None)
    if keep and problem is not earlier:
        task.files.start_over(problem)
    began = time.perf_counter()
    warm_up(problem.tree == "complete")
    last_report = time.perf_counter()
    compiling = last_report - began

    def watch(_: object) -> None:
        nonlocal last_report
        last_report = time.perf_counter()
        if shared and task.files.run_has_stopped():
            raise KeyboardInterrupt
        if report is not None:
            report()

    table = problem.payoffs[task.outcome_at]
    solution = solve_round(
        task.game,
        payoffs=None if np.array_equal(table[:, 0], payoffs_of(task.game)[:, 0]) else table,
        target=task.target,
        seconds=task.seconds,
        iterations=task.iterations,
        tree=problem.tree,
        memory=task.memory,
        threads=task.threads,
        progress=watch,
        resume=task.files.checkpoint if keep else None,
    )
    effort = Effort(solution.seconds, kept=keep, exploitability=solution.exploitability)
    if task.favoured is None:
        chances, began = outcome_chances(solution.strategy, task.outcome_at), time.perf_counter()
        proof = prove(solution.strategy, task.outcome_at, task.continuation)
        solved = RoundResult(chances, solution.seconds, solution.iterations, proof=proof)
        effort.proving = time.perf_counter() - began
    else:
        solved = RoundResult.of_binary(solution, int(problem.payoffs[:, 0].argmax()))
    packed = pack_solution(solution)
    effort.overhead = time.perf_counter() - last_report
    return TaskResult(task.seating, solved, packed, effort, solution.stopped == "interrupted", compiling)


def _problem(task: Task, earlier: Problem | None) -> Problem:
    """The earlier problem if it is close enough to this task's."""
    payoffs = task.continuation.win
    if task.favoured is not None:
        payoffs = np.roll([[1.0, -1.0], [-1.0, 1.0]], task.favoured, axis=0)
    tree = choose_setup(task.game, memory=task.memory, target=task.target).tree
    # A complete tree is chosen for targets finer than a grown one can reach, and it will do for coarser ones.
    if earlier and earlier.tree in (tree, "complete") and drift(earlier.payoffs, payoffs) <= task.tolerance:
        return earlier
    return Problem(payoffs, tree)
