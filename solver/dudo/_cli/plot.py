"""`dudo plot`: several convergence curves on one figure and in tables, from saved solves or from new ones."""

import argparse
import re
from pathlib import Path

from dudo._cli.common import add_game_arguments, add_limit_arguments, game_from, note, progress_bar
from dudo._errors import DudoError
from dudo._export.curve_files import CURVE_FILE, at_iterations, every_point, read_curve, table_style, write_rows
from dudo._export.figures import figure_format, save_figure
from dudo._game.explain import describe_game
from dudo._load import load_lazily
from dudo._policy.solution import Solution
from dudo._policy.table import Curve
from dudo._solve.algorithm import ALGORITHMS, resolve_algorithm
from dudo._solve.solve import solve
from dudo._storage.atomic import check_writable
from dudo._storage.loading import STRATEGY_FILES, is_archive, is_csv, saved_file

_DEFAULT_ITERATIONS = 1000
_POWERS_OF_TEN = [10**power for power in range(12)]
_FOR_THE_FIGURE = {round(10 ** (step / 8)) for step in range(96)}  # iterations, evenly spaced on a log scale


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Try: dudo plot --dice 1,1 --algorithms cfr,cfr+,dcfr --out compare.png"
    results = "a folder that `dudo solve` wrote, or one of its files"
    parser.add_argument("results", nargs="*", metavar="RESULT", help=results)
    parser.add_argument(
        "--from", dest="more", nargs="+", action="extend", default=[], metavar="RESULT", help="the same"
    )
    parser.add_argument("--out", default="convergence.png", metavar="FILE", help=".png, .svg or .pdf (%(default)s)")
    parser.add_argument("--x", choices=("iterations", "seconds"), help="draw one panel only (default: both)")
    parser.add_argument("--label", action="append", help="a curve's name; give it once for each curve")
    parser.add_argument("--title", help="the figure's title")
    parser.add_argument("--numbers", metavar="FILE", help="also write every point of the figure: .csv, .md or .tex")
    parser.add_argument("--table", metavar="FILE", help="also write exploitability at some iterations, likewise")
    parser.add_argument("--at", metavar="10,100", help="those iterations (default: powers of ten, and the last)")
    parser.add_argument("--algorithms", metavar="A,B", help="with --dice, the algorithms to run (default: all)")
    add_game_arguments(parser, required=False)
    add_limit_arguments(parser, f"With --dice, and none of these given: {_DEFAULT_ITERATIONS} iterations.")


def run(args: argparse.Namespace) -> int:
    paths, tables = args.results + args.more, [name for name in (args.numbers, args.table) if name is not None]
    algorithms, at = _algorithms(args), _chosen_iterations(args)
    _check_options(args, paths, tables, len(paths) + len(algorithms))
    results = [_read(path) for path in paths]
    labels = args.label or _labels(paths, results) + algorithms
    for file in map(Path, (args.out, *tables)):
        check_writable(file.parent, [file.name])

    results += [_solve(args, algorithm, at) for algorithm in algorithms]
    from dudo._export.convergence import MEASURES, convergence_figure, curve_of  # Matplotlib is slow to import.

    curves = [curve_of(result) for result in results]
    if args.numbers is not None:
        write_rows(every_point(labels, curves), args.numbers)
    if args.table is not None:
        _write_table(labels, curves, at, args.table)
    title = _title(results) if args.title is None else args.title
    save_figure(convergence_figure(results, labels, title, [args.x] if args.x else MEASURES), args.out)
    print("\n".join(f"Wrote {Path(name)}" for name in (args.out, *tables)))
    return 0


def _check_options(args: argparse.Namespace, paths: list[str], tables: list[str], curves: int) -> None:
    if not curves:
        raise DudoError("name the results to plot, or give --dice to run the algorithms on a game")
    if args.dice is None and (args.algorithms or (args.target, args.seconds, args.iterations) != (None,) * 3):
        raise DudoError("--algorithms and the limits are for new runs: give --dice too")
    if args.label and len(args.label) != curves:
        raise DudoError(f"give one --label for each curve: got {len(args.label)} for {curves}")
    figure_format(args.out)
    for name in tables:
        table_style(name)
    if len({Path(name).resolve() for name in tables} - {Path(path).resolve() for path in paths}) < len(tables):
        raise DudoError("--numbers and --table each need a file of their own, and not one that is being plotted")


def _chosen_iterations(args: argparse.Namespace) -> list[int]:
    if args.at is None:
        return []
    if args.table is None:
        raise DudoError("--at chooses the iterations of a table: give --table FILE too")
    words = args.at.replace(",", " ").split()
    if not words or not all(re.fullmatch("[1-9][0-9]{0,11}", word) for word in words):
        raise DudoError(f"--at takes whole numbers of iterations, as in 10,100,1000, not {args.at!r:.60}")
    return sorted(set(map(int, words)))


def _write_table(labels: list[str], curves: list[Curve], at: list[int], path: str) -> None:
    if not at:
        measured = {int(t) for curve in curves for t in curve.iterations}
        at = sorted(measured.intersection(_POWERS_OF_TEN) | {int(curve.iterations[-1]) for curve in curves})
    rows = at_iterations(labels, curves, at)
    write_rows(rows, path)
    if any(None in row for row in rows):
        note(f"some cells of {path} are empty, since that curve was not measured at that iteration")


def _algorithms(args: argparse.Namespace) -> list[str]:
    if args.dice is None:
        return []
    names = args.algorithms.replace(",", " ").split() if args.algorithms else list(ALGORITHMS)
    for name in names:
        resolve_algorithm(name)  # Refuse a slip in the last name before running the first.
    return names


def _read(path: str) -> Solution | Curve:
    file = saved_file(path) if Path(path).is_dir() else Path(path)
    if is_archive(file):
        if not isinstance(result := load_lazily(file), Solution):
            raise DudoError(f"{path} is a match, which has no single curve: plot a result of `dudo solve`")
        return result
    if file.name in STRATEGY_FILES and file.exists() and file.with_name(CURVE_FILE).exists():
        return read_curve(file.with_name(CURVE_FILE))
    if file.name in STRATEGY_FILES or not is_csv(file):
        raise DudoError(f"there is no curve in {path}: plot the solve's folder, its solution.npz or its {CURVE_FILE}")
    return read_curve(file)


def _solve(args: argparse.Namespace, algorithm: str, at: list[int]) -> Solution:
    limits = {name: getattr(args, name) for name in ("target", "seconds", "iterations")}
    if all(limit is None for limit in limits.values()):
        limits["iterations"] = max(at, default=_DEFAULT_ITERATIONS)
    if args.table is not None:
        limits["measure_at"] = _FOR_THE_FIGURE.union(at)
    with progress_bar(algorithm) as progress:
        solution = solve(game_from(args), algorithm=algorithm, progress=progress, **limits)
    if solution.stopped == "interrupted":
        raise KeyboardInterrupt
    return solution


def _labels(paths: list[str], results: list[Solution | Curve]) -> list[str]:
    """The algorithms' names if they tell the results apart, or else the paths."""
    names = [str(result.settings["algorithm"]) for result in results if isinstance(result, Solution)]
    return names if len(set(names)) == len(paths) else paths


def _title(results: list[Solution | Curve]) -> str:
    games = {result.game if isinstance(result, Solution) else None for result in results}
    game = games.pop()
    return "" if games or game is None else describe_game(game)
