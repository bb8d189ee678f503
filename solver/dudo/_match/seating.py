"""The tables of a match, and the ways from one to the next."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, dice_changes_of
from dudo._game.position import Position, has_palifico, match_rules, restores_dice


class Seating(NamedTuple):
    """A table seen from its opener. Positions that differ only in who has which chair are one seating."""

    dice: tuple[int, ...]
    palifico: bool = False
    recovered: tuple[int, ...] = ()  # The seats that have had their palifico and won a die back since.

    @classmethod
    def of(cls, position: Position) -> Seating:
        if position.winner is not None:
            return FINISHED
        dice = tuple(position.dice[chair] for chair in position.chairs)
        had = [seat for seat, chair in enumerate(position.chairs) if chair in position.had_palifico]
        return cls(dice, position.palifico, tuple(seat for seat in had if dice[seat] > 1))

    @property
    def name(self) -> str:
        """Such as `5v4` or `1v3v2-palifico-had12`: fit for a file name."""
        had = f"-had{''.join(map(str, self.recovered))}" if self.recovered else ""
        return "v".join(map(str, self.dice)) + "-palifico" * self.palifico + had

    def __str__(self) -> str:
        had = f", after palifico for seat {' and '.join(map(str, self.recovered))}" if self.recovered else ""
        return ",".join(map(str, self.dice)) + " (palifico)" * self.palifico + had

    def can_arise(self, match: Game) -> bool:
        """Whether the players of `match`, in their order, can come to hold these dice."""
        if self.palifico and self.dice[0] != 1:
            return False
        most = _most_dice(match)
        for opener in range(match.seats):
            chairs = iter(most[opener:] + most[:opener])
            if all(any(count <= limit for limit in chairs) for count in self.dice):
                return True
        return False

    def game(self, match: Game) -> Game:
        """This table's round, in the match that starts with the round `match`."""
        return Game(self.dice, match_rules(match), match.faces, self.palifico)


FINISHED = Seating((1,))


class Outcome(NamedTuple):
    """Where a round can leave the match."""

    seating: Seating
    seats: tuple[int, ...]  # For each seat of the next round, who that was in this one.


def find_seating(
    match: Game, dice: str | Iterable[int], palifico: bool = False, had_palifico: Iterable[int] = ()
) -> Seating:
    """The table that a user names."""
    dice = Game(dice, match.rules, match.faces, palifico).dice
    had = list(had_palifico) if isinstance(had_palifico, Iterable) else [None]
    if any(seat not in range(len(dice)) for seat in had):
        raise DudoError(f"had_palifico must list seats from 0 to {len(dice) - 1}, not {had_palifico!r}")
    if had and not match.rules.palifico:
        raise DudoError(f"the {match.rules.name} rules have no palifico round")
    remembered = frozenset(seat for seat in range(len(dice)) if seat in had and has_palifico(match.rules, len(dice)))
    return Seating.of(Position(dice, 0, remembered, bool(palifico)))


def list_outcomes(match: Game, seating: Seating) -> tuple[tuple[Outcome, ...], np.ndarray]:
    """A round's distinct outcomes, and the number of the outcome at each `[bidder, ending, surplus + total dice]`."""
    game = seating.game(match)
    position = Position(seating.dice, 0, frozenset(seating.recovered), seating.palifico, max(match.dice))
    total = sum(seating.dice)
    changes = dice_changes_of(game).tolist()
    numbers: dict[Outcome, int] = {}
    alike: dict[tuple[int, ...], int] = {}  # Most surpluses settle alike, and a large match has many tables.
    outcome_at = np.zeros((game.seats, 2, 2 * total + 1), np.int16)
    endings = range(2 if bidding_of(game).allows_exact else 1)
    for bidder, ending, surplus in product(range(game.seats), endings, range(-total, total + 1)):
        settlement = (bidder, ending, (surplus > 0) - (surplus < 0), *changes[bidder][ending][surplus + total])
        if settlement not in alike:
            after = position.after(match.rules, bidder, ending, surplus)
            alike[settlement] = numbers.setdefault(Outcome(Seating.of(after), after.chairs), len(numbers))
        outcome_at[bidder, ending, surplus + total] = alike[settlement]
    if len(endings) == 1:
        outcome_at[:, 1] = outcome_at[:, 0]
    return tuple(numbers), outcome_at


def is_binary(seating: Seating, outcomes: Sequence[Outcome]) -> bool:
    """Whether a round has two seats and two outcomes. Its strategy then depends only on which of them is better."""
    return len(seating.dice) == 2 and len(outcomes) == 2


def outcome_payoffs(
    seating: Seating, outcomes: Sequence[Outcome], win_at: Callable[[Seating], ArrayLike | None]
) -> np.ndarray:
    """Chances of winning the match, `[outcome, seat]`. Where `win_at` gives None, shares of the dice are used."""
    payoffs = np.zeros((len(outcomes), len(seating.dice)))
    for row, (later, seats) in zip(payoffs, outcomes, strict=True):
        win = win_at(later)
        row[list(seats)] = np.divide(later.dice, sum(later.dice)) if win is None else win
    return payoffs


def _most_dice(match: Game) -> tuple[int, ...]:
    """What each player can ever hold."""
    return (max(match.dice),) * match.seats if restores_dice(match.rules, match.seats) else match.dice


def list_seatings(match: Game, most_seats: int) -> set[Seating]:
    """Every table for every opener, and their palifico rounds. `map_match` finds those that differ only in history."""
    found: set[Seating] = set()
    for held in product(*(range(count + 1) for count in _most_dice(match))):
        dice = tuple(count for count in held if count)
        if 2 <= len(dice) <= most_seats:
            found.update(Seating(dice[opener:] + dice[:opener]) for opener in range(len(dice)))
    openers_on_one = [dice for dice, _, _ in found if dice[0] == 1 and has_palifico(match.rules, len(dice))]
    return found | {Seating(dice, palifico=True) for dice in openers_on_one}


def map_match(match: Game, starts: Iterable[Seating], onward: bool = True) -> dict[Seating, tuple[Outcome, ...]]:
    """The outcomes of each of `starts`, and if `onward`, of every table that they can lead to."""
    outcomes: dict[Seating, tuple[Outcome, ...]] = {}
    waiting = list(starts)
    while waiting:
        seating = waiting.pop()
        if seating != FINISHED and seating not in outcomes:
            outcomes[seating] = list_outcomes(match, seating)[0]
            waiting += [outcome.seating for outcome in outcomes[seating] if onward]
    return outcomes


def fewest_dice_first(seatings: Iterable[Seating]) -> list[Seating]:
    return sorted(seatings, key=lambda seating: (sum(seating.dice), len(seating.dice), seating))
