"""The folder that `dudo solve` writes: its checkpoint and its results."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dudo._cli import openspiel_check
from dudo._cli.common import note
from dudo._export.curve_files import CURVE_FILE, write_curve
from dudo._export.plot_process import PlotProcess
from dudo._export.strategy_export import SPREADSHEET_ROWS, write_strategy_files
from dudo._game.explain import describe_game
from dudo._policy.solution import Solution, describe_givens
from dudo._storage.atomic import check_writable, only_run, replacing_together
from dudo._storage.loading import SOLUTION_FILE, STRATEGY_FILES, load_solution

_CHECKPOINT, _FRESH_CHECKPOINT, _PLOT = "checkpoint.npz", "checkpoint-new.npz", "convergence.png"
# Every file that describes one solution, and so goes stale with it.
_RESULTS = (SOLUTION_FILE, *STRATEGY_FILES, CURVE_FILE, _PLOT, openspiel_check.PLOT)


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Keep other runs out of the folder. If it is new and the solve is refused, it is removed again."""
    existed = folder.exists()
    try:
        check_writable(folder, [*_RESULTS, _CHECKPOINT, _FRESH_CHECKPOINT])
        with only_run(folder):
            yield
    except BaseException:
        if not existed:
            with suppress(OSError):
                folder.rmdir()
        raise


@contextmanager
def checkpoint_in(folder: Path, resume: bool) -> Iterator[Path]:
    """The checkpoint file for this run. A fresh run has its own, which replaces the old one only once it exists."""
    kept, fresh = folder / _CHECKPOINT, folder / _FRESH_CHECKPOINT

    def keep_newest() -> None:
        if fresh.exists():
            fresh.replace(kept)

    keep_newest()  # The last run may have been killed.
    if resume and not kept.exists():
        note(f"{folder} has no checkpoint to resume, so this solve starts from the beginning")
    try:
        yield fresh if kept.exists() and not resume else kept
    finally:
        keep_newest()


def write_results(solution: Solution, folder: Path, compact: bool, plot: PlotProcess) -> Solution:
    """Write every file. They all hold one strategy, the one that is returned."""
    plot.draw(solution.curve, solution.settings["algorithm"], describe_game(solution.game) + describe_givens(solution))
    with replacing_together(folder, _RESULTS) as aside:
        solution.save(aside / SOLUTION_FILE, compact=compact)
        if compact:
            before, solution = solution.exploitability, load_solution(aside / SOLUTION_FILE)
            note(f"rounding for --compact took the exploitability from {before:.3g} to {solution.exploitability:.3g}")
        whole = write_strategy_files(solution.strategy, aside)
        write_curve(solution.curve, aside / CURVE_FILE)
    if not whole:
        note(
            f"the strategy is too large for a spreadsheet's {SPREADSHEET_ROWS:,} rows, so strategy-top.csv has "
            f"the most visited decisions; {SOLUTION_FILE} has them all"
        )
    plot.save(folder / _PLOT)  # Last, so that a plot that fails costs no result.
    return solution


def results_in(folder: Path) -> list[Path]:
    return [folder / name for name in _RESULTS if (folder / name).exists()]
