"""The parts of an answer: dictionaries, as ``dudo advise --json`` prints them, whose keys are also typed attributes."""

from typing import Any, Literal

from dudo._game.moves import Move


class Fields(dict[str, Any]):
    """A dictionary whose keys are also attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"no field {name!r}: there are {', '.join(self)}") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


class PricedMove(Fields):
    """One of the moves of an `Advice`."""

    move: Move
    probability: float  # of playing it
    value: float  # its expected payoff
    win: float  # the chance of losing no die this round
    loss: float  # the best value less this one
    if_called: float | None  # a bid's chance of being true
    held: int | None  # how many of your dice count for a bid
    bluff: bool
    natural: bool  # whether it is the call, exact, or the lowest bid on its face
    within_noise: bool  # whether it is played, or is as good as the mix within the solve's error
    estimated: bool  # whether the solve passed it over


class BidTrue(Fields):
    """The chance that the standing bid is true."""

    own_dice: float
    given_bids: float


class LikelyHand(Fields):
    """A hand that the bidder may hold."""

    hand: list[int]
    probability: float


class BidderHolds(Fields):
    """What the maker of the standing bid probably holds."""

    seat: int
    face: int
    matching: list[float]  # the chance of each number of dice that count
    hands: list[LikelyHand]


class SaidBid(Fields):
    """One of the bids so far."""

    seat: int
    move: Move


class Basis(Fields):
    """Where an answer comes from, and how far it is proved."""

    source: Literal["solved", "re-solved", "odds"]
    exploitability: float | None  # of the whole round's strategy, if that is what plays here
    spot_exploitability: float | None  # of a re-solve's own strategies
    reason: str | None  # why it was re-solved
    assumed: str | None
    worst_case: float | None
    risk: float
    against: list[str | None]  # by seat, with None for the one to move
    kept: float  # the share of a re-solved mix that is the earlier play
    payoff: Literal["round", "match"]  # the unit of the values
    whole_round: bool


class AdviceFields(Basis):
    """The fields of an `Advice`."""

    moves: list[PricedMove]  # the most played first
    why: str  # for the first of them
    bid_true: BidTrue | None
    bidder_holds: BidderHolds | None
    noise: float
    named: Move | None  # the move that was asked about
    dice: list[int]
    rules: str
    faces: int
    wild: int | None
    palifico: bool
    seat: int
    hand: list[int]
    bids: list[SaidBid]
