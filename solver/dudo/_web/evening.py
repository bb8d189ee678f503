"""The server's answers about an evening: who has which dice, how a round can end, and what it taught the agent."""

import re
from dataclasses import asdict, replace
from functools import lru_cache
from itertools import groupby, product
from typing import Any

from dudo._errors import DudoError
from dudo._game.game import bidding_of
from dudo._game.position import Position, rules_as_played
from dudo._game.round import Round, moves_in_turn, outcomes, write_notes
from dudo._game.rules import Rules
from dudo._opponents.belief import Belief
from dudo._play.agent import Agent
from dudo._web.jobs import Report
from dudo._web.questions import Question

_UNNAMED = re.compile(r"player \d+")  # the form's own names, which may be anybody's the next time


def start(question: Question, report: Report) -> Any:
    """A table's first position, or with `corrects` one that takes another's place in the same match."""
    first, (dice, opener) = question.game("start"), question.chairs()
    rules, position = rules_as_played(first), Position(dice, opener, starting_dice=max(first.dice))
    if question.has("corrects"):
        position, _ = question.part("corrects").position()
    return _fields(position.corrected(rules, dice, opener, question.optional("palifico", bool)), rules, first.faces)


def leave(question: Question, report: Report) -> Any:
    """The position once a player has left."""
    position, game = question.part("position").position()
    chair = position.chairs[question.seat("chair", position)]
    return _fields(position.without(game.rules, chair), game.rules, game.faces)


def ahead(question: Question, report: Report) -> Any:
    """The tables of two players that can follow a round, those with more dice first. Only they are solved whole."""
    position, game = question.part("position").position()
    total, endings = sum(game.dice), range(1 + bidding_of(game).allows_exact)
    ends = product(range(game.seats), endings, range(-total, total))
    later = sorted(dict.fromkeys(position.after(game.rules, *end) for end in ends), key=lambda each: -sum(each.dice))
    return [_fields(each, game.rules, game.faces) for each in later if len(each.chairs) == 2]


def list_outcomes(question: Question, report: Report) -> Any:
    """The different ways in which a finished round can come out, given the hands that are known."""
    position, played = question.played_round()
    if not played.ended:
        raise DudoError("the round has not ended")
    after = outcomes(played, position)
    fewest, most = min(after), max(after)
    ways: dict[Position, list[list[int]]] = {}
    for later, counts in groupby(after, after.__getitem__):
        ways.setdefault(later, []).append(list(counts))
    return [
        {
            "when": f"If there are {' or '.join(_span(run, fewest, most) for run in runs)}"
            if fewest < most
            else f"The dice shown make {fewest}",
            "count": runs[0][0] if runs == [runs[0][:1]] else None,
            "changes": [now - before for now, before in zip(later.dice, position.dice, strict=True)],
            "position": _fields(later, played.game.rules, played.game.faces),
        }
        for later, runs in ways.items()
    ]


def notes(question: Question, report: Report) -> Any:
    return write_notes(_named_rounds(question))


def learn(question: Question, report: Report) -> Any:
    """A saved agent that knows the named players as this evening has left them."""
    agent = Agent()
    agent.beliefs = {name: belief for name, belief in learned(question).items() if not _UNNAMED.fullmatch(name)}
    return agent.to_dict()


@lru_cache(maxsize=8)
def learned(seen: Question) -> dict[str, Belief]:
    """What the saved agent `known` believes of each player, once it has seen the `rounds` too.

    Every question brings these along, so that an Undo takes back what a round taught, and a restart loses nothing.
    """
    agent = Agent.from_dict(seen.read("known", dict)) if seen.has("known") else Agent()
    for played in _named_rounds(seen) if seen.has("rounds") else ():
        agent.observe(played.game, moves_in_turn(played), played.hands, played.names, ended=False)
    return agent.beliefs


def _named_rounds(question: Question) -> list[Round]:
    """The `rounds`, given the `names` by chair."""
    names, rounds = (
        question.each("names", str),
        [Question(each).played_round() for each in question.read("rounds", list)],
    )
    if len(set(filter(str.strip, names))) < len(names) or any(len(at.dice) != len(names) for at, _ in rounds):
        raise DudoError("each chair must have a name of its own")
    return [replace(played, names=tuple(names[chair] for chair in at.chairs)) for at, played in rounds]


def _fields(position: Position, rules: Rules, faces: int) -> dict[str, Any]:
    """A position with its chairs by seat, and its coming round unless the match is over."""
    game = position.game(rules, faces).to_dict() if position.winner is None else None
    return asdict(position) | {"had_palifico": sorted(position.had_palifico), "chairs": position.chairs, "game": game}


def _span(counts: list[int], fewest: int, most: int) -> str:
    if len(counts) == 1:
        return f"exactly {counts[0]}"
    if counts[-1] == most:
        return f"{counts[0]} or more"
    return f"fewer than {counts[-1] + 1}" if counts[0] == fewest else f"{counts[0]} to {counts[-1]}"
