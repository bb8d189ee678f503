"""`dudo tablebase`: list the shipped tables with what is proved of them, or measure them again."""

import argparse
import math

from tabulate import tabulate

from dudo._cli.common import print_json, progress_bar
from dudo._export.match_chances import describe_bounds
from dudo._game.rules import resolve_rules
from dudo._match.shipped import TableFigures, list_tables
from dudo._storage.tablebase import RULES

_HEADERS = ("rules", "dice", "exploitability", "value of the round", "wins the match, %")
_LEGEND = """
The first number of dice is the opener's, and so are the value and the chance. A round is worth +1 to its winner and
-1 to its loser. Each interval is proved to contain the figure for perfect play."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rules", metavar="RULES", help="a preset or a TOML file (default: both dudo and pacos)")
    parser.add_argument("--verify", action="store_true", help="measure every table again by exact best responses")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    rule_sets = [resolve_rules(rules) for rules in (RULES if args.rules is None else [args.rules])]
    with progress_bar("verifying" if args.verify else "reading") as progress:
        tables = [table for rules in rule_sets for table in list_tables(rules, args.verify, progress)]
    if args.json:
        print_json({"tables": [table._asdict() for table in tables], "verified": args.verify})
        return 0
    print(tabulate(map(_row, tables), _HEADERS, disable_numparse=True))
    print(_LEGEND)
    if args.verify:
        print(f"Verified: exact best responses give the stated figures for all {len(tables)} tables.")
    else:
        print("These figures are stored with the tables. `dudo tablebase --verify` measures them again.")
    return 0


def _row(table: TableFigures) -> list[str]:
    low, high = math.floor(table.bounds[0] * 1e5) / 1e5, math.ceil(table.bounds[1] * 1e5) / 1e5  # rounded outwards
    match = describe_bounds(table.match_bounds, 3) if table.match_bounds else "not covered"
    dice = ",".join(map(str, table.dice))
    return [table.rules, dice, f"{table.exploitability:.2e}", f"{low:+.5f} to {high:+.5f}", match]
