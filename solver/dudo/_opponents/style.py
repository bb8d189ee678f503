"""Modelled people: a style as a user names it, and its play at one table."""

import difflib
import hashlib
import re
from dataclasses import KW_ONLY, InitVar, asdict, dataclass
from functools import lru_cache
from numbers import Real
from types import MappingProxyType

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of
from dudo._game.moves import Move
from dudo._game.notation import History, quote
from dudo._game.odds import Floats
from dudo._game.situation import Situation
from dudo._opponents.habits import Habits, Turns, bid_weights, considered, play_by_habits, turns_in
from dudo._policy.table import Table

# Added to a bid's chance before it counts as evidence. One more of the same face is often said without thought.
_ROUTINE, _UNUSUAL = 0.02, 0.005
_NUMBERS_KEPT = 2_000_000  # of one person's play, so that it is not worked out again
_ALWAYS_PRINTED = ("bluffs", "calls", "stays")


@dataclass(frozen=True)
class Style:
    """How a person bids, as five numbers from 0 to 1. The defaults are a typical player.

    It also reads its own printed form: ``Style("wild")`` or ``Style("bluffs=0.8+calls=0.35")``.

    Attributes:
        bluffs: The share of their raises that are made with no regard to their own dice.
        calls: They tend to call once they give the standing bid less than this chance.
        stays: How often they just say one more of the same face, while that is believable.
        believes: How far the others' bids sway them. With 0 they go by their own dice alone.
        opens: How high they open. With 0.5 it is about one below the expected count.
    """

    text: InitVar[str | None] = None
    _: KW_ONLY
    bluffs: float = 0.2
    calls: float = 0.42
    stays: float = 0.25
    believes: float = 0.0
    opens: float = 0.5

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
        printed = (name for name in vars(self) if name in _ALWAYS_PRINTED or vars(self)[name] != vars(TYPICAL)[name])
        numbers = "+".join(f"{name}={vars(self)[name]:g}" for name in printed)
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
        return Style(None, **{name: float(value) for name, value in pairs})
    except DudoError:
        raise
    except (TypeError, ValueError):
        raise DudoError(f"cannot read the style {quote(text)}: write it as bluffs=0.1+calls=0.5+stays=0.3") from None


class Person:
    """Someone at one table, as a policy. Each row of `draws` is `Habits` that they are equally likely to have."""

    def __init__(self, game: Game, style: Style, draws: Floats) -> None:
        self.game, self.style, self.draws = game, style, draws
        self.markov = not Habits(*draws.T).believes.any()  # whether only the bidding state matters to its play
        self.key = hashlib.sha256(draws.tobytes()).hexdigest()
        self._rows: dict[tuple[int, int], tuple[np.ndarray, Floats]] = {}

    def __repr__(self) -> str:
        return f"<{self.style!r} in {self.game!r}>"

    def table(self, history: History = ()) -> Table:
        """Hands against moves for the seat to move after `history`."""
        situation, names = Situation.after(self.game, history), bidding_of(self.game).moves
        seat = situation.seat
        moves, rows = self.rows(seat, situation.state) if self.markov else self.play(turns_in(situation, seat))[1:]
        return Table(self.game.hands(seat), tuple(names[move] for move in moves), rows.T.copy())

    def rows(self, seat: int, state: int) -> tuple[np.ndarray, Floats]:
        """The move ids and chances of `play` in one bidding state, if no bid is believed. Do not write to them."""
        key = self.game.dice[seat], state
        if (found := self._rows.get(key)) is None:
            nothing = np.zeros((1, 2 * self.game.faces))
            found = self.play(Turns(self.game, seat, np.array([state]), nothing))[1:]
            if len(self._rows) * found[1].size > _NUMBERS_KEPT:
                self._rows.clear()
            self._rows[key] = found
        return found

    def play(self, turns: Turns, dtype: type = np.float64) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each move that is considered at each of the turns: the turn, the move's id, and its chance `[hand]`."""
        bids, steps = considered(bid_weights(turns, self.draws.mean(axis=0, keepdims=True)))
        is_played = np.column_stack([steps > 0, turns.states > 0])
        moves = np.column_stack([bids, np.full(len(bids), bidding_of(self.game).bids)])
        chances = play_by_habits(turns, self.draws[:, None], bids, steps, dtype)
        return np.nonzero(is_played)[0], moves[is_played], chances[is_played]

    def evidence(self, situation: Situation, move: Move) -> Floats:
        """`[hand]`: what the next bid says of its maker's hand, as a likelihood that leaves every hand possible."""
        turns, bidding = turns_in(situation, situation.seat), bidding_of(self.game)
        state, bid = situation.state, bidding.ids[move]
        weights = bid_weights(turns, self.draws)
        fits = weights[:, bid] + 1e-30  # A high opening may come from the habit of opening high, and not from the hand.
        (bids,), (steps,) = considered(fits[None] @ weights / fits.sum())
        # The bid takes the place of all those on its face, so that an odd quantity still says something.
        others = bidding.face[bids] != bidding.face[bid]
        steps = np.append(1.0, steps[others] / max(1.0, steps.sum() / self.game.faces))
        chances = play_by_habits(turns, self.draws[:, None], np.append(bid, bids[others])[None], steps[None])[0, 0]
        return chances + (_ROUTINE if state and bid == bidding.standing[state] + self.game.faces else _UNUSUAL)


@lru_cache(maxsize=24)
def person_at(game: Game, style: Style) -> Person:
    """The policy of a style in a game."""
    return Person(game, style, np.array([Habits(**asdict(style))]))
