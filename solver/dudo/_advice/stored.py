"""The one test of whether a stored strategy's play at a spot is trained well enough to be advice."""

from dataclasses import replace

from dudo._advice.choices import stake
from dudo._game.game import bidding_of, deal_of
from dudo._game.situation import Situation
from dudo._policy.solution import Solution, payoffs_of, solution_spot
from dudo._policy.spot import Spot
from dudo._policy.strategy import trees_of
from dudo._policy.tree import NONE

# A small exploitability says little about a spot that play hardly reaches, so stored play must pass these too.
_LEAST_CHANCE = 5e-4  # that the others' play comes here, and that the mover's own does
_CHANCE_PER_ERROR = 0.2  # in a rough solve, the first is at least this times the exploitability as a share of `stake`
_MOST_LOSS = 0.03  # of the mix against the best moves, over the hands that come here, as a share of `stake`


def stored_spot(solution: Solution, situation: Situation, error: float | None = None) -> Spot | str:
    """The stored play at a whole history if it is advice, or else why it is not.

    `error` is how rough the solve is, if that is not its exploitability.
    """
    error = solution.exploitability if error is None else error
    spot, at_stake = solution_spot(solution, situation.bids), stake(situation, payoffs_of(solution))
    if spot is None or spot.chance < _LEAST_CHANCE:
        return "solved play hardly ever makes these bids"
    if situation.game.seats > 2 and _shares_an_answer(solution, situation):  # In a duel no short solve does better.
        return "the stored play takes so low a bid for a higher one"
    if spot.own_reach @ deal_of(situation.game, spot.seat).prior < _LEAST_CHANCE:
        return "solved play hardly ever makes your earlier bids"
    # Solving again from the opening would only be a shorter solve of the same round.
    if situation.bids and spot.chance * at_stake < _CHANCE_PER_ERROR * error:
        return "the round's solve is too rough to trust at a spot this rare"
    return _if_settled(solution, situation, spot, error) or "the stored play here has not settled"


def settled_spot(solution: Solution, situation: Situation, error: float) -> Spot | None:
    """The stored play at a spot however rare, if it has values and they agree with it."""
    spot = solution_spot(solution, situation.bids)
    return spot and _if_settled(solution, situation, spot, error)


def _if_settled(solution: Solution, situation: Situation, spot: Spot, error: float) -> Spot | None:
    loss = float(spot.beliefs[spot.seat] @ (spot.values.max(axis=1) - (spot.values * spot.probabilities).sum(axis=1)))
    settled = not situation.bids or loss <= _MOST_LOSS * stake(situation, payoffs_of(solution))
    return replace(spot, noise=2 * max(loss, error)) if settled else None


def _shares_an_answer(solution: Solution, situation: Situation) -> bool:
    """Whether one of the bids is a low one, which the stored strategy takes for a higher."""
    policy, ids, node = trees_of(solution.strategy)[situation.seat], bidding_of(situation.game).ids, 0
    for bid in situation.bids:
        edge = policy.edge(node, ids[bid])
        if edge > policy.first[node] and policy.child[edge] == policy.child[edge - 1] != NONE:
            return True
        node = int(policy.child[edge])
    return False
