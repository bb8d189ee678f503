"""`dudo play`: a match against the solver."""

import argparse
import io
import secrets
import sys
from pathlib import Path
from typing import Any

from dudo._cli.common import add_advice_arguments, add_game_arguments, against_from, game_from, progress_bar
from dudo._errors import DudoError

# The opponents share this between two of the person's turns, so that a full table is no slower than a duel.
_SECONDS_A_LAP = 1.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game_arguments(parser, required=False)
    parser.add_argument("--seed", type=int, metavar="N", help="the same seed and moves replay a match")
    parser.add_argument(
        "--seconds",
        type=float,
        metavar="S",
        help=f"about how long an opponent thinks (default: {_SECONDS_A_LAP:g}, shared among them)",
    )
    parser.add_argument("--notes", type=Path, metavar="FILE", help="save the match to this new file, for dudo review")
    parser.add_argument("--agent", type=Path, metavar="FILE", help="keep what the solver learns of you in this file")
    add_advice_arguments(parser)
    parser.epilog = (
        "You come first in --dice, which is 5,5 by default, and in --against, which the solver plays against."
    )


def run(args: argparse.Namespace) -> int:
    from dudo._advice.effort import check_thinking_time
    from dudo._play.agent import Agent
    from dudo._play.arena import check_match_options
    from dudo._play.terminal import TerminalMatch, names_at
    from dudo._solve.driver import warm_up
    from dudo._solve.limits import check_count

    if args.dice is None:
        args.dice = "5,5"
    game = game_from(args)
    seconds = _SECONDS_A_LAP / (game.seats - 1) if args.seconds is None else args.seconds
    seed = secrets.randbelow(10**6) if args.seed is None else check_count("the seed", args.seed, least=0)
    notes = args.notes and args.notes.expanduser()
    if notes and notes.exists() and notes.stat().st_size:
        raise DudoError(f"{notes} is there already: name a new file for the notes")
    against = dict(
        zip(names_at(game), check_match_options(game, game.seats, against_from(args), args.risk), strict=True)
    )
    options: dict[str, Any] = {"against": against, "risk": args.risk, "seconds": check_thinking_time(seconds)}
    memory = args.agent and args.agent.expanduser()
    agent = Agent.load(memory, **options) if memory and memory.exists() else Agent(**options)
    match = TerminalMatch(game, seed, agent, notes, memory)

    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")  # a stray byte is one more slip
    with progress_bar("Getting ready (the first run compiles the solver)"):
        warm_up()
    match.play()
    return 0
