"""The moves that an answer lists, their values where no solve gave any, and the clean-up of a solve's mix."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from dudo._game.game import bidding_of, deal_of, payoffs_of
from dudo._game.moves import CALL, ENDINGS, EXACT, Move
from dudo._game.odds import Floats, ending_values, matching_dice
from dudo._game.situation import Situation
from dudo._opponents.baselines import BASELINES
from dudo._opponents.style import TYPICAL, person_at
from dudo._policy.spot import Spot, keeps_dice

_CLEAR_LOSS = 0.03  # of the stake: a move that loses more than this against the best is no part of a sound mix
_TRACE = 1e-4  # a probability this small is left over from a solve's first iterations
_LEAST_NOISE = 0.001  # of the range of a spot's values: no solve tells closer moves apart


def stake(situation: Situation, payoffs: Floats | None = None) -> float:
    """What the mover gains if their bid holds exactly rather than falls one short: a scale for losses."""
    game, seat = situation.game, situation.seat
    by_surplus = (payoffs_of(game) if payoffs is None else payoffs)[seat, 0, :, seat]
    return abs(float(by_surplus[sum(game.dice)] - by_surplus[sum(game.dice) - 1]))


def natural_moves(situation: Situation) -> list[Move]:
    """The lowest bid on each face, and the call and exact where they are legal."""
    bidding = bidding_of(situation.game)
    endings = [bidding.moves[move] for move in bidding.legal(situation.state) if move >= bidding.bids]
    return [*bidding.lowest_on_each_face(situation.state), *endings]


def noise_of(spot: Spot) -> float:
    """The gap between two values that may be only an error of the solve."""
    return 0.0 if spot.source == "odds" else max(spot.noise, _LEAST_NOISE * float(np.ptp(spot.values)))


def ties(spot: Spot) -> np.ndarray:
    """`[hand, move]`: the moves that are no mistake. The advice plays them, or they are worth about what its mix is."""
    mix = (spot.values * spot.probabilities).sum(axis=1, keepdims=True)
    solved = np.array([move not in spot.estimated for move in spot.moves])
    return (spot.probabilities > 0) | (solved & (spot.values >= mix - noise_of(spot)))


def _unsolved(situation: Situation, beliefs: tuple[Floats, ...], source: str, payoffs: Floats | None) -> Spot:
    """A spot that lists the natural moves, and plays none of them yet."""
    nothing = np.empty((len(beliefs[situation.seat]), 0))
    spot = Spot(situation.seat, (), nothing, nothing, nothing, beliefs, 1.0, np.ones(len(nothing)), source)
    return with_moves(situation, spot, natural_moves(situation), payoffs)


def spot_by_odds(situation: Situation) -> Spot:
    """The `odds` baseline's play, with the value of each natural move if the bids tell nothing."""
    game, ids = situation.game, bidding_of(situation.game).ids
    spot = _unsolved(situation, tuple(map(game.prior, range(game.seats))), "odds", None)
    played = BASELINES["odds"](game, situation.seat, situation.state)[:, None] == [ids[move] for move in spot.moves]
    return replace(spot, probabilities=played.astype(np.float64))


def forced_call(situation: Situation, beliefs: tuple[Floats, ...], payoffs: Floats | None) -> Spot:
    """The call, where nothing else is legal."""
    spot = _unsolved(situation, beliefs, "re-solved", payoffs)
    return replace(spot, probabilities=spot.probabilities + 1, reason="no other move is legal", exploitability=0.0)


def cleaned(situation: Situation, spot: Spot, payoffs: Floats | None, share: float | None = None) -> Spot:
    """The spot with each clearly losing move's probability given to the hand's best move.

    With a `share`, no more than that part of the mover's range changes its move, rarest first. A hand that never
    comes here is no part of the range, and neither is an ending that is sure to have the worst payoff there is.
    """
    hopeless, free = _hopeless_endings(situation, spot, payoffs)
    values = np.where(hopeless, -np.inf, spot.values)
    values[:, [move in spot.estimated and move.is_bid for move in spot.moves]] -= 1e3  # only if nothing else is left
    best = values.argmax(axis=1)
    losing = hopeless | (spot.values < values.max(axis=1, keepdims=True) - _CLEAR_LOSS * stake(situation, payoffs))
    losing |= spot.probabilities < _TRACE
    if share is not None:
        reach = spot.own_reach * deal_of(situation.game, situation.seat).prior
        cost = np.where(losing & ~free, reach[:, None] * spot.probabilities, 0.0).ravel()
        order = np.argsort(cost, kind="stable")
        losing.flat[order[np.cumsum(cost[order]) > share * reach.sum()]] = False
    probabilities = np.where(losing, 0.0, spot.probabilities)
    probabilities[np.arange(len(best)), best] += (spot.probabilities * losing).sum(axis=1)
    return replace(spot, probabilities=probabilities)


def with_moves(situation: Situation, spot: Spot, moves: Iterable[Move], payoffs: Floats | None) -> Spot:
    """The spot with a column for each of these legal moves. Those that it lacked are never played."""
    new = [move for move in dict.fromkeys(moves) if move not in spot.moves]
    if not new:
        return spot
    listed = [*spot.moves, *new]
    order = np.argsort([bidding_of(situation.game).ids[move] for move in listed])

    def extended(known: Floats, table: Floats | None) -> Floats:
        return np.column_stack([known, *(_estimate(situation, spot, move, known, table) for move in new)])[:, order]

    return replace(
        spot,
        moves=tuple(listed[column] for column in order),
        probabilities=np.pad(spot.probabilities, ((0, 0), (0, len(new))))[:, order],
        values=extended(spot.values, payoffs),
        wins=extended(spot.wins, keeps_dice(situation.game)).clip(0, 1),
        estimated=(*spot.estimated, *(move for move in new if move.is_bid and spot.source != "odds")),
    )


def _estimate(situation: Situation, spot: Spot, move: Move, known: Floats, payoffs: Floats | None) -> Floats:
    """`[hand]`: an ending's exact value, or a bid's by looking one turn ahead.

    The next seat calls as a typical person does. If it raises, the hand is taken to get what its best solved raise
    gets. The solve passed this bid over, so it is given no more than the best solved move.
    """
    game, seat, beliefs = situation.game, situation.seat, list(spot.beliefs)
    if not move.is_bid:
        return ending_values(game, situation.bidder, situation.state, ENDINGS.index(move), seat, beliefs, payoffs)
    after, following = situation.state_after(move), (seat + 1) % game.seats
    if spot.source == "odds":
        return ending_values(game, seat, after, 0, seat, None, payoffs)
    beliefs[following] = beliefs[following] * person_at(game, TYPICAL).rows(following, after)[1][-1]
    calls = beliefs[following].sum()
    solved = [each not in spot.estimated for each in spot.moves]
    raises = [is_solved and each.is_bid for is_solved, each in zip(solved, spot.moves, strict=True)]
    onward = known[:, raises if any(raises) else solved].max(axis=1)
    value = calls * ending_values(game, seat, after, 0, seat, beliefs, payoffs) + (1 - calls) * onward
    return np.minimum(value, known[:, solved].max(axis=1))


def _hopeless_endings(situation: Situation, spot: Spot, payoffs: Floats | None) -> tuple[np.ndarray, np.ndarray]:
    """`[hand, move]` twice: the endings that a hand's own dice prove wrong while it could raise, and those of them
    that are sure to get the lowest payoff of the round."""
    hopeless, free = np.zeros((2, *spot.values.shape), np.bool_)
    if situation.standing is None or not any(move.is_bid for move in spot.moves):
        return hopeless, free
    game, seat, dice = situation.game, situation.seat, sum(situation.game.dice)
    surplus = matching_dice(game, seat, situation.state) - situation.standing.quantity
    own = (payoffs_of(game) if payoffs is None else payoffs)[..., seat]
    lowest = own[:, : 1 + bidding_of(game).allows_exact].min()
    for ending, move in enumerate((CALL, EXACT)):
        if move in spot.moves:
            column = spot.moves.index(move)
            hopeless[:, column] = surplus >= ending
            free[:, column] = hopeless[:, column] & (own[situation.bidder, ending, dice + ending :].max() <= lowest)
    return hopeless, free
