"""Solve one round."""

import functools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dudo._errors import DudoError
from dudo._game.game import Game, as_game, round_key
from dudo._game.notation import History
from dudo._policy.solution import Solution, require_whole_round
from dudo._policy.strategy import Strategy, trees_of
from dudo._policy.subgame_strategy import Givens, SubgameStrategy
from dudo._solve.algorithm import Algorithm
from dudo._solve.exact.stages import solve_exactly
from dudo._solve.givens import check_givens, subgame_to_solve
from dudo._solve.limits import check_limits, check_memory
from dudo._solve.progress import Interrupt, progress_callback
from dudo._solve.setup import choose_method
from dudo._storage.atomic import check_writable, only_run
from dudo._storage.loading import LoadedStrategy, load_round


def solve(
    game: Game,
    target: float | None = None,
    seconds: float | None = None,
    iterations: int | None = None,
    *,
    start: History = (),
    ranges: Sequence[ArrayLike | None] | None = None,
    locks: Mapping[Any, Any] | None = None,
    algorithm: Algorithm | str | None = None,
    tree: str = "auto",
    measure_at: Iterable[int] | None = None,
    last_iterate: bool = False,
    memory: int | str | None = None,
    threads: int | None = None,
    seed: int = 0,
    progress: bool | Callable[[Any], object] | None = False,
    resume: str | os.PathLike[str] | None = None,
    warm_start: Solution | LoadedStrategy | Strategy | str | os.PathLike[str] | None = None,
    exact: bool = False,
) -> Solution:
    """Run CFR until the first limit is met, and return the best strategy that was measured.

    With no limit given, `target` is 1e-4 and `seconds` is 60. Ctrl-C stops early and still returns a solution.

    Args:
        target: The exploitability to reach.
        seconds: The time for this call, compiling left out.
        iterations: The iterations to reach, those of a resumed run included. With this limit alone, the same
            arguments give the same result.
        start: The bids so far, to solve only the rest of the round. Histories still count from the opening bid.
        ranges: For each seat, a weight for each of `game.hands(seat)` at the start, or None for a fair roll.
        locks: Decisions that are fixed, by history. Each is a `Table`, a move or `{move: probability}` for all hands,
            an array `[hand, legal move]`, or a policy to ask. The result's figures are those of the locked game.
        algorithm: A name or an `Algorithm`, for the textbook method. The default is whatever is fastest.
        tree: "complete", "grown" where play goes, or "auto": complete for a named algorithm, else the faster.
        measure_at: The iterations at which to measure, besides the last.
        last_iterate: Whether to measure the current strategy too, for `Solution.last_iterate`.
        memory: A budget, in bytes or as text such as "2GB". A grown tree goes on improving within it.
        threads: How many to use. The default is one for each core.
        seed: For `es-mccfr`, the only algorithm that draws random numbers.
        progress: True for a progress bar, or a function. After each measurement it gets an object with the
            `iterations` and `seconds` so far and the best `exploitability` and `bounds`.
        resume: A checkpoint file. It is continued if it exists, and written as the solve goes.
        warm_start: A solution or strategy of the same round, or its file, to begin from. The result is never more
            exploitable than it. With a checkpoint to resume, that goes on instead, and the promise still holds.
        exact: For two players in a small game: go on from CFR to an equilibrium in fractions, and prove its
            `exact_value`. `seconds` covers both stages, and is 600 unless it or `iterations` is given.
    """
    if not isinstance(exact, bool | np.bool_):
        raise DudoError(f"exact must be True or False, not {exact!r}")
    game = as_game(game)
    givens = check_givens(game, start, ranges, locks)
    method: dict[str, Any] = {"algorithm": algorithm, "tree": tree, "memory": memory, "threads": threads, "seed": seed}
    run = functools.partial(
        solve_round,
        game,
        givens=givens,
        warm_start=_check_warm_start(game, warm_start, givens),
        measure_at=measure_at,
        last_iterate=last_iterate,
        resume=resume,
        **method,
    )
    if not exact:
        return run(target=target, seconds=seconds, iterations=iterations, progress=progress)
    if givens:
        raise DudoError("an exact solve is of a whole round: leave out start, ranges and locks, or leave out exact")
    return solve_exactly(game, run, target, seconds, iterations, progress)


def solve_round(
    game: Game,
    *,
    payoffs: np.ndarray | None = None,
    givens: Givens | None = None,
    warm_start: Strategy | None = None,
    work: float | None = None,
    target: float | None = None,
    seconds: float | None = None,
    iterations: int | None = None,
    measure_at: Iterable[int] | None = None,
    last_iterate: bool = False,
    progress: bool | Callable[[Any], object] | None = False,
    resume: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Solution:
    """`solve`, also with a match's constant-sum `payoffs` and a limit on `work`. `options` choose the method."""
    limits = replace(check_limits(target, seconds, iterations, work, measure_at), last_iterate=bool(last_iterate))
    subgame = subgame_to_solve(game, payoffs, givens)
    method, checkpoint = choose_method(subgame, limits, **options), _checkpoint_path(resume)

    with Interrupt(held=False):
        from dudo._solve.checkpoint import load_checkpoint, save_checkpoint
        from dudo._solve.driver import warmed_driver
        from dudo._solve.result import solution_of

    lock = only_run(checkpoint.parent, f".{checkpoint.name}.lock") if checkpoint else nullcontext()
    with lock, progress_callback(progress, "solving") as report:
        if checkpoint and checkpoint.exists():
            driver = load_checkpoint(checkpoint, subgame, method)
        else:
            driver = warmed_driver(subgame, method.fresh)
        if warm_start:
            driver.warm_start(trees_of(warm_start))
        stopped = driver.run(limits, report, functools.partial(save_checkpoint, checkpoint) if checkpoint else None)
    with Interrupt() as interrupt:
        solution = solution_of(driver, limits, stopped, givens)
    return replace(solution, stopped="interrupted") if interrupt.pressed else solution


def _check_warm_start(game: Game, source: Any, givens: Givens | None) -> Strategy | None:
    if source is None:
        return None
    if givens:
        raise DudoError("a warm start is for a whole round: leave out start, ranges and locks, or leave it out")
    if isinstance(source, str | os.PathLike):
        source = load_round(source, game, check_memory(None))
    if isinstance(source, Solution):
        require_whole_round(source, "a warm start")
    strategy = source.strategy if isinstance(source, Solution | LoadedStrategy) else source
    if not isinstance(strategy, Strategy) or isinstance(strategy, SubgameStrategy):
        raise DudoError(f"a warm start is the solution or strategy of one whole round, not a {type(source).__name__}")
    if round_key(strategy.game) != round_key(game):
        differs = next(
            (name for name in ("dice", "faces") if getattr(strategy.game, name) != getattr(game, name)), "rules"
        )
        raise DudoError(f"the warm start has other {differs}: it is for {strategy.game!r}, not {game!r}")
    return strategy


def _checkpoint_path(resume: Any) -> Path | None:
    if resume is None or resume is False:
        return None
    if not isinstance(resume, str | os.PathLike):
        raise DudoError(f"resume must be the path of a checkpoint file or of its folder, not {resume!r}")
    path = Path(resume)
    if path.is_dir():
        path /= "checkpoint.npz"
    check_writable(path.parent)
    return path
