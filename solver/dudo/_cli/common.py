"""What several sub-commands share: naming a game, showing progress, and printing results as text or JSON."""

from __future__ import annotations

import argparse
import json
import math
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from dudo._errors import DudoError

if TYPE_CHECKING:
    from dudo import Game, Report, Solution

BAD_INPUT = 2
INTERRUPTED = 130  # What a shell reports for SIGINT,
BROKEN_PIPE = 141  # and for SIGPIPE.


def add_game_arguments(parser: argparse.ArgumentParser, required: bool = True, players: bool = True) -> None:
    """Add the options that name a game. `rules` and `faces` stay None unless given: `game_from` has the defaults.

    With `players`, ``--players N`` can stand for ``--dice``.
    """
    group = parser.add_argument_group("game")
    group.add_argument(
        "--dice",
        required=required and not players,
        action=_Dice,
        metavar="2,1",
        help="each player's dice, in playing order",
    )
    if players:
        group.add_argument(
            "--players", dest="seats", type=int, action=_Dice, metavar="N", help="2 to 8 players with five dice each"
        )
    group.add_argument(
        "--rules", metavar="RULES", help="a preset that `dudo rules` lists, or a TOML file (default: dudo)"
    )
    group.add_argument("--faces", type=int, metavar="N", help="faces on a die (default: 6)")
    group.add_argument("--palifico", action="store_true", help="a palifico round, under rules that have them")


class _Dice(argparse.Action):
    """Stores ``--dice`` or ``--players``. Either sets `dice`, and together they must agree."""

    def __call__(self, parser: Any, args: argparse.Namespace, value: Any, option: Any = None) -> None:
        setattr(args, self.dest, value)
        if (seats := getattr(args, "seats", None)) is None:
            return
        from dudo._game.game import MOST_SEATS
        from dudo._game.notation import parse_dice

        if not 2 <= seats <= MOST_SEATS:
            raise DudoError(f"--players is {seats}, but a table seats at least 2 and at most {MOST_SEATS} players")
        if args.dice is None:
            args.dice = ",".join("5" * seats)
        elif (named := len(parse_dice(args.dice))) != seats:
            raise DudoError(f"--players is {seats}, but --dice names {named} players")


def add_limit_arguments(
    parser: argparse.ArgumentParser, defaults: str, target: str = "exploitability to reach, such as 1e-4"
) -> None:
    """Add the options that end a solve. `defaults` says what happens when none is given."""
    group = parser.add_argument_group("limits", f"A solve stops at the first one that is met. {defaults}")
    group.add_argument("--target", type=float, metavar="T", help=target)
    group.add_argument("--seconds", type=float, metavar="S", help="time to solve for in all, compiling left out")
    group.add_argument("--iterations", type=int, metavar="N", help="iterations to run; in a match, for each round")


def add_advice_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options that say whom advice is for. `against_from` reads the first."""
    group = parser.add_argument_group("opponents")
    group.add_argument(
        "--against",
        default="people",
        metavar="STYLE",
        help="people (the default), equilibrium, never-bluffs, wild, calls-a-lot, raises-by-one, numbers as in "
        "bluffs=0.1+calls=0.5, or one for each seat as in me,wild,people",
    )
    group.add_argument(
        "--risk",
        type=float,
        default=0.0,
        metavar="R",
        help="two players: let a perfect opponent take this much more, to win more from these (default: 0)",
    )


def against_from(args: argparse.Namespace) -> Any:
    """`--against` as `Advisor` takes it: one name, or a list of them."""
    return args.against.split(",") if isinstance(args.against, str) and "," in args.against else args.against


def game_from(args: argparse.Namespace, saved: Game | None = None) -> Game:
    """The game that the options of `add_game_arguments` name. What they leave out is as in the `saved` game."""
    from dudo._game.game import Game
    from dudo._game.notation import parse_dice

    given = {name: value for name in ("dice", "rules", "faces") if (value := getattr(args, name, None)) is not None}
    if saved is None:
        if "dice" not in given:
            raise DudoError("say how many dice each player has, as in --dice 5,5")
        return Game(**given, palifico=args.palifico)
    dice = parse_dice(given.get("dice", saved.dice))
    palifico = args.palifico or (saved.palifico and sorted(dice) == sorted(saved.dice))
    return Game(dice, given.get("rules", saved.rules), given.get("faces", saved.faces), palifico)


def progress_bar(label: str) -> AbstractContextManager[Callable[[Any], Any] | None]:
    """Gives a `progress=` callback that draws on the terminal, or None when standard error is not one."""
    from dudo._solve.progress import progress_callback

    return progress_callback(sys.stderr.isatty(), label)


def note(message: str) -> None:
    """Tell the user something on standard error, which leaves standard output to the result."""
    print(f"dudo: {message}", file=sys.stderr)


def print_json(value: object) -> None:
    """Print one line of strict JSON. Arrays become lists, moves and paths text, and NaN null."""
    print(json.dumps(_plain(value), allow_nan=False), flush=True)


def _plain(value: Any) -> object:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return str(value)


def proof_fields(game: Game, result: Solution | Report) -> dict[str, object]:
    """A strategy's values and exploitability, for JSON. `proof_lines` gives them for `print_lines`."""

    fields = {"game": game.to_dict(), "value": result.value, "values": result.values}
    if game.seats == 2:
        fields["bounds"] = result.bounds
    return fields | {"gains": result.gains, "nash_conv": sum(result.gains), "exploitability": result.exploitability}


def proof_lines(game: Game, result: Solution | Report) -> list[tuple[str, str]]:
    from dudo._game.explain import describe_game

    lines = [("Game", describe_game(game))]
    lines.append(("Exploitability", f"{result.exploitability:.7g} (by exact best responses)"))
    if game.seats == 2:
        lines.append(("Opener's value", f"{result.value:+.7f}"))
        lines.append(("Proved bounds", "{:+.7f} to {:+.7f}".format(*result.bounds)))
    else:
        lines.append(("Value by seat", "  ".join(f"{value:+.7f}" for value in result.values)))
        lines.append(("Gain by deviating", "  ".join(f"{gain:+.7f}" for gain in result.gains)))
    return lines


def print_lines(lines: Sequence[Sequence[str]]) -> None:
    """Print rows of text in aligned columns."""
    from tabulate import tabulate  # slow to import

    print(tabulate(lines, tablefmt="plain", disable_numparse=True, preserve_whitespace=True))
