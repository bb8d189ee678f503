"""`dudo table`: hands against moves after some bids, as text, CSV, Markdown, LaTeX or a heat map."""

from __future__ import annotations

import argparse
import sys
from contextlib import nullcontext
from typing import TYPE_CHECKING

from dudo._cli.common import add_advice_arguments, add_game_arguments, against_from, game_from, progress_bar
from dudo._cli.sheet import write_sheet
from dudo._cli.source import SOURCE_HELP, add_title_argument, load_source
from dudo._errors import DudoError

if TYPE_CHECKING:
    from dudo._export.move_table_grid import Grid
    from dudo._game.game import Game

_FORMATS = {"csv": "CSV", "markdown": "Markdown", "latex": "LaTeX"}
_PRINTED = "-"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = 'Try: dudo table --dice 5,5,5 --bids "4x3 5x3" --summary'
    add_game_arguments(parser, required=False)
    add_advice_arguments(parser)
    parser.add_argument("--bids", default="", metavar='"1x4 2x3"', help="the round so far (default: the opening)")
    parser.add_argument("--from", dest="source", metavar="PATH", help=f"{SOURCE_HELP} (default: the tablebase)")
    parser.add_argument("--seconds", type=float, metavar="S", help="about how long to solve; 0 goes by the odds alone")
    parser.add_argument("--summary", action="store_true", help="one row for each number of matching dice")
    parser.add_argument("--values", action="store_true", help="also show which moves tie, and what the others cost")
    parser.add_argument("--calls", action="store_true", help="one chart of when to call, over all standing bids")
    add_title_argument(parser)
    files = parser.add_argument_group("instead of printing the table")
    for option, name in _FORMATS.items():
        about = f"write {name}, to standard output if no FILE"
        files.add_argument(f"--{option}", nargs="?", const=_PRINTED, metavar="FILE", help=about)
    files.add_argument("--heatmap", metavar="FILE", help="draw a heat map: .png, .svg or .pdf")
    files.add_argument("--sheet", metavar="FILE", help="write the game's printable sheet, as `dudo sheet --out` does")


def run(args: argparse.Namespace) -> int:
    from dudo._export.figures import figure_format

    paths = {name: path for name in (*_FORMATS, "heatmap", "sheet") if (path := getattr(args, name)) is not None}
    only_sheet = list(paths) == ["sheet"]
    if "heatmap" in paths:
        figure_format(args.heatmap)
    if only_sheet and args.bids:
        raise DudoError("a sheet covers the whole round, so it takes no --bids")
    if args.calls and (args.bids or args.summary or args.values):
        raise DudoError("--calls charts every standing bid, so it takes no --bids, --summary or --values")
    if len(set(paths.values())) < len(paths):
        raise DudoError("two formats would go to the same place: give each its own FILE")

    if "sheet" in paths:
        write_sheet(args, args.sheet)
    notes = [] if only_sheet else _write_table(args, paths)
    for line in [*notes, *(f"Wrote {path}" for path in paths.values() if path != _PRINTED)]:
        print(line, file=sys.stderr if _PRINTED in paths.values() else sys.stdout)
    return 0


def _grid(args: argparse.Namespace) -> tuple[Game, Grid]:
    from dudo._advice.advisor import Advisor
    from dudo._export.move_table import move_table, summarise
    from dudo._export.move_table_calls import call_chart
    from dudo._export.move_table_grid import move_grid
    from dudo._policy.solution import Solution, require_whole_round

    source = load_source(args)
    game = game_from(args, source.game if source else None)
    if isinstance(source, Solution) and (args.against, args.risk) != ("people", 0):
        require_whole_round(source, "a table against given opponents")
    with progress_bar("Solving (the first run also compiles)") as progress:
        advisor = Advisor(game, source, against_from(args), args.risk, args.seconds, progress=progress)
        if args.calls:
            return game, call_chart(advisor, progress)
        table = move_table(advisor, args.bids, args.values)
    return game, move_grid(summarise(table) if args.summary else table)


def _write_table(args: argparse.Namespace, paths: dict[str, str]) -> list[str]:
    """Print the table, or write it in each format of `paths`. Returns the notes that are still to be said."""
    from dudo._export.move_table_text import table_csv, table_latex, table_markdown, table_text
    from dudo._game.explain import describe_game
    from dudo._storage.atomic import atomic_write

    game, grid = _grid(args)
    title = f"{args.title}: {describe_game(game)}" if args.title else describe_game(game)
    if not paths:
        print(table_text(grid, title))
        return []
    for name, as_text in zip(_FORMATS, (table_csv, table_markdown, table_latex), strict=True):
        if name in paths:
            with nullcontext(sys.stdout) if paths[name] == _PRINTED else atomic_write(paths[name]) as file:
                print(as_text(grid, args.title if name == "csv" else title), file=file)
    if "heatmap" in paths:
        from dudo._export.figures import save_figure
        from dudo._export.move_table_plot import draw_heat_map

        save_figure(draw_heat_map(grid, title), paths["heatmap"])
    return [*grid.notes, *(line for line in grid.legend if line.startswith("*"))]
