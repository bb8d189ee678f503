"""Loading a user's own policy from `file.py:name` or `module:name`."""

from __future__ import annotations

import inspect
import os
import re
import sys
from importlib import import_module
from typing import Any

from dudo._errors import DudoError
from dudo._opponents.checked import describe_failure
from dudo._opponents.kinds import is_function


def names_bot(text: str) -> bool:
    """Whether an argument has that form. A path such as C:\\strategy.csv does not."""
    return re.search(r":\w*$", text) is not None


def load_bot(reference: str, game: Any) -> Any:
    """The policy that a reference names. A class is made into an instance, with the game if it asks for one."""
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
