"""`dudo sheet`: one page that a beginner can play from, with what following it wins and risks."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from dudo._cli.common import add_game_arguments, game_from, progress_bar
from dudo._cli.source import SOURCE_HELP, add_title_argument, solution_from
from dudo._errors import DudoError

if TYPE_CHECKING:
    from dudo._game.game import Game


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Try: dudo sheet --players 4 --out sheet.html"
    add_game_arguments(parser, required=False)
    parser.add_argument("--from", dest="source", metavar="PATH", help=f"take the game from {SOURCE_HELP}")
    add_title_argument(parser)
    parser.add_argument("--out", metavar="FILE", help="also write it as a page to print (.html) or as text (.txt)")


def run(args: argparse.Namespace) -> int:
    if args.out is not None:
        check_sheet_name(args.out)
    print(write_sheet(sheet_game(args), args.out, args.title))
    if args.out is not None:
        print(f"\nWrote {args.out}")
    return 0


def sheet_game(args: argparse.Namespace) -> Game:
    """The game that the options name, or that of the result which --from names."""
    if args.source is None:
        return game_from(args)
    saved = solution_from(args).game
    asked = game_from(args, saved)
    if (asked.rules, asked.faces) != (saved.rules, saved.faces):
        raise DudoError("--from already names the rules and the faces: leave out --from, or --rules and --faces")
    return saved


def check_sheet_name(path: str) -> None:
    if Path(path).suffix.lower() not in (".html", ".htm", ".txt"):
        raise DudoError(f"end the sheet's name in .html or .txt, not as in {path}; a browser prints the page to PDF")


def write_sheet(game: Game, path: str | None, title: str | None) -> str:
    """Make the sheet, write it if there is a `path`, and return it as text."""
    from dudo._play.labels import describe_game
    from dudo._sheet.fit import fit_sheet
    from dudo._sheet.page import sheet_html, sheet_text
    from dudo._sheet.results import measure
    from dudo._sheet.words import sheet_sections
    from dudo._storage.atomic import atomic_write, check_writable

    if path is not None:
        check_writable(Path(path).parent)
    with progress_bar("Making the sheet") as progress:
        sheet = fit_sheet(game, progress=progress)
        sections = sheet_sections(sheet, measure(sheet, progress=progress))
    subtitle = f"{describe_game(game)}. Its numbers are for {sum(game.dice)} dice on the table."
    content = (title or "Liar's Dice on one page", subtitle, sections)
    text = sheet_text(*content)
    if path is not None:
        with atomic_write(path) as file:
            file.write(text + "\n" if path.lower().endswith(".txt") else sheet_html(*content))
    return text
