"""`dudo review`: what the moves of a game cost, from notes of it."""

import argparse
import sys
from pathlib import Path

from dudo._cli.common import add_advice_arguments, against_from, print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("notes", type=Path, metavar="NOTES.txt", help="the players, their moves and the dice shown")
    parser.add_argument("--rules", metavar="RULES", help="a preset or a TOML file (default: as the notes say, or dudo)")
    parser.add_argument("--faces", type=int, metavar="N", help="faces on a die (default: as the notes say, or 6)")
    parser.add_argument("--seconds", type=float, metavar="S", help="as for advise; 0 goes by the odds alone")
    parser.add_argument("--workers", type=int, metavar="N", help="moves to price at once (default: one a core)")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_advice_arguments(parser)
    parser.epilog = (
        'Notes have a line "players: A 5, B 5", then one move a line, as in "A: two 3s" and "B: dudo", and after each '
        'call perhaps "dice: A 13356, B 22456".'
    )


def run(args: argparse.Namespace) -> int:
    from dudo._play.review import review

    options = {name: getattr(args, name) for name in ("rules", "faces", "risk", "seconds", "workers")}
    found = review(args.notes, against=against_from(args), progress=sys.stderr.isatty(), **options)
    if args.json:
        print_json(found)
    else:
        print(found)
    return 0
