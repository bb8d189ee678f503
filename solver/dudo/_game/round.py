"""A round that was played, and how it settles."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, hand_index, move_id, trace
from dudo._game.moves import ENDINGS, EXACT, Move
from dudo._game.notation import Hand, describe_dice, parse_hand
from dudo._game.odds import count_dice
from dudo._game.position import Position


@dataclass(frozen=True)
class Round:
    """A round that was played. Its tuples go by seat, so they start with the opener.

    Attributes:
        game: The round's dice and rules.
        names: The players.
        history: The bids, and then the call or exact unless the round was broken off.
        hands: Each player's dice, or None where they are not known.
        caller: The seat that made the call or exact.
        count: How many dice counted for the last bid, if that is known.
        changes: The dice that each player won (+) or lost (-), if that is known.
    """

    game: Game
    names: tuple[str, ...]
    history: tuple[Move, ...]
    hands: tuple[tuple[int, ...] | None, ...]
    caller: int | None = None
    count: int | None = field(default=None, compare=False)
    changes: tuple[int, ...] | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if not self.ended or self.caller is None:
            object.__setattr__(self, "caller", (len(self.history) - 1) % self.game.seats if self.ended else None)

    @property
    def ended(self) -> bool:
        """Whether it came to a call or an exact."""
        return bool(self.history) and self.history[-1] in ENDINGS

    @property
    def out_of_turn(self) -> bool:
        """Whether the call or exact came from another player than the next."""
        return self.ended and self.caller != (len(self.history) - 1) % self.game.seats

    def seat_of(self, turn: int) -> int:
        """The seat that made ``history[turn]``."""
        return self.caller if self.caller is not None and turn == len(self.history) - 1 else turn % self.game.seats


def moves_in_turn(played: Round) -> tuple[Move, ...]:
    """The moves that advice can judge: all but a call or exact out of turn."""
    return played.history[:-1] if played.out_of_turn else played.history


def hand_of(game: Game, seat: int, name: str, typed: Hand) -> tuple[int, ...]:
    """A named player's hand as a sorted tuple, after checking that their seat can hold it."""
    hand = parse_hand(typed, game.dice[seat], game.faces)
    if len(hand) != game.dice[seat]:
        raise DudoError(f"{name} shows {describe_dice(len(hand))}, but holds {describe_dice(game.dice[seat])}")
    return game.hands(seat)[hand_index(game, seat, hand)]


def check_round(played: Round) -> None:
    """Refuse an illegal move. Anyone but the bidder may end the round out of turn."""
    game, bidding = played.game, bidding_of(played.game)
    if played.caller is None or not played.out_of_turn:
        game.legal_moves(played.history)
        return
    *bids, ending = played.history
    state, rights = trace(game, bids)[1], bidding.raising.rights
    if not bids or ending != EXACT or not bidding.allows_exact:
        move_id(game, state, ending)
    elif not rights[played.caller % len(rights)].exact:
        raise DudoError("with under half of the starting dice in play, only a player with one die may say calza")
    if played.caller == (len(bids) - 1) % game.seats:
        raise DudoError("nobody can end the round on their own bid")


def outcomes(played: Round, before: Position) -> dict[int, Position]:
    """For an ended round that began at `before`: the position after each count that the known dice allow."""
    game, (*bids, ending) = played.game, played.history
    state, bidder = trace(game, bids)[1], (len(bids) - 1) % game.seats
    seen = count_dice(game, state, played.hands)
    hidden = sum(held for held, hand in zip(game.dice, played.hands, strict=True) if not hand)
    return {
        count: before.after(game.rules, bidder, ENDINGS.index(ending), count - bids[-1].quantity, played.caller)
        for count in range(seen, seen + hidden + 1)
    }


def with_outcome(played: Round, count: int | None, before: Position, after: Position) -> Round:
    """The round with its count, and with the changes in dice that lead from one position to the other."""
    changes = tuple(after.dice[chair] - before.dice[chair] for chair in before.chairs)
    return replace(played, count=count, changes=changes)
