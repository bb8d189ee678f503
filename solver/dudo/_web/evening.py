"""An evening between rounds: who has which dice, who opens, and how a round can end."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from itertools import groupby, product
from typing import Any

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, game_to_dict
from dudo._game.moves import CALL, Move
from dudo._game.position import Position
from dudo._game.round import Round, outcomes
from dudo._game.rules import Rules
from dudo._game.write_notes import write_notes
from dudo._play.notes import parse_notes


def position_fields(position: Position, rules: Rules, faces: int) -> dict[str, Any]:
    """A position with its chairs by seat, and its coming round unless the match is over."""
    game = game_to_dict(position.game(rules, faces)) if position.winner is None else None
    return asdict(position) | {"had_palifico": sorted(position.had_palifico), "chairs": position.chairs, "game": game}


def list_outcomes(position: Position, played: Round) -> list[dict[str, Any]]:
    """The different ways in which a finished round can come out, given the hands that are known."""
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
            "position": position_fields(later, played.game.rules, played.game.faces),
        }
        for later, runs in ways.items()
    ]


def next_duels(position: Position, game: Game) -> list[Position]:
    """The tables of two players that can follow a round, those with more dice first. Only they are solved whole."""
    total, endings = sum(game.dice), range(1 + bidding_of(game).allows_exact)
    ends = product(range(game.seats), endings, range(-total, total))
    later = dict.fromkeys(position.after(game.rules, *end) for end in ends)
    return sorted((each for each in later if len(each.chairs) == 2), key=lambda each: -sum(each.dice))


def evening_notes(names: Sequence[str], rounds: Sequence[tuple[Position, Round]]) -> str:
    """The rounds as notes, with `names` by chair. A name that notes cannot hold gives way to the chair's number."""
    if any(len(position.dice) != len(names) for position, _ in rounds):
        raise DudoError("there must be one name for each chair")
    written: list[str] = []
    for chair, name in enumerate(map(name_in_notes, names), start=1):
        written.append(name if name and name.casefold() not in map(str.casefold, written) else f"Chair {chair}")
    named = (replace(played, names=tuple(written[chair] for chair in at.chairs)) for at, played in rounds)
    return write_notes(list(named))


def name_in_notes(name: str) -> str | None:
    """A player's name as notes hold it, if they can. One that reads as something else is spelt as "Player Count"."""
    for spelling in name, f"Player {'-'.join(name.split())}":
        trial = Round(Game((1, 1)), (spelling, "Somebody else"), (Move(1, 2), CALL), ((2,), (2,)))
        with suppress(DudoError):
            return parse_notes(write_notes([trial])).names[0]
    return None


def _span(counts: list[int], fewest: int, most: int) -> str:
    if len(counts) == 1:
        return f"exactly {counts[0]}"
    if counts[-1] == most:
        return f"{counts[0]} or more"
    return f"fewer than {counts[-1] + 1}" if counts[0] == fewest else f"{counts[0]} to {counts[-1]}"
