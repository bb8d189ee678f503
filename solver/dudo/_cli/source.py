"""How commands take a user's files: a folder, a solution, a match, a strategy in JSON or CSV, locks, or a bot."""

from __future__ import annotations

import argparse
import inspect
import os
import re
import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dudo._cli.common import game_from
from dudo._errors import DudoError

if TYPE_CHECKING:
    from dudo._game.game import Game
    from dudo._match.match import Match
    from dudo._policy.solution import Solution
    from dudo._storage.loading import LoadedStrategy

SOURCE_HELP = "a folder that `solve` or `match` wrote, or its .npz, .json or .csv file"


def open_saved(path: str, args: argparse.Namespace) -> Solution | Match | LoadedStrategy:
    """What a file or folder holds. A CSV file's game comes from the options, and from the files beside it."""
    from dudo._load import load_lazily
    from dudo._storage.loading import game_beside, is_csv, saved_file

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


def add_lock_argument(parser: argparse.ArgumentParser) -> None:
    about = "play to hold fixed: a CSV with the columns history,hand,move,probability, or JSON; other hands stay free"
    parser.add_argument("--lock", type=Path, metavar="FILE", help=about)


def locks_from(args: argparse.Namespace, game: Game) -> Any:
    """The locks in the file that `--lock` names. They are checked here, so that an error names the file."""
    from dudo._solve.givens import check_givens
    from dudo._storage.strategy_files import read_locks

    if args.lock is None:
        return None
    locks = read_locks(args.lock.expanduser(), game)
    try:
        if check_givens(game, (), None, locks) is None:
            raise DudoError("it holds no lock")
    except DudoError as error:
        raise DudoError(f"{args.lock}: {error}") from None
    return locks


def add_title_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--title", type=_one_line, help="a title of your own")


def _one_line(text: str) -> str:
    """Without line breaks, control characters or undecodable bytes, which not every format can hold."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def names_bot(text: str) -> bool:
    """Whether an argument is like `file.py:name` or `module:name`. A path such as C:\\strategy.csv does not."""
    return re.search(r":\w*$", text) is not None


def load_bot(reference: str, game: Any) -> Any:
    """The policy that a reference names. A class is made into an instance, with the game if it asks for one."""
    from dudo._opponents.checked import describe_failure
    from dudo._opponents.kinds import is_function

    place, _, name = reference.rpartition(":")
    folder, module = os.path.split(place.removesuffix(".py")) if place.endswith(".py") else ("", place)
    if not module or module.startswith("."):
        raise DudoError(f"cannot load the player {reference}: write it as module:function or file.py:function")
    if place.endswith(".py") and not os.path.isfile(place):
        raise DudoError(f"cannot load the player {reference}: there is no file {place}")
    sys.path.insert(0, os.path.abspath(folder))  # the `dudo` script, unlike `python -m`, does not look here
    try:
        bot: Any = getattr(import_module(module), name)
        if inspect.isclass(bot):
            bot = bot(*(() if _takes(bot) else (game,)))
    except Exception as error:
        raise DudoError(f"cannot load the player {reference}: {describe_failure(error)}") from error
    is_plain_function = is_function(bot) and not hasattr(bot, "table") and not hasattr(bot, "move")
    if isinstance(bot, str) or (is_plain_function and not _takes(bot, *range(4))):
        raise DudoError(f"the player {reference} must be a function of (game, hand, history, rng), or have a table")
    return bot


def _takes(function: Any, *arguments: object) -> bool:
    try:
        inspect.signature(function).bind(*arguments)
    except (TypeError, ValueError):
        return False
    return True
