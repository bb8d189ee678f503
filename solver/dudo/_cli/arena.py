"""`dudo arena`: seeded matches among players, with confidence intervals."""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from dudo._cli.common import add_advice_arguments, add_game_arguments, against_from, game_from, print_json
from dudo._cli.source import load_bot, names_bot, open_saved

if TYPE_CHECKING:
    from dudo._game.game import Game

_STARTING_DICE = "5"
_OPTIONS = ("matches", "seed", "seconds", "confidence", "risk", "workers", "notes")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--players",
        metavar="solver,odds,odds",
        help="one a seat, or more for a league: solver, odds, beginner, a style, a saved strategy, or your own as "
        "module:name or file.py:name (default: the solver among odds players)",
    )
    add_game_arguments(parser, required=False, players=False)
    parser.add_argument("--matches", type=int, metavar="N", help="how many to play (default: 120)")
    parser.add_argument("--seed", type=int, metavar="N", help="the same seed gives the same result (default: 0)")
    parser.add_argument(
        "--seconds", type=float, metavar="S", help="about how long the solver thinks about a move (default: 0.01)"
    )
    parser.add_argument("--confidence", type=float, metavar="P", help="the level of the intervals (default: 0.99)")
    parser.add_argument("--workers", type=int, metavar="N", help="matches to play at once (default: one a core)")
    parser.add_argument("--notes", metavar="FOLDER", help="save each match there as notes, for dudo review")
    add_advice_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.epilog = (
        "Without --dice, all players sit at one table with five dice each, or as in the game of a saved strategy."
    )


def run(args: argparse.Namespace) -> int:
    from contextlib import redirect_stdout
    from dataclasses import asdict

    from dudo._play.arena import arena

    names = None if args.players is None else [name.strip() for name in args.players.split(",")]
    saved, seats = _saved_game(names or [], args), len(names) if names else 3
    if args.dice is None and (saved is None or saved.seats != seats):
        args.dice = ",".join([_STARTING_DICE] * seats)
    game = game_from(args, saved)
    names = names or ["solver"] + ["odds"] * (game.seats - 1)
    options = {name: getattr(args, name) for name in _OPTIONS}

    with redirect_stdout(sys.stderr if args.json else sys.stdout):  # a user's player may print
        standings = arena(
            game,
            [load_bot(name, game) if names_bot(name) else name for name in names],
            against=against_from(args),
            progress=sys.stderr.isatty(),
            **{name: value for name, value in options.items() if value is not None},
        )
    if args.json:
        print_json(asdict(standings))
    else:
        print(standings)
    return 0


def _saved_game(names: list[str], args: argparse.Namespace) -> Game | None:
    """The game of the first player that is a saved strategy, if that is known."""
    from dataclasses import replace

    from dudo._evaluate.queries import is_file
    from dudo._storage.loading import game_beside, is_csv, saved_file

    for file in (saved_file(name) for name in names if not names_bot(name) and is_file(name)):
        game = (
            game_beside(file, only_its_own=args.dice is not None) if is_csv(file) else open_saved(str(file), args).game
        )
        if game:
            return replace(game, palifico=False)
    return None
