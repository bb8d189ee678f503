"""`dudo sheet`: one page that a beginner can play from, with what following it wins and risks."""

import argparse
from pathlib import Path

from dudo._cli.common import add_game_arguments, game_from, progress_bar
from dudo._cli.source import SOURCE_HELP, add_title_argument, open_saved
from dudo._errors import DudoError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Try: dudo sheet --players 4 --out sheet.html"
    add_game_arguments(parser, required=False)
    parser.add_argument("--from", dest="source", metavar="PATH", help=f"take the game from {SOURCE_HELP}")
    add_title_argument(parser)
    parser.add_argument("--out", metavar="FILE", help="also write it as a page to print (.html) or as text (.txt)")


def run(args: argparse.Namespace) -> int:
    print(write_sheet(args, args.out))
    if args.out is not None:
        print(f"\nWrote {args.out}")
    return 0


def write_sheet(args: argparse.Namespace, path: str | None) -> str:
    """Make the sheet for the game that the options name, write it if there is a `path`, and return it as text."""
    from dudo._game.explain import describe_game
    from dudo._sheet.fit import fit_sheet
    from dudo._sheet.measure import measure
    from dudo._sheet.page import sheet_html, sheet_text
    from dudo._sheet.words import sheet_sections
    from dudo._storage.atomic import atomic_write, check_writable

    if path is not None:
        if Path(path).suffix.lower() not in (".html", ".htm", ".txt"):
            raise DudoError(f"end the sheet's name in .html or .txt, not as in {path}; a browser prints it to PDF")
        check_writable(Path(path).parent)
    saved = None if args.source is None else open_saved(args.source, args).game
    game = game_from(args, saved)
    if saved and (game.rules, game.faces) != (saved.rules, saved.faces):
        raise DudoError("--from already names the rules and the faces: leave out --from, or --rules and --faces")
    with progress_bar("Making the sheet") as progress:
        sheet = fit_sheet(game, progress=progress)
        sections = sheet_sections(sheet, measure(sheet, progress=progress))
    subtitle = f"{describe_game(game)}. Its numbers are for {sum(game.dice)} dice on the table."
    content = (args.title or "Liar's Dice on one page", subtitle, sections)
    text = sheet_text(*content)
    if path is not None:
        with atomic_write(path) as file:
            file.write(text + "\n" if path.lower().endswith(".txt") else sheet_html(*content))
    return text
