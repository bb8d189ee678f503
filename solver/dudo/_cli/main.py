"""Parse the command line, run one sub-command, and turn its failures into one line each.

A sub-command is a module here with `add_arguments(parser)` and `run(args) -> int`. Only the chosen one is imported.
"""

import argparse
import atexit
import gc
import io
import os
import re
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from dudo._cli.common import BAD_INPUT, BROKEN_PIPE, INTERRUPTED, note
from dudo._errors import DudoError
from dudo._version import __version__

COMMANDS = {
    "advise": "say what to do with a hand, and why",
    "play": "play a match against the solver",
    "review": "price the moves of a game from notes of it, and sum up each player",
    "solve": "solve one round, and save its strategy, proof and convergence plot",
    "match": "solve every table of a match, and give the chances of winning it",
    "table": "show every hand's moves after some bids",
    "tablebase": "list or verify the solved two-player rounds that come with dudo",
    "sheet": "write a one-page printable guide: what to open with, when to call",
    "explore": "write a web page for clicking through a solution",
    "serve": "run a web app: advice at the table, exploring, practice and review",
    "evaluate": "measure the exploitability of a strategy file or a bot",
    "plot": "draw and tabulate the convergence of several solves",
    "arena": "play seeded matches among players, and compare them",
    "rules": "explain a rule set in plain words",
    "cache": "list or clear the solutions kept for advice",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise DudoError(f"{message} (see `{self.prog} --help`)")


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="dudo",
        description="Solve Liar's Dice, look up the best move, or play against the solver.",
        epilog='Try: dudo advise --dice 2,1 --hand 3,5 --bids "one 4, two 4s"',
    )
    parser.add_argument("--version", action="version", version=f"dudo {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", title="commands")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if argv and argv[0] == name:
            # argparse would take `-1e-3` for an option, and hide the real complaint about its value.
            command._negative_number_matcher = re.compile(r"-\.?\d|-inf")  # noqa: SLF001
            import_module(f"dudo._cli.{name}").add_arguments(command)
    return parser.parse_args(argv or ["--help"])


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:  # It was closed, as by `>&-`.
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A terminal that lacks a character must not cost the result.
    if argv is None:
        atexit.register(gc.freeze)  # The process is ours, and need not sweep Numba's many objects as it leaves.
        gc.set_threshold(100_000)  # Nor need it sweep them again and again while they are imported.
        warnings.showwarning = lambda message, *_, **__: note(str(message))
    try:
        args = _parse(sys.argv[1:] if argv is None else argv)
        status: int = import_module(f"dudo._cli.{args.command}").run(args)
        sys.stdout.flush()
    except DudoError as error:
        return _fail(str(error))
    except BrokenPipeError:
        _give_up_output()  # The reader, such as `head`, has had enough.
        return BROKEN_PIPE
    except OSError as error:
        _give_up_output()
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return _fail("out of memory")
    except KeyboardInterrupt:
        note("interrupted")
        return INTERRUPTED
    return status


def _give_up_output() -> None:
    """If standard output takes no more, stop Python's flush at exit from failing again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str) -> int:
    note(message)
    return BAD_INPUT
