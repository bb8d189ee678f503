"""`dudo solve`: solve one round, and leave its strategy, proof and convergence in a folder."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from dudo._cli import openspiel_check
from dudo._cli.common import (
    INTERRUPTED,
    add_game_arguments,
    add_limit_arguments,
    game_from,
    note,
    print_json,
    print_lines,
    progress_bar,
    proof_fields,
    proof_lines,
)
from dudo._cli.source import add_lock_argument, locks_from, open_saved
from dudo._errors import DudoError
from dudo._export.plot_process import PlotProcess

if TYPE_CHECKING:
    from dudo._game.game import Game
    from dudo._policy.solution import Solution

# These two repeat the library's, so that the plot's process can start before NumPy is imported.
_CLEAN_BELOW = 1e-3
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
    add_lock_argument(parser)
    parser.add_argument("--compact", action="store_true", help="round the strategy, for a much smaller solution.npz")
    parser.add_argument("--json", action="store_true", help="print one JSON object and nothing else")
    group = parser.add_argument_group("method")
    group.add_argument(
        "--exact", action="store_true", help="small duels: prove the value as a fraction (default: --seconds 600)"
    )
    group.add_argument(
        "--clean", nargs="?", type=float, const=_CLEAN_BELOW, metavar="P",
        help=f"drop probabilities below P, and measure again (default: {_CLEAN_BELOW:g})",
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
    with PlotProcess() as plot:
        solution = _solve(args, plot)
    interrupted, check = solution.stopped == "interrupted", None
    if args.check_openspiel and not interrupted:
        check = openspiel_check.run(solution, args.algorithm, args.out)
    _report(solution, check, args)
    if interrupted:
        return INTERRUPTED
    return 1 if check and not check.agrees else 0


def _solve(args: argparse.Namespace, plot: PlotProcess) -> Solution:
    """Solve, and write the folder. Whatever can be refused is refused first."""
    from dudo._cli.solve_folder import checkpoint_in, holding, write_results
    from dudo._solve.clean import check_below, clean
    from dudo._solve.solve import solve

    warm_start = None if args.warm_start is None else open_saved(args.warm_start, args)
    game = game_from(args, warm_start.game if warm_start and args.dice is None else None)
    _refuse_clashes(game, args)
    if args.clean is not None:
        check_below(args.clean)
    names = ("target", "seconds", "iterations", "algorithm", "tree", "memory", "threads", "seed", "exact")
    options = {name: getattr(args, name) for name in names}
    options |= {"locks": locks_from(args, game), "warm_start": warm_start}

    with holding(args.out):
        with checkpoint_in(args.out, args.resume) as checkpoint, progress_bar("solving") as progress:
            solution = solve(game, **options, resume=checkpoint, progress=progress)
        if args.clean is not None:
            before, solution = solution.exploitability, clean(solution, args.clean)
            note(f"cleaning took the exploitability from {before:.3g} to {solution.exploitability:.3g}")
        return write_results(solution, args.out, args.compact, plot)


def _refuse_clashes(game: Game, args: argparse.Namespace) -> None:
    if args.compact and args.exact:
        raise DudoError("--compact rounds the strategy, which would lose what --exact proves: give one or the other")
    for option in ("compact", "exact", "check_openspiel"):
        if args.lock and getattr(args, option):
            raise DudoError(f"--{option.replace('_', '-')} is for a round with nothing locked: leave it or --lock out")
    if args.check_openspiel:
        openspiel_check.refuse_if_impossible(game)


def _report(solution: Solution, check: openspiel_check.Check | None, args: argparse.Namespace) -> None:
    from dudo._cli.solve_folder import results_in

    files, target = results_in(args.out), solution.settings["target"]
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
    lines += [("Locked", f"as in {args.lock}: the figures are those of the locked game")] if args.lock else []
    lines += [("Compact", "the figures and the files are those of the rounded strategy")] if args.compact else []
    lines += check.lines() if check else []
    print_lines(lines + [("" if number else "Wrote", str(file)) for number, file in enumerate(files)])
