"""Moves: bids, and the two ways to end a round."""

from __future__ import annotations

import re
from typing import Any

from dudo._errors import DudoError


class Move(str):
    """A bid such as ``2x4`` (two fours), or ``call``, or ``exact``.

    A move is its own canonical text, so ``probabilities["2x4"]`` finds it and JSON can write it.
    ``Move(2, 4)`` and ``Move("2x4")`` are the same.

    Attributes:
        quantity: How many dice a bid claims. 0 for a move that is not a bid.
        face: The face that it claims, or 0 likewise.
    """

    quantity: int
    face: int

    def __new__(cls, quantity: int | str, face: int | None = None) -> Move:
        if face is not None:
            return _make_move(f"{quantity}x{face}", int(quantity), int(face))
        if ending := next((ending for ending in ENDINGS if ending == quantity), None):
            return ending
        if bid := re.fullmatch(r"([1-9][0-9]?)x([1-9][0-9]?)", str(quantity)):
            return cls(int(bid[1]), int(bid[2]))
        raise DudoError(f'a move is Move(2, 4), Move("2x4"), Move("call") or Move("exact"), not Move({quantity!r:.60})')

    @property
    def is_bid(self) -> bool:
        """Whether the round goes on after this move."""
        return self.quantity > 0

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a move cannot be changed")

    def __reduce__(self) -> tuple[Any, ...]:
        return _make_move, (str(self), self.quantity, self.face)


def _make_move(text: str, quantity: int, face: int) -> Move:
    move = str.__new__(Move, text)
    move.__dict__.update(quantity=quantity, face=face)
    return move


CALL = _make_move("call", 0, 0)
EXACT = _make_move("exact", 0, 0)

# A round's endings, in the order that payoff tables index them.
ENDINGS = (CALL, EXACT)
