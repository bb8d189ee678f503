"""Rounds as the text that `dudo review` reads."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from unicodedata import is_normalized

from dudo._game.notation import describe_move
from dudo._game.position import has_palifico
from dudo._game.round import Round
from dudo._game.rules import PRESETS, Rules

CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")  # which no name may hold
# Any other name is written in double quotes, since it could be read as something else.
_PLAIN_NAME = re.compile(r"[^\W\d_]{1,30}(?:[ '-][^\W\d_]{1,30}){0,3}(?: [0-9]{1,2})?")
_KEYWORD = re.compile(r"(?i)\b(?:players|dice?|were|shown|count|lost|loser|rules|faces|round|ronda|palif.co|and|vs?)\b")


def write_notes(rounds: Sequence[Round]) -> str:
    """The text that `parse_notes` reads back as these rounds."""
    everyone = {name for played in rounds for name in played.names}
    spelt = {name: _spell(name, everyone) for name in everyone}
    lines: list[str] = []
    previous = None
    for number, played in enumerate(rounds, start=1):
        game, names = played.game, [spelt[name] for name in played.names]
        if previous and not previous.ended:
            lines.append("abandoned")
        if not previous or game.rules != previous.game.rules:
            lines.append(f"rules: {describe_house_rules(game.rules)}")
        if game.faces != (previous.game.faces if previous else 6):
            lines.append(f"faces: {game.faces}")
        form = "{} ({})" if any(name[-1].isdigit() for name in names) else "{} {}"
        lines += ["", f"Round {number}", f"players: {', '.join(map(form.format, names, game.dice))}"]
        if game.palifico or (previous and _may_be_palifico(played, previous)):
            lines.append("palifico" if game.palifico else "not palifico")
        lines += _play_lines(played, names)
        previous = played
    return "".join(f"{line}\n" for line in lines)


def _spell(name: str, everyone: set[str]) -> str:
    starts_like_another = any(f"{name} ".casefold().startswith(f"{other} ".casefold()) for other in everyone - {name})
    unchanged = is_normalized("NFKC", name)  # The reader normalises all that is not in quotes.
    if _PLAIN_NAME.fullmatch(name) and unchanged and not _KEYWORD.search(name) and not starts_like_another:
        return name
    return '"' + CONTROLS.sub(" ", name).replace('"', '""') + '"'


def _may_be_palifico(played: Round, previous: Round) -> bool:
    """Whether a reader could take the round for palifico, after the one before it."""
    held = dict(zip(previous.names, previous.game.dice, strict=True))
    dropped = any(dice == 1 and held.get(name) != 1 for name, dice in zip(played.names, played.game.dice, strict=True))
    put_off = previous.game.palifico and not previous.ended
    return has_palifico(played.game.rules, played.game.seats) and (dropped or put_off)


def _play_lines(played: Round, names: list[str]) -> Iterator[str]:
    """A round's moves, its dice, and how it came out if the dice do not say."""
    for turn, move in enumerate(played.history):
        aside = " (out of turn)" if played.seat_of(turn) != turn % played.game.seats else ""
        yield f"{names[played.seat_of(turn)]}: {describe_move(move)}{aside}"
    between = " " * (played.game.faces > 9)
    if shown := [f"{names[seat]} {between.join(map(str, hand))}" for seat, hand in enumerate(played.hands) if hand]:
        yield f"dice: {', '.join(shown)}"
    if all(played.hands):
        return
    if played.count is not None:
        yield f"count: {played.count}"
    elif played.changes and min(played.changes) < 0:
        yield f"lost: {names[played.changes.index(min(played.changes))]}"


def describe_house_rules(rules: Rules) -> str:
    """The nearest preset and the fields that differ from it, as in ``perudo, least_opening=2``."""

    def changes(preset: str) -> list[str]:
        usual = asdict(PRESETS[preset])
        return [f"{name}={value}".lower() for name, value in asdict(rules).items() if value != usual[name]]

    nearest = min(PRESETS, key=lambda preset: len(changes(preset)))
    return ", ".join([nearest, *changes(nearest)])
