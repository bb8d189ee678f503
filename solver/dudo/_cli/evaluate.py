"""`dudo evaluate`: the exploitability of a strategy file or of a bot, exact or as proved bounds."""

import argparse
import sys
from contextlib import redirect_stdout
from dataclasses import asdict

from dudo._cli.common import add_game_arguments, game_from, note, print_json, print_lines, proof_fields, proof_lines
from dudo._cli.source import SOURCE_HELP, add_lock_argument, load_bot, locks_from, names_bot, open_saved
from dudo._evaluate.evaluate import evaluate
from dudo._evaluate.queries import is_file
from dudo._evaluate.report import Report, describe_bounds
from dudo._game.explain import describe_game
from dudo._policy.solution import Solution

_LEAKS_SHOWN = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        metavar="POLICY",
        help=f"{SOURCE_HELP}; your own bot as file.py:name or module:name; or a style, odds or beginner",
    )
    add_game_arguments(parser, required=False)
    parser.add_argument(
        "--queries", type=int, metavar="N", help="ask the policy at N histories at most, and give proved bounds"
    )
    parser.add_argument("--seat", type=int, metavar="N", help="work out only this seat's best response; 0 opens")
    parser.add_argument("--head-to-head", action="store_true", help="work out only the values")
    parser.add_argument("--opponent", metavar="POLICY", help="who plays every seat but --seat, or but the opener's")
    add_lock_argument(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object and nothing else")


def run(args: argparse.Namespace) -> int:
    names = args.file, args.opponent
    saved = {name: open_saved(name, args) for name in names if name and not names_bot(name) and is_file(name)}
    game = game_from(args, next((each.game for each in saved.values()), None))
    if args.lock is None and any(isinstance(each, Solution) and each.locks for each in saved.values()):
        note("this solution was solved with locks, but is measured in the real game: --lock measures it in its own")
    with redirect_stdout(sys.stderr if args.json else sys.stdout):  # a user's bot may print
        policy, opponent = (load_bot(x, game) if x and names_bot(x) else saved.get(x, x) for x in names)
        if opponent is not None:
            game.hands(args.seat or 0)  # checks the seat
            policy = [policy if seat == (args.seat or 0) else opponent for seat in range(game.seats)]
        seat = None if args.head_to_head else args.seat
        options = {"queries": args.queries, "seat": seat, "head_to_head": args.head_to_head}
        report = evaluate(game, policy, **options, locks=locks_from(args, game), progress=sys.stderr.isatty())
    whole = report.exact and len(report.seats) == game.seats
    if args.json:
        print_json((proof_fields(game, report) if whole else {}) | _fields(report))
        return 0
    print_lines(proof_lines(game, report) if whole else _partial_lines(report))
    if report.leaks:
        print("\nCostliest decisions" + ("" if report.exact else ", as estimated from the lines searched") + ":")
        print("\n".join(f"  {leak}" for leak in report.leaks[:_LEAKS_SHOWN]))
    return 0


def _fields(report: Report) -> dict[str, object]:
    names = "exact", "queries", "seats", "exploitability_bounds", "value_bounds", "gain_bounds"
    figures = {name: getattr(report, name) for name in names}
    return {"game": report.game.to_dict(), **figures, "leaks": [asdict(leak) for leak in report.leaks]}


def _partial_lines(report: Report) -> list[tuple[str, str]]:
    lines = [("Game", describe_game(report.game))]
    if not report.exact:
        lines.append(("Queries", f"{report.queries:,}, too few for exact figures: these are proved bounds"))
    if len(report.seats) == report.game.seats:
        lines.append(("Exploitability", describe_bounds(report.exploitability_bounds, ".4f")))
    else:
        lines += [(f"Gain of seat {seat}", describe_bounds(report.gain_bounds[seat], ".7f")) for seat in report.seats]
    values = enumerate(report.value_bounds)
    return lines + [(f"Value of seat {seat}", describe_bounds(bounds, "+.7f")) for seat, bounds in values]
