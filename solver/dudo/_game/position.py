"""Where a match stands between two rounds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from dudo._game.game import Game, dice_changes
from dudo._game.rules import Rules


@dataclass(frozen=True)
class Position:
    """A table between rounds. Players keep their *chair* all match; a round numbers *seats* from its opener.

    ``Position((5, 5, 5), opener=1)`` starts a match. Positions that play alike compare equal.

    Attributes:
        dice: The dice at each chair; 0 for a player who is out.
        opener: The chair that opens.
        had_palifico: The chairs that have been down to one die, while that can still matter.
        palifico: Whether the coming round is palifico.
        starting_dice: The most that calza can restore. By default, the most that any chair holds now.
    """

    dice: tuple[int, ...]
    opener: int = 0
    had_palifico: frozenset[int] = frozenset()
    palifico: bool = False
    starting_dice: int = 0

    def __post_init__(self) -> None:
        live = [chair for chair, count in enumerate(self.dice) if count]
        had = [chair for chair in live if chair in self.had_palifico or self.dice[chair] == 1]
        object.__setattr__(self, "had_palifico", frozenset(had))
        object.__setattr__(self, "starting_dice", self.starting_dice or max(self.dice))

    @cached_property
    def chairs(self) -> tuple[int, ...]:
        """The chair of each seat of the coming round."""
        return _live_from(self.dice, self.opener)

    @property
    def winner(self) -> int | None:
        """The chair of the last player with dice, or None while the match goes on."""
        chairs = self.chairs
        return chairs[0] if len(chairs) == 1 else None

    def game(self, rules: Rules, faces: int) -> Game:
        """The coming round."""
        return Game([self.dice[chair] for chair in self.chairs], rules, faces, self.palifico)

    def after(self, rules: Rules, bidder_seat: int, ending: int, surplus: int, caller: int | None = None) -> Position:
        """The position once a seat's bid met a call (ending 0) or exact (1); `surplus` is count less quantity.

        `caller` is the seat that ended the round, if that was out of turn.
        """
        chairs = self.chairs
        caller = (bidder_seat + 1) % len(chairs) if caller is None else caller
        held = tuple(self.dice[chair] for chair in chairs)
        changes = dice_changes(rules, held, self.starting_dice, bidder_seat, caller, ending, surplus)
        by_chair = dict(zip(chairs, changes, strict=True))
        dice = tuple(int(count + by_chair.get(chair, 0)) for chair, count in enumerate(self.dice))

        loser, winner = (bidder_seat, caller) if surplus < 0 else (caller, bidder_seat)
        opener = caller if ending == 1 else loser if rules.next_opener == "loser" else winner
        live = _live_from(dice, chairs[opener])
        if not has_palifico(rules, len(live)):
            return Position(dice, live[0], starting_dice=self.starting_dice)
        dropped = [chair for chair in live if dice[chair] == 1 and chair not in self.had_palifico]
        return Position(dice, (dropped or live)[0], self.had_palifico, bool(dropped), self.starting_dice)

    def corrected(
        self,
        rules: Rules,
        dice: tuple[int, ...],
        opener: int,
        palifico: bool | None = None,
        old_chairs: Sequence[int | None] | None = None,
    ) -> Position:
        """The same match with other dice, another opener or other `rules`. It remembers who has had palifico.

        Args:
            palifico: Whether the coming round is one. By default it stays one, if it still can be.
            old_chairs: If players came, went or moved: for each chair, the one that its player had, or None.
        """
        moved = {old: new for new, old in enumerate(range(len(dice)) if old_chairs is None else old_chairs)}
        had = {moved[old] for old in self.had_palifico if old in moved}
        stands = self.opener in moved and dice[moved[self.opener]] == self.dice[self.opener]
        if self.palifico and not stands:
            had.discard(moved.get(self.opener, -1))  # the drop to one die was a slip, so their palifico is yet to come
        if palifico is None:
            palifico = self.palifico and stands and 1 in dice and has_palifico(rules, len(_live_from(dice, 0)))
        return Position(dice, opener, frozenset(had), palifico, max(self.starting_dice, *dice))

    def without(self, rules: Rules, chair: int) -> Position:
        """The position once a player has left with their dice. If they were to open, the next player does."""
        dice = tuple(0 if each == chair else count for each, count in enumerate(self.dice))
        return self.corrected(rules, dice, _live_from(dice, self.opener)[0]) if any(dice) else self


def has_palifico(rules: Rules, players: int) -> bool:
    """Whether a palifico round can come with this many players left."""
    return rules.palifico and players >= (2 if rules.palifico_with_two else 3)


def restores_dice(rules: Rules, players: int) -> bool:
    """Whether a player can win a die back with this many players left."""
    return rules.calza and rules.calza_reward == "gain-die" and (players > 2 or rules.calza_with_two)


def match_rules(start: Game) -> Rules:
    """The rules of every round of the match that begins with `start`, with its total of dice if that matters."""
    rules = start.rules
    needs_total = rules.calza and rules.calza_needs_half and not rules.starting_total
    return replace(rules, starting_total=sum(start.dice)) if needs_total else rules


def rules_as_played(start: Game) -> Rules:
    """The rules that players are shown in the match that begins with `start`."""
    return rules_in_match(start.rules, start.dice)


def rules_in_match(rules: Rules, dice: tuple[int, ...]) -> Rules:
    """The rules with all that calza needs to know of the `dice` that a match began with."""
    total = rules.starting_total or sum(dice) * rules.calza_needs_half
    return replace(rules, starting_dice=max(dice), starting_total=total) if rules.calza else rules


def _live_from(dice: tuple[int, ...], first: int) -> tuple[int, ...]:
    clockwise = ((first + step) % len(dice) for step in range(len(dice)))
    return tuple(chair for chair in clockwise if dice[chair])
