"""`dudo solve`: solve one round, and leave its strategy, proof and convergence in a folder."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dudo._cli import openspiel_check
from dudo._cli.common import (
    INTERRUPTED,
    add_game_arguments,
    add_limit_arguments,
    game_from,
    note,
    print_json,
    progress_bar,
)
from dudo._cli.proof import print_lines, proof_fields, proof_lines
from dudo._cli.source import open_saved
from dudo._errors import DudoError
from dudo._solve.clean import DEFAULT_BELOW, check_below, clean

if TYPE_CHECKING:
    from dudo._export.plot_process import PlotProcess
    from dudo._game.game import Game
    from dudo._policy.solution import Solution

_CHECKPOINT = "checkpoint.npz"
_FRESH_CHECKPOINT = "checkpoint-new.npz"
_PLOT = "convergence.png"
_ALGORITHMS = "cfr, cfr+, lcfr, dcfr, dcfr+, pcfr+, pdcfr+, sapcfr+, hs-dcfr or es-mccfr"
_ENDINGS = {
    "seconds": "time ran out",
    "iterations": "the iterations ran out",
    "interrupted": "interrupted",
    "exact": "proved the exact value",
    "rounding": "floating point gave out",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Ctrl-C stops early, and saves the best strategy so far. Try: dudo solve --dice 2,1 --out 2v1"
    add_game_arguments(parser)
    add_limit_arguments(parser, "With none given: --target 1e-4 --seconds 60.")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="the folder for the results")
    parser.add_argument("--resume", action="store_true", help="continue from the checkpoint in DIR")
    parser.add_argument("--warm-start", metavar="FILE", help="begin from this saved strategy, in any form")
    parser.add_argument("--compact", action="store_true", help="round the strategy, for a much smaller solution.npz")
    parser.add_argument("--json", action="store_true", help="print one JSON object and nothing else")
    group = parser.add_argument_group("method")
    group.add_argument(
        "--exact", action="store_true", help="small duels: prove the value as a fraction (default: --seconds 600)"
    )
    group.add_argument(
        "--clean", nargs="?", type=float, const=DEFAULT_BELOW, metavar="P",
        help=f"drop probabilities below P, and measure again (default: {DEFAULT_BELOW:g})",
    )  # fmt: skip
    group.add_argument("--algorithm", metavar="A", help=_ALGORITHMS + " (default: the fastest)")
    group.add_argument("--seed", type=int, default=0, metavar="N", help="for es-mccfr's draws (default: 0)")
    group.add_argument(
        "--tree", default="auto", metavar="T", help="complete, grown where play goes, or auto (default: auto)"
    )
    group.add_argument("--memory", metavar="SIZE", help="stop growing the tree at this size, such as 2GB")
    group.add_argument("--threads", type=int, metavar="N", help="threads to use (default: one a core)")
    group.add_argument(
        "--check-openspiel", action="store_true", help="have OpenSpiel measure the result, and draw both curves"
    )


def run(args: argparse.Namespace) -> int:
    from dudo._export.plot_process import PlotProcess
    from dudo._storage.folder import check_replaceable, only_run

    warm_start = None if args.warm_start is None else open_saved(args.warm_start, args)
    game = game_from(args, warm_start.game if warm_start and args.dice is None else None)
    if args.compact and args.exact:
        raise DudoError("--compact rounds the strategy, which would lose what --exact proves: give one or the other")
    if args.clean is not None:
        check_below(args.clean)
    if args.check_openspiel:
        openspiel_check.refuse_if_impossible(game)

    with _removed_if_unused(args.out):
        check_replaceable(args.out, [*_result_files(), _CHECKPOINT, _FRESH_CHECKPOINT])
        with only_run(args.out), PlotProcess() as plot:
            solution = _save(_solve(game, warm_start, args), args.out, args.compact, plot)

    interrupted = solution.stopped == "interrupted"
    check = (
        openspiel_check.run(solution, args.algorithm, args.out) if args.check_openspiel and not interrupted else None
    )
    _report(solution, check, args)
    if interrupted:
        return INTERRUPTED
    return 1 if check and not check.agrees else 0


def _solve(game: Game, warm_start: Any, args: argparse.Namespace) -> Solution:
    from dudo._solve.solve import solve

    names = ("target", "seconds", "iterations", "algorithm", "tree", "memory", "threads", "seed", "exact")
    options = {name: getattr(args, name) for name in names} | ({"warm_start": warm_start} if warm_start else {})
    with _checkpoint(args.out, args.resume) as checkpoint, progress_bar("solving") as progress:
        solution = solve(game, **options, resume=checkpoint, progress=progress)
    if args.clean is not None:
        before, solution = solution.exploitability, clean(solution, args.clean)
        note(f"cleaning took the exploitability from {before:.3g} to {solution.exploitability:.3g}")
    return solution


def _result_files() -> list[str]:
    """Every file that describes one solution, and so goes stale with it."""
    from dudo._export.curve_csv import CURVE_FILE
    from dudo._export.strategy_export import STRATEGY_FILES
    from dudo._storage.finding import SOLUTION_FILE

    return [SOLUTION_FILE, *STRATEGY_FILES, CURVE_FILE, _PLOT, openspiel_check.PLOT]


@contextmanager
def _removed_if_unused(folder: Path) -> Iterator[None]:
    """Leave no new, empty folder behind when the solve is refused."""
    existed = folder.exists()
    try:
        yield
    except BaseException:
        if not existed:
            with suppress(OSError):
                folder.rmdir()
        raise


@contextmanager
def _checkpoint(folder: Path, resume: bool) -> Iterator[Path]:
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


def _save(solution: Solution, folder: Path, compact: bool, plot: PlotProcess) -> Solution:
    """Write every file. They all hold one strategy, the one that is returned."""
    from dudo._export.curve_csv import CURVE_FILE, write_curve
    from dudo._export.listing import SPREADSHEET_ROWS
    from dudo._export.strategy_export import write_strategy_files
    from dudo._load import load
    from dudo._play.labels import describe_game
    from dudo._storage.finding import SOLUTION_FILE
    from dudo._storage.folder import replacing_together

    plot.draw(solution.curve, solution.settings["algorithm"], describe_game(solution.game))
    with replacing_together(folder, _result_files()) as aside:
        if compact:
            solution.save(aside / SOLUTION_FILE, compact=True)
            before, solution = solution.exploitability, load(aside / SOLUTION_FILE)
            note(f"rounding for --compact took the exploitability from {before:.3g} to {solution.exploitability:.3g}")
        else:
            solution.save(aside / SOLUTION_FILE)
        whole = write_strategy_files(solution.strategy, aside)
        write_curve(solution.curve, aside / CURVE_FILE)
    if not whole:
        note(
            f"the strategy is too large for a spreadsheet's {SPREADSHEET_ROWS:,} rows, so strategy-top.csv has "
            f"the most visited decisions; {SOLUTION_FILE} has them all"
        )
    plot.save(folder / _PLOT)  # Last, so that a plot that fails costs no result.
    return solution


def _report(solution: Solution, check: openspiel_check.Check | None, args: argparse.Namespace) -> None:
    files = [args.out / name for name in _result_files() if (args.out / name).exists()]
    target = solution.settings["target"]
    exact = None if solution.exact_value is None else str(solution.exact_value)
    missed = "" if target is None or solution.converged else f" before the target of {target:g} was met"
    if args.exact and not exact:
        missed = " before the exact value was proved"
    if solution.stopped == "interrupted" or (missed and solution.stopped != "target"):
        note(f"{_ENDINGS[solution.stopped]}{missed}: the best strategy so far is saved, and --resume continues")
    if args.json:
        fields = {
            name: getattr(solution, name)
            for name in ("converged", "stopped", "iterations", "best_iteration", "seconds", "settings", "version")
        }
        extra = {"openspiel": check._asdict()} if check else {}
        print_json(proof_fields(solution.game, solution) | fields | {"exact_value": exact, "files": files} | extra)
        return
    met = not args.exact and (solution.converged or solution.stopped == "target")
    ending = f"met the target of {target:g}" if met else _ENDINGS[solution.stopped]
    if met and solution.exploitability > target:
        note(f"the solve met its target, but the strategy as saved is over {target:g}")
    lines = proof_lines(solution.game, solution)
    lines += [("Exact value", f"{exact} (checked in fractions against the whole game)")] if exact else []
    lines.append(("Stopped", f"{ending} after {solution.iterations:,} iterations and {solution.seconds:.3g} s"))
    if solution.best_iteration != solution.iterations:
        lines.append(("Strategy", f"from iteration {solution.best_iteration:,}, the best that was measured"))
    lines += [("Compact", "the figures and the files are those of the rounded strategy")] if args.compact else []
    lines += check.lines() if check else []
    print_lines(lines + [("" if number else "Wrote", str(file)) for number, file in enumerate(files)])
