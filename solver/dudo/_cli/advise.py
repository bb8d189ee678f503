"""`dudo advise`: what to do with a hand, for a person or for a bot on standard input."""

from __future__ import annotations

import argparse
import json
import sys
from typing import TYPE_CHECKING, Any

from dudo._cli.common import (
    add_advice_arguments,
    add_game_arguments,
    against_from,
    game_from,
    print_json,
    progress_bar,
)
from dudo._cli.source import SOURCE_HELP, load_source
from dudo._errors import DudoError

if TYPE_CHECKING:
    from dudo import Agent, Game, Match, Solution
    from dudo._advice.answer import Advice
    from dudo._advice.sources import Progress

_ROUND_FIELDS = ("dice", "rules", "faces", "palifico", "names", "bids", "hands")
_FIELDS = (*_ROUND_FIELDS, "hand", "last_bids", "seconds", "against", "risk", "for_match", "move", "seed")
_MOST_LINE_BYTES = 100_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_game_arguments(parser, required=False)
    parser.add_argument("--hand", nargs="+", metavar="13356", help="your dice")
    bids = parser.add_mutually_exclusive_group()
    bids.add_argument("--bids", metavar='"two 3s, four 5s"', help="the whole round so far; --dice starts at the opener")
    bids.add_argument("--last-bids", metavar='"nine 4s"', help="only the latest bids; --dice starts at you")
    parser.add_argument("--from", dest="source", metavar="PATH", help=f"{SOURCE_HELP} (default: look up, or solve)")
    parser.add_argument("--seconds", type=float, metavar="S", help="about how long to solve; 0 goes by the odds alone")
    add_advice_arguments(parser)
    parser.add_argument("--for-match", action="store_true", help="value moves by the chance of winning the match")
    parser.add_argument("--move", metavar="4x5", help="also say what this move is worth")
    parser.add_argument("--seed", type=int, metavar="N", help="repeat the draw from the mix, and add it to the JSON")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--stdin", action="store_true", help="answer each JSON line of standard input; other options are its defaults"
    )
    parser.set_defaults(names=None, hands=None)  # Only a line of --stdin has these.


def run(args: argparse.Namespace) -> int:
    from dudo._advice.answer import generator_from

    args.hand = args.hand and " ".join(args.hand)  # ``--hand 1 3 3`` need not be quoted.
    if args.seed is not None:  # One generator for all of --stdin, or every line would draw alike.
        args.seed = generator_from(args.seed)
    source = load_source(args)
    if args.stdin:
        _serve(args, source)
        return 0
    with progress_bar("Solving (the first run also compiles)") as progress:
        advice = _ask(args, source, progress)
    if args.json:
        print_json(advice)
    else:
        print(advice.describe(advice.get("drawn") or advice.draw()))
    return 0


def _ask(question: argparse.Namespace, source: Solution | Match | None, progress: Progress = None) -> Advice:
    from dudo._advice.advisor import advise

    game = _game(question, source)
    if question.hand is None:
        raise DudoError("say which dice you hold, as in --hand 13356")
    history = () if question.bids is None else question.bids
    advice = advise(
        game,
        question.hand,
        history,
        last_bids=question.last_bids,
        solution=source,
        seconds=question.seconds,
        progress=progress,
        against=against_from(question),
        risk=question.risk,
        move=question.move,
        for_match=question.for_match,
    )
    if question.seed is not None:
        advice["drawn"] = advice.draw(question.seed)
    return advice


def _reply(question: argparse.Namespace, source: Solution | Match | None, agent: Agent) -> dict[str, Any]:
    """A line with `hands` is a finished round to learn from. Any other is a question, whose `names` say who plays."""
    from dudo._play.agent import models_of

    if not isinstance(question.for_match, bool):
        raise DudoError("for_match must be true or false")
    if question.hands is not None:
        if question.names is None:
            raise DudoError('to learn from a round, say who played it, as in "names": ["Ana", "Ben"]')
        agent.observe(_game(question, source), question.bids or (), question.hands, question.names)
        return {"styles": {name: str(agent.beliefs[name]) for name in question.names}}
    if question.names is not None:
        question.against = models_of(_game(question, source), against_from(question), question.names, agent.beliefs)
    return _ask(question, source)


def _game(question: argparse.Namespace, source: Solution | Match | None) -> Game:
    """The game asked about. What the question leaves out is as in the saved result."""
    if source and question.dice is None and question.last_bids is not None and len(set(source.game.dice)) > 1:
        raise DudoError("with --last-bids, say which seat is yours: give --dice, starting with your own")
    return game_from(question, source.game if source else None)


def _serve(defaults: argparse.Namespace, source: Solution | Match | None) -> None:
    """One line out for each line in, whatever it holds, so that a bot never waits for an answer that is not coming."""
    from dudo._play.agent import Agent

    agent = Agent()
    stream = getattr(sys.stdin, "buffer", sys.stdin)  # bytes, so that one undecodable line ends nothing
    while line := stream.readline(_MOST_LINE_BYTES):
        reply: dict[str, Any] = {}
        try:
            if _is_cut(line):
                while _is_cut(stream.readline(_MOST_LINE_BYTES)):
                    pass
                raise DudoError(f"the line is too long: a question takes under {_MOST_LINE_BYTES:,} bytes")
            fields = _read_object(line)
            if "id" in fields:
                reply["id"] = fields.pop("id")
            reply |= _reply(_question(fields, defaults), source, agent)
        except (DudoError, OSError, MemoryError) as error:
            reply["error"] = str(error) or "out of memory"
        print_json(reply)


def _is_cut(line: bytes | str) -> bool:
    return len(line) == _MOST_LINE_BYTES and line[-1:] not in (b"\n", "\n")


def _read_object(line: bytes | str) -> dict[str, Any]:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise DudoError(f"the line is not JSON: {error}") from error
    if not isinstance(fields, dict):
        raise DudoError('a line must be a JSON object, such as {"dice": [5, 5], "hand": "13356", "bids": ["2x3"]}')
    if isinstance(fields.get("id"), list | dict):
        raise DudoError("an id must be text or a number")
    return fields


def _question(fields: dict[str, Any], defaults: argparse.Namespace) -> argparse.Namespace:
    from dudo._solve.limits import check_count

    given = {"bids" if name == "history" else name.replace("-", "_"): value for name, value in fields.items()}
    if (players := given.pop("players", None)) is not None:
        given.setdefault("dice", [5] * min(check_count("players", players, least=2), 100))
    if unknown := [name for name in given if name not in _FIELDS]:
        raise DudoError(f"there is no field {unknown[0]!r}: choose from {', '.join(_FIELDS)}, players, id")
    given = {name: value for name, value in given.items() if value is not None}
    if given.keys() & {"bids", "last_bids"}:
        given = {"bids": None, "last_bids": None} | given
    return argparse.Namespace(**(vars(defaults) | given))
