"""Solve the tablebase's rounds until each meets its target after rounding, and pack them into the package.

Each table's checkpoint and full solution stay in the work folder. So a run that is stopped goes on where it was, and
tables can be packed again without solving again.
"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

import dudo
from dudo._match.shipped import list_tables
from dudo._solve.compact import LEAST_ALLOWED, save_compact
from dudo._storage.loading import load_solution
from dudo._storage.tablebase import RULES, read_table, shipped_games, table_name, table_path

WORK_FOLDER = Path(__file__).parents[1] / "build" / "tablebase"
TOLERANCE = 0.01  # Rounding this finely takes a little more space, and saves much solving.
MEMORY = "10GB"  # Only the largest `dudo` tables come near it.
MOST_BYTES = 25_000_000
WIDEST_MATCH_INTERVAL = 0.003


def target_of(game: dudo.Game) -> float:
    """The exploitability that the rounded strategy must reach."""
    if sum(game.dice) <= 4:
        return 5e-5
    return 1e-3 if game.rules.name == "pacos" or game.dice == (5, 5) else 1.5e-3


def build(game: dudo.Game, options: argparse.Namespace) -> bool:
    """Bring one table up to date. Returns whether it then meets its target."""
    solution, shipped = _solved(game, options), _shipped(game)
    if solution and _is_worth_packing(solution, shipped, options.repack):
        room = target_of(game) / solution.exploitability - 1  # A solve that was stopped early may leave little.
        save_compact(solution, table_path(game), min(TOLERANCE, room) if room > 0 else TOLERANCE)
        shipped = read_table(game, check=True)
    if shipped is None:
        print(f"{table_name(game)}: missing")
        return False
    met = shipped.exploitability <= target_of(game)
    print(
        f"{table_name(game)}: {shipped.exploitability:.3e}, {'meets' if met else 'MISSES'} {target_of(game):.1e}; "
        f"solved in {shipped.seconds:.0f} s; {table_path(game).stat().st_size / 1e6:.2f} MB",
        flush=True,
    )
    return met


def _solved(game: dudo.Game, options: argparse.Namespace) -> dudo.Solution | None:
    """The best solution in the work folder, after solving further if rounding could make it miss the target."""
    path, target = options.work / table_name(game) / "solution.npz", target_of(game)
    aim = min(target / (1 + TOLERANCE), target - LEAST_ALLOWED)
    best = load_solution(path) if path.exists() else None
    if options.seconds == 0 or (best and best.exploitability <= aim):
        return best
    checkpoint = path.with_name("checkpoint.npz")
    solution = dudo.solve(
        game,
        aim,
        options.seconds,
        threads=options.threads,
        memory=MEMORY,
        resume=checkpoint,
        progress=sys.stderr.isatty(),
    )
    if best is None or solution.exploitability < best.exploitability:
        best = solution
        solution.save(path)
    if solution.stopped == "interrupted":
        raise KeyboardInterrupt
    return best


def _shipped(game: dudo.Game) -> dudo.Solution | None:
    try:
        return read_table(game)
    except dudo.DudoError:  # It is missing, or in a format that has changed.
        return None


def _is_worth_packing(solution: dudo.Solution, shipped: dudo.Solution | None, repack: bool) -> bool:
    """A table is never replaced by a worse one."""
    if shipped is None:
        return True
    before = shipped.settings["before_rounding"]
    return solution.exploitability < before or (repack and solution.exploitability == before)


def _check_whole() -> bool:
    """Report on the targets that all the tables share."""
    size = sum(table_path(game).stat().st_size for rules in RULES for game in shipped_games(rules))
    intervals = [table.match_bounds or (0, 1) for rules in RULES for table in list_tables(dudo.Rules.preset(rules))]
    widest = max(high - low for low, high in intervals)
    print(f"In all: {size / 1e6:.1f} MB, of at most {MOST_BYTES / 1e6:g}")
    print(f"The match's widest interval: {widest:.4f}, of at most {WIDEST_MATCH_INTERVAL}")
    return size <= MOST_BYTES and widest <= WIDEST_MATCH_INTERVAL


def main(arguments: list[str] | None = None) -> int:
    """Returns 0 if every target is met."""
    smallest_first = sorted((game for rules in RULES for game in shipped_games(rules)), key=lambda game: sum(game.dice))
    games = {table_name(game): game for game in smallest_first}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help="such as dudo-5v4 (default: all)")
    parser.add_argument("--seconds", type=float, help="the most time to solve each table for; 0 only packs")
    parser.add_argument("--threads", type=int, help="default: one for each core")
    parser.add_argument("--repack", action="store_true", help="also pack the solutions that have not changed")
    parser.add_argument("--work", type=Path, default=WORK_FOLDER, metavar="FOLDER", help="default: build/tablebase")
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.tables if name not in games]:
        parser.error(f"there is no table {unknown[0]}: they go from dudo-1v1 to dudo-5v5, and the same for pacos")
    met = [build(games[name], options) for name in options.tables or games]
    if not options.tables:
        met.append(_check_whole())
    return 0 if all(met) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except dudo.DudoError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("Interrupted. The same command goes on from here.")
