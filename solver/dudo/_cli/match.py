"""`dudo match`: solve every table of a match, and leave the strategies and winning chances in a folder."""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from dudo._cli.common import (
    INTERRUPTED,
    add_game_arguments,
    add_limit_arguments,
    game_from,
    note,
    print_json,
    print_lines,
)
from dudo._errors import DudoError
from dudo._export.match_chances import describe_bounds, save_heat_map, write_chances
from dudo._export.strategy_export import write_strategy_files
from dudo._game.explain import describe_game
from dudo._game.position import restores_dice
from dudo._match.match import Match, check_request, entries_of, round_solution, solve_match, states_of
from dudo._match.store import clear_store
from dudo._storage.atomic import check_writable, replacing_together
from dudo._storage.loading import MATCH_FILE

_CHECKPOINT = "match-checkpoint"
_CHANCES = "win-chances.csv"
_HEAT_MAP = "win-chances.png"
_STRATEGIES = "round-strategies"
_MOST_PRINTED = 30
_ENDINGS = {
    "target": "met the target",
    "seconds": "time ran out",
    "iterations": "the iterations ran out",
    "interrupted": "interrupted",
    "no gain left": "no gain was left",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Ctrl-C stops early, and saves the best so far. Try: dudo match --dice 2,2 --target 1e-3 --out 2v2"
    add_game_arguments(parser)
    target = "two players: half the width of the widest interval; more: the largest gain left in a round"
    add_limit_arguments(parser, "With none given: --target 1e-4 --seconds 60.", target)
    parser.add_argument("--memory", metavar="SIZE", help="stop growing a round's tree at this size, such as 2GB")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="the folder for the results")
    parser.add_argument("--resume", action="store_true", help="continue from the checkpoint in DIR")
    parser.add_argument(
        "--whole", action="store_true", default=None, help="solve every table even of a large match of four or more"
    )
    parser.add_argument("--csv", action="store_true", help="also write each round's strategy as CSV and JSON")
    parser.add_argument("--json", action="store_true", help="print one JSON object and nothing else")
    where = parser.add_argument_group("where to solve", "By default: here, one round at a time.")
    choice = where.add_mutually_exclusive_group()
    choice.add_argument("--workers", type=int, metavar="N", help="here, N rounds at a time")
    choice.add_argument("--scheduler", metavar="ADDRESS", help="on a Dask cluster, such as tcp://10.0.0.5:8786")


def run(args: argparse.Namespace) -> int:
    game = game_from(args)
    options = {name: getattr(args, name) for name in ("target", "seconds", "iterations", "memory", "whole")}
    limits, _ = check_request(game, **options)  # Before the old checkpoint is cleared.
    checkpoint = args.out / _CHECKPOINT
    with _executor(args) as executor:
        check_writable(args.out, [MATCH_FILE, _CHANCES, _HEAT_MAP])
        if not args.resume:
            clear_store(checkpoint)
        elif not checkpoint.exists():
            note(f"{args.out} has no checkpoint to resume, so this match starts from the beginning")
        match = solve_match(game, **options, executor=executor, progress=sys.stderr.isatty(), resume=checkpoint)
    _report(match, limits.target, _save(match, args.out, args.csv), args.json)
    return INTERRUPTED if match.stopped == "interrupted" else 0


def _executor(args: argparse.Namespace) -> AbstractContextManager[Any]:
    if args.scheduler is not None:
        from dudo._match.workers import dask_client  # It imports Numba, which `--help` does not need.

        return dask_client(args.scheduler)
    if args.workers is None:
        return nullcontext()
    if args.workers < 1:
        raise DudoError(f"--workers must be at least 1, not {args.workers}")
    return ThreadPoolExecutor(args.workers)  # The kernels release the interpreter's lock.


def _save(match: Match, folder: Path, with_strategies: bool) -> list[Path]:
    names = [MATCH_FILE, _CHANCES, _HEAT_MAP, _STRATEGIES]
    with replacing_together(folder, names) as aside:
        match.save(aside / MATCH_FILE)
        write_chances(match, aside / _CHANCES)
        for seating in entries_of(match) if with_strategies else ():
            write_strategy_files(round_solution(match, *seating).strategy, aside / _STRATEGIES / seating.name)
    try:
        save_heat_map(match, folder / _HEAT_MAP)
    except Exception as error:  # Whatever is wrong with Matplotlib, the results are saved and must be reported.
        note(f"the results are saved, but {_HEAT_MAP} could not be drawn: {error}")
    return [folder / name for name in names if (folder / name).exists()]


def _report(match: Match, target: float | None, files: list[Path], as_json: bool) -> None:
    if match.stopped == "interrupted" or (target is not None and not match.converged):
        missed = "" if target is None or match.converged else f" before the target of {target:g} was met"
        note(f"{_ENDINGS[match.stopped]}{missed}: the best strategies so far are saved, and --resume continues")

    states = states_of(match)[::-1]
    # Dice alone name a table in `states`, so that a reader who knows nothing of palifico finds each once.
    plain = [state for state in states if not (state["palifico"] or state["had_palifico"])]
    if as_json:
        names = ("largest_gain", "residual", "stand_in", "converged", "stopped", "seconds", "version")
        fields = {"game": match.game.to_dict(), "states": plain}
        fields["palifico_states"] = [state for state in states if state["palifico"] or state["had_palifico"]]
        print_json(fields | {name: getattr(match, name) for name in names} | {"files": files})
        return
    _print_states(plain or states)
    print_lines(_summary(match) + [("" if number else "Wrote", str(file)) for number, file in enumerate(files)])


def _print_states(states: list[dict[str, Any]]) -> None:
    rows = [("Dice, opener first", "Wins the match (%)", "")]
    for state in states[:_MOST_PRINTED]:
        bounds = describe_bounds(state["win_bounds"], 3) if state["win_bounds"] else ""
        rows.append((",".join(map(str, state["dice"])), " ".join(f"{100 * win:7.3f}" for win in state["win"]), bounds))
    if any(row[2] for row in rows):
        rows[0] = (*rows[0][:2], "Opener's proved bounds (%)")
    print_lines(rows)
    if len(states) > _MOST_PRINTED:
        print(f"... and {len(states) - _MOST_PRINTED:,} more in {_CHANCES}")
    print()


def _summary(match: Match) -> list[tuple[str, str]]:
    lines = [("Match", describe_game(match.game)), ("Tables solved", f"{len(entries_of(match)):,}")]
    if match.game.seats == 2:
        widest = max(high - low for low, high in (entry.bounds for entry in entries_of(match).values() if entry.bounds))
        lines.append(("Widest interval", f"{widest:.3g} (±{widest / 2:.3g})"))
    lines.append(("Largest gain", f"{match.largest_gain:.3g} of a win, by an exact best response in one round"))
    if restores_dice(match.game.rules, match.game.seats) and match.stand_in is None:
        lines.append(("Calza residual", f"{match.residual:.2g}"))
    if match.stand_in is not None:
        lines.append(("Later tables", f"not solved (--whole does): their chances are taken as {match.stand_in}"))
    return [*lines, ("Stopped", f"{_ENDINGS[match.stopped]} after {match.seconds:.3g} s")]
