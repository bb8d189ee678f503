"""Modelled people: how someone bids who looks only at their own dice and the standing bid."""

from __future__ import annotations

import difflib
import re
from dataclasses import KW_ONLY, InitVar, asdict, astuple, dataclass, replace
from functools import lru_cache
from numbers import Real
from types import MappingProxyType
from typing import Any

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, trace
from dudo._game.notation import History, quote
from dudo._game.odds import Floats
from dudo._opponents.habits import chances_of_move, considered_bids, play_by_habits
from dudo._policy.table import Table

# Added to a bid's chance before it counts as evidence. One more of the same face is often said without thought.
_ROUTINE, _UNUSUAL = 0.15, 0.02
_NUMBERS_KEPT = 2_000_000


@dataclass(frozen=True)
class Style:
    """How a person bids, as three numbers from 0 to 1. The defaults are a typical player.

    It also reads its own printed form: ``Style("wild")`` or ``Style("bluffs=0.8+calls=0.35")``.

    Attributes:
        bluffs: The share of their raises that are made with no regard to their own dice.
        calls: They tend to call once their own dice give the standing bid less than this chance.
        stays: How often they just say one more of the same face, while that is believable.
    """

    text: InitVar[str | None] = None
    _: KW_ONLY
    bluffs: float = 0.2
    calls: float = 0.42
    stays: float = 0.25

    def __post_init__(self, text: str | None) -> None:
        if text is not None:
            if not isinstance(text, str) or self != TYPICAL:
                raise DudoError('give a style as text, as in Style("wild"), or by keywords, as in Style(bluffs=0.5)')
            vars(self).update(vars(parse_style(text)))
        for name, value in asdict(self).items():
            if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
                raise DudoError(f"a style's {name} must be a number from 0 to 1, not {quote(value)}")
            object.__setattr__(self, name, float(value))

    def __str__(self) -> str:
        """The style's name if it has one, or else its numbers. `--against` reads either."""
        numbers = "+".join(f"{name}={value:g}" for name, value in asdict(self).items())
        return next((name for name, style in STYLES.items() if style == self), numbers)


TYPICAL = Style()
STYLES = MappingProxyType(
    {
        "people": TYPICAL,
        "never-bluffs": Style(bluffs=0, stays=0),
        "wild": Style(bluffs=0.7, calls=0.3, stays=0.15),
        "calls-a-lot": Style(calls=0.6),
        "raises-by-one": Style(stays=0.85),
    }
)


def parse_style(text: str, also: tuple[str, ...] = ()) -> Style:
    """A style by its name, or by its numbers as in ``bluffs=0.1+calls=0.5``. An error also lists the names `also`."""
    if "=" not in text:
        name = "-".join(re.split(r"[\s_-]+", text.strip().lower()))
        if name in STYLES:
            return STYLES[name]
        near = "".join(f" (did you mean {each}?)" for each in difflib.get_close_matches(name, [*STYLES, *also], 1))
        raise DudoError(
            f"there is no style {quote(text)}{near}: choose from {', '.join([*STYLES, *also])}, "
            "or give numbers as in bluffs=0.1+calls=0.5"
        )
    try:
        pairs = (part.split("=") for part in re.sub(r"\s*=\s*", "=", text.lower()).replace("+", " ").split())
        return replace(TYPICAL, **{name: float(value) for name, value in pairs})
    except DudoError:
        raise
    except (TypeError, ValueError):
        raise DudoError(f"cannot read the style {quote(text)}: write it as bluffs=0.1+calls=0.5+stays=0.3") from None


class Person:
    """A style at one table, as a policy. `person_at` shares them."""

    markov = True  # its play depends on the bids only through the bidding state

    def __init__(self, game: Game, style: Style) -> None:
        self.game, self.style, self._habits = game, style, np.array([astuple(style)])
        self._rows: dict[tuple[int, int], tuple[np.ndarray, Floats]] = {}
        self._evidence: dict[tuple[int, int, int], Floats] = {}

    def __repr__(self) -> str:
        return f"<{self.style!r} in {self.game!r}>"

    def table(self, history: History = ()) -> Table:
        """Hands against moves for the seat to move after `history`."""
        bids, state = trace(self.game, history)
        seat, names = len(bids) % self.game.seats, bidding_of(self.game).moves
        moves, rows = self.rows(seat, state)
        return Table(self.game.hands(seat), tuple(names[move] for move in moves), rows.T.copy())

    def rows(self, seat: int, state: int) -> tuple[np.ndarray, Floats]:
        """The ids of the moves that the person considers, and their probabilities `[move, hand]`. Do not write."""
        key = self.game.dice[seat], state
        if (found := self._rows.get(key)) is None:
            states = np.array([state])
            bids, steps = considered_bids(self.game, states)
            (play,) = play_by_habits(self.game, seat, self._habits, states, bids, steps)
            is_played = np.append(steps > 0, state > 0)
            found = np.append(bids, bidding_of(self.game).bids)[is_played], play[is_played]
            _keep(self._rows, key, found, found[1].size)
        return found

    def evidence(self, seat: int, state: int, bid: int) -> Floats:
        """`[hand]`: what a bid says of its maker's hand, as a likelihood that leaves every hand possible."""
        key = self.game.dice[seat], state, bid
        if (found := self._evidence.get(key)) is None:
            routine = state and bid == bidding_of(self.game).standing[state] + self.game.faces
            found = chances_of_move(self.game, seat, self._habits, state, bid)[0] + (_ROUTINE if routine else _UNUSUAL)
            _keep(self._evidence, key, found, found.size)
        return found


@lru_cache(maxsize=24)
def person_at(game: Game, style: Style) -> Person:
    """The policy of a style in a game."""
    return Person(game, style)


def _keep(kept: dict[Any, Any], key: object, value: object, numbers: int) -> None:
    if len(kept) * numbers > _NUMBERS_KEPT:
        kept.clear()
    kept[key] = value
