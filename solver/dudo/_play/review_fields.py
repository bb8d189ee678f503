"""The parts of a review. Their fields are both keys and attributes."""

from __future__ import annotations

from dudo._advice.fields import Fields
from dudo._game.moves import Move


class ReviewedMove(Fields):
    """A move that was made with known dice, beside the advice for them."""

    round: int  # from 1
    player: str
    move: Move
    loss: float  # how much less it is worth than `best`, in the round's payoffs
    best: Move
    within_noise: bool  # as in advice, like `estimated`
    estimated: bool
    probability: float  # its share of `mix`, which is the advice
    mix: dict[Move, float]
    better: Move | None  # the advice's likeliest move, unless this one was as good
    mistake: bool
    dice: list[int]
    hand: list[int]
    history: list[Move]


class ReviewedPlayer(Fields):
    """One player's losses and habits."""

    name: str
    moves: int  # that were priced
    loss: float
    cost: float  # the part of `loss` from moves that had a better one
    worst: list[ReviewedMove]
    style: str
    habits: Fields  # the fields of a `Style`
    advice_habits: Fields  # those that the advice shows with the same dice and bids
    decisions: int  # the moves that `habits` rests on
    evidence: str  # "none", "little", "some" or "much"
    judged_as: str


class ReviewedRound(Fields):
    """A round's table, and how it came out. What the notes do not tell is None."""

    round: int
    players: list[str]
    dice: list[int]
    rules: str
    faces: int
    palifico: bool
    bid: Move  # the last one
    bidder: str
    ending: Move | None
    caller: str | None
    out_of_turn: bool
    count: int | None
    changes: dict[str, int] | None  # in dice, by name
    text: str
