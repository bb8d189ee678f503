"""The advice for one hand."""

from collections.abc import Mapping, Sequence

import numpy as np

from dudo._advice.choices import natural_moves, noise_of, ties
from dudo._advice.fields import AdviceFields, Basis, BidderHolds, BidTrue, LikelyHand, PricedMove, SaidBid
from dudo._advice.wording import describe_advice, describe_why
from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, deal_of, wild_of
from dudo._game.moves import Move
from dudo._game.notation import parse_move
from dudo._game.odds import Floats, chance_true, matching_dice
from dudo._game.situation import Situation
from dudo._policy.spot import Spot
from dudo._solve.limits import check_count

_LIKELIEST_HANDS = 5
# A bid on few of your own dice is a bluff if they give it less than the first chance or, with none, the second.
_BLUFF_BELOW, _EMPTY_BLUFF_BELOW = 0.5, 0.75


class Advice(AdviceFields):
    """What to do, and why. `json.dumps` writes it as the command does, and `print` explains it in words."""

    _game: Game
    _call_chances: Mapping[Move, float]  # by bid

    def draw(self, rng: np.random.Generator | int | None = None) -> Move:
        """A move to play, drawn by the mix. `worst_case` holds only for moves chosen so. `rng` may be a seed."""
        chances = [each.probability for each in self.moves]
        return self.moves[generator_from(rng).choice(len(chances), p=chances)].move

    def why_play(self, move: str) -> str:
        """The reason for one of `moves`, as `why` is for the first."""
        return describe_why(self, self._listed(move), self.call_chance(move))

    def call_chance(self, move: str) -> float | None:
        """How often the next player is expected to call one of `moves`. None if it is not a bid."""
        return self._call_chances.get(self._listed(move).move)

    def cost(self, move: str) -> float:
        """How large a mistake one of `moves` is: its `loss`, or 0 if the advice plays it or it is tied."""
        listed = self._listed(move)
        return 0.0 if listed.within_noise else listed.loss

    def describe(self, drawn: str | None = None) -> str:
        """The advice in words. It tells you to play the move that was `drawn`, or else to draw one."""
        told = self.moves[0] if drawn is None else self._listed(drawn)
        return describe_advice(self, self._game, told, self.why_play(told.move), drawn is not None)

    def _listed(self, move: str) -> PricedMove:
        move = parse_move(move)
        for each in self.moves:
            if each.move == move:
                return each
        raise DudoError(f"this advice does not list {move}: ask again with move={str(move)!r}")

    def __str__(self) -> str:
        return self.describe()

    def __repr__(self) -> str:
        mix = ", ".join(f"{each.move} {each.probability:.0%}" for each in self.moves if each.probability >= 0.005)
        return f"<Advice, {self.source}: {mix}>"


def generator_from(seed: np.random.Generator | int | None) -> np.random.Generator:
    """A generator from a user's seed, or their own generator as it is."""
    if seed is not None and not isinstance(seed, np.random.Generator):
        seed = check_count("the seed", seed, least=0)
    return np.random.default_rng(seed)


def answer(
    situation: Situation, hand: int, spot: Spot, basis: Basis, named: Move | None, call_chances: Mapping[Move, float]
) -> Advice:
    """The advice for one row of a spot."""
    game, seat = situation.game, situation.seat
    values, natural, tied = spot.values[hand], natural_moves(situation), ties(spot)[hand]

    def priced(column: int) -> PricedMove:
        move, loss = spot.moves[column], float(values.max() - values[column])
        held, if_called, bluff = None, None, False
        if move.is_bid:
            after = situation.state_after(move)
            matching, by_own_dice = matching_dice(game, seat, after), chance_true(game, seat, after)[hand]
            held = int(matching[hand])
            doubtful = by_own_dice < (_BLUFF_BELOW if held else _EMPTY_BLUFF_BELOW)
            bluff = bool(doubtful and held < matching @ deal_of(game, seat).prior)
            if_called = by_own_dice if spot.source == "odds" else chance_true(game, seat, after, spot.beliefs)[hand]
        return PricedMove(
            move=move,
            probability=float(spot.probabilities[hand, column]),
            value=float(values[column]),
            win=float(spot.wins[hand, column]),
            loss=loss,
            if_called=None if if_called is None else float(if_called),
            held=held,
            bluff=bluff,
            natural=move in natural,
            within_noise=bool(tied[column]),
            estimated=move in spot.estimated,
        )

    moves = [priced(column) for column in range(len(spot.moves))]
    advice = Advice(
        moves=sorted(moves, key=lambda each: (-each.probability, -each.value, each.estimated)),
        bid_true=_bid_true(situation, hand, spot.beliefs),
        bidder_holds=_bidder_holds(situation, spot.beliefs),
        **basis,
        noise=noise_of(spot),
        named=named,
        dice=list(game.dice),
        rules=game.rules.name,
        faces=game.faces,
        wild=None if bidding_of(game).standings[situation.state].wild_is_off else wild_of(game) or None,
        palifico=game.palifico,
        seat=situation.seat,
        hand=list(game.hands(situation.seat)[hand]),
        bids=[SaidBid(seat=situation.speaker(turn), move=bid) for turn, bid in enumerate(situation.bids)],
    )
    vars(advice).update(_game=game, _call_chances=call_chances)
    advice["why"] = advice.why_play(advice.moves[0].move)
    return advice


def _bid_true(situation: Situation, hand: int, beliefs: Sequence[Floats]) -> BidTrue | None:
    game, seat, bid = situation.game, situation.seat, situation.standing
    if bid is None:
        return None
    return BidTrue(
        own_dice=float(chance_true(game, seat, situation.state)[hand]),
        given_bids=float(chance_true(game, seat, situation.state, beliefs)[hand]),
    )


def _bidder_holds(situation: Situation, beliefs: Sequence[Floats]) -> BidderHolds | None:
    game, bidder, bid = situation.game, situation.bidder, situation.standing
    if bid is None:
        return None
    deal, belief = deal_of(game, bidder), np.asarray(beliefs[bidder], dtype=np.float64)
    belief = belief / belief.sum()
    likeliest = [hand for hand in np.argsort(-belief, kind="stable")[:_LIKELIEST_HANDS] if belief[hand] > 0]
    return BidderHolds(
        seat=bidder,
        face=bid.face,
        matching=np.bincount(
            matching_dice(game, bidder, situation.state), belief, minlength=game.dice[bidder] + 1
        ).tolist(),
        hands=[LikelyHand(hand=list(deal.hands[hand]), probability=float(belief[hand])) for hand in likeliest],
    )
