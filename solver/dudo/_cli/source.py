"""How commands take a saved result: a folder, a solution, a match, or a strategy in JSON or CSV."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from dudo._cli.common import game_from
from dudo._errors import DudoError

if TYPE_CHECKING:
    from dudo._match.match import Match
    from dudo._policy.solution import Solution
    from dudo._storage.loading import LoadedStrategy

SOURCE_HELP = "a folder that `solve` or `match` wrote, or its .npz, .json or .csv file"


def open_saved(path: str, args: argparse.Namespace) -> Solution | Match | LoadedStrategy:
    """What a file or folder holds. A CSV file's game comes from the options, and from the files beside it."""
    from dudo._load import load_lazily
    from dudo._storage.finding import game_beside, is_csv, saved_file

    file, game = saved_file(path), None
    if is_csv(file):
        has_dice = getattr(args, "dice", None) is not None
        # Once the dice are named, another solve in the same folder says nothing about the rules.
        if (beside := game_beside(file, only_its_own=has_dice)) or has_dice:
            game = game_from(args, beside)
    return load_lazily(file, game)


def load_source(args: argparse.Namespace) -> Solution | Match | None:
    """What `--from` names, for advice to follow. A strategy from JSON or CSV is measured first."""
    from dudo._load import as_solved

    return None if args.source is None else as_solved(open_saved(args.source, args))


def add_title_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--title", type=_one_line, help="a title of your own")


def _one_line(text: str) -> str:
    """Without line breaks, control characters or undecodable bytes, which not every format can hold."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def solution_from(args: argparse.Namespace) -> Solution:
    from dudo._game.notation import parse_dice
    from dudo._match.match import round_solution
    from dudo._play.labels import describe_game
    from dudo._policy.solution import Solution, require_whole_round

    result = load_source(args)
    assert result is not None
    dice = result.game.dice if args.dice is None else parse_dice(args.dice)
    if not isinstance(result, Solution):
        return round_solution(result, dice, palifico=args.palifico or (args.dice is None and result.game.palifico))
    require_whole_round(result, "this command")
    if dice != result.game.dice or (args.palifico and not result.game.palifico):
        raise DudoError(f"{args.source} holds only the round {describe_game(result.game)}: solve the one you want")
    return result
