"""The formulas of a modelled person. They take many turns at once, since one at a time is mostly Python's overhead."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from dudo._game.game import Game, bidding_of, deal_of
from dudo._game.odds import Floats, count_distribution
from dudo._game.situation import Situation

_PULL = 1.5  # of each matching die above the average, on the wish to bid that face
_JUMP = 0.08  # the weight of a raise that is one higher than it need be
_OPENING_SPREAD = 1.3  # in dice, around the usual opening
_LEAST_STEP = 0.05  # A bid with less weight does not come to mind. Lower is finer, and slower.
_FULL_TRUST = 1.5  # what a wholly believed bid adds to the log-odds that each of its maker's dice counts for it
_ROUTINE_TELLS = 0.5  # a raise on the same face tells this much, against a bid on a new one


class Habits(NamedTuple):
    """Each is from 0 to 1. Five are a `Style`'s. The odds of each other one scale a constant, so 0.5 is usual."""

    calls: Any
    believes: Any
    steady: Any = 0.5  # how sharply the chance of a call turns from none to sure
    opens: Any = 0.5
    cornered: Any = 0.5  # how much sooner they call when they have no good raise
    bluffs: Any = 0.0
    stays: Any = 0.0
    jumps: Any = 0.5  # how often they bid higher than they must
    careful: Any = 0.5  # how closely they keep to their likeliest raise
    favours: Any = 0.5  # how much they like the faces that they hold, whatever the chances


class Turns(NamedTuple):
    """Some turns of one seat. The opening cannot be listed together with later ones."""

    game: Game
    seat: int
    states: np.ndarray  # [turn]: of the bidding
    heard: Floats  # [turn, count row]: how strongly the others' bids suggest each face


def turns_in(situation: Situation, seat: int, ahead: int = 0, states: Any = None) -> Turns:
    """The seat's turn now or, `ahead` bids later, its turns in some bidding `states`.

    It has heard the bids so far and the one that it then faces, but not those in between.
    """
    game, so_far = situation.game, np.array(situation.states)
    bidders = np.array([situation.speaker(turn) for turn in range(len(situation.bids))], np.int64)
    heard = _suggested(game, seat, bidders, so_far[:-1], so_far[1:]).sum(axis=0, keepdims=True)
    if not ahead:
        return Turns(game, seat, so_far[-1:], heard)
    standing = _suggested(game, seat, (seat - 1) % game.seats, situation.state * (ahead == 1), np.array(states))
    return Turns(game, seat, np.array(states), heard + standing)


def _suggested(game: Game, seat: int, bidder: Any, before: Any, after: np.ndarray) -> Floats:
    """`[bid, count row]`: what a seat hears in each bid, given its maker and the bidding states around it."""
    bidding = bidding_of(game)
    is_routine = (bidding.face[bidding.standing[before]] == bidding.face[bidding.standing[after]]) & (before > 0)
    share_of_unseen = np.take(game.dice, bidder) * (bidder != seat) / (sum(game.dice) - game.dice[seat])
    weights = np.where(is_routine, _ROUTINE_TELLS, 1.0) * share_of_unseen
    return weights[:, None] * _overlap(game)[bidding.count_row[after]]


def bid_weights(turns: Turns, habits: Floats) -> Floats:
    """`[turn, bid]`: how readily each bid comes to mind, whatever the dice. `habits` is `[turn or 1, habit]`."""
    game, person = turns.game, Habits(*habits.T[..., None])
    bidding, deal, total = bidding_of(game), deal_of(game, 0), sum(game.dice)
    legal = bidding.next_state[turns.states] >= 0
    above_lowest = np.cumsum(legal.reshape(len(legal), -1, game.faces), axis=1).reshape(legal.shape) - legal
    if turns.states[0]:
        return legal * np.minimum(_JUMP * _odds(person.jumps), 1) ** above_lowest
    fair = (deal.matches @ deal.prior)[bidding.count_row[bidding.next_state[0]]] / game.dice[0] * total
    usual = np.clip(fair - 1 + (2 * person.opens - 1) * total**0.5, bidding.quantity - above_lowest, total)
    return legal * np.exp(-0.5 * ((bidding.quantity - usual) / _OPENING_SPREAD) ** 2)


def considered(weights: Floats) -> tuple[np.ndarray, Floats]:
    """`[turn, choice]` twice: the bids that come to mind, and their `bid_weights`, padded with weights of 0."""
    weights = weights * (weights >= _LEAST_STEP)
    bids = np.argsort(weights == 0, axis=1, kind="stable")[:, : max(1, np.count_nonzero(weights, axis=1).max())]
    return bids, np.take_along_axis(weights, bids, axis=1)


def play_by_habits(turns: Turns, draws: Floats, bids: np.ndarray, steps: Floats, dtype: Any = np.float64) -> np.ndarray:
    """`[turn, choice, hand]`: the chance of each of the `bids`, whose weights are `steps`, and last that of the call.

    `draws` is `[draw, turn or 1, habit]`: equally likely habits. The call is the mean of theirs, and the choice of a
    raise, which matters less, goes by their mean habits.
    """
    game, seat, states, _ = turns
    bidding, deal, each = bidding_of(game), deal_of(game, seat), np.arange(len(states))
    person = Habits(*draws.mean(axis=0).astype(dtype).T[..., None, None])

    # Powers are slow, so they are taken for each number of matching dice and then spread over the hands.
    after = bidding.next_state[states[:, None], bids]
    rows, counts = bidding.count_row[after], np.arange(game.dice[seat] + 1)
    trust = person.believes[..., 0] * np.take_along_axis(turns.heard, rows, axis=1)
    by_count = _chance_by_count(game, seat, after, trust) * (steps > 0)[..., None]
    care = 8 * _odds(person.careful) / (1 + 4 * person.bluffs)  # Those who seldom bluff keep to likelier bids too.
    pull = _PULL ** (_odds(person.favours) * (counts - (deal.matches @ deal.prior)[rows][..., None]))
    appeal = steps[..., None] * (by_count**care + 1e-30) * pull
    places = deal.matches[rows] + len(counts) * np.arange(rows.size).reshape(*rows.shape, 1)
    chances, raises = by_count.astype(dtype).take(places), appeal.astype(dtype).take(places)

    can_raise = steps.any(axis=1, keepdims=True)
    raises /= np.where(can_raise, raises.sum(axis=1), 1)[:, None]
    blind = raises @ deal.prior.astype(dtype)
    raises *= 1 - person.bluffs
    raises += person.bluffs * blind[..., None]

    is_same = (bids == bidding.standing[states, None] + game.faces) & (steps > 0) & (states[:, None] > 0)
    same = is_same.argmax(axis=1)
    stay = person.stays[..., 0] * logistic(20 * (chances[each, same] - 0.2)) * is_same.any(axis=1, keepdims=True)
    call = np.where(can_raise, _call_chances(turns, draws, chances.max(axis=1)), 1)
    raises *= ((1 - stay) * (1 - call))[:, None]
    raises[each, same] += stay * (1 - call)
    return np.concatenate([raises, call[:, None]], axis=1)


def _call_chances(turns: Turns, draws: Floats, best_raise: np.ndarray) -> np.ndarray:
    """`[turn, hand]`: it rises as the standing bid, and the hand's best raise, get less likely."""
    game, seat, states, heard = turns
    person, rows = Habits(*np.moveaxis(draws, -1, 0)[..., None]), bidding_of(game).count_row[states]
    each, held = np.arange(len(states)), deal_of(game, seat).matches[rows]
    standing = _chance_by_count(game, seat, states, person.believes[..., 0] * heard[each, rows])
    sharpness = 12 * _odds(person.steady)
    doubt = np.where((standing < 1) & (states[:, None] > 0), sharpness * (person.calls - standing), -np.inf)
    pressure = (sharpness * _odds(person.cornered) / 3).astype(best_raise.dtype) * (0.4 - best_raise)
    return logistic(doubt.astype(best_raise.dtype)[:, each[:, None], held] + pressure).mean(axis=0)


def own_chances(game: Game, seat: int, states: np.ndarray) -> Floats:
    """`[state, hand]`: the chance that each state's standing bid is true, from the seat's own dice alone."""
    held = deal_of(game, seat).matches[bidding_of(game).count_row[states]]
    return np.take_along_axis(_chance_by_count(game, seat, states, np.zeros(len(states))), held, axis=1)


def _chance_by_count(game: Game, seat: int, states: np.ndarray, trust: Floats) -> Floats:
    """`[..., own matching dice]`: the chance of each state's bid, to someone with so much `trust` in its face."""
    bidding = bidding_of(game)
    unseen = _unseen_counts(game, seat)[bidding.count_row[states]]
    unseen = unseen * np.exp(_FULL_TRUST * trust[..., None] * np.arange(unseen.shape[-1]))
    at_least = np.cumsum(unseen[..., ::-1], axis=-1)[..., ::-1]
    missing = bidding.quantity[bidding.standing[states]][..., None] - np.arange(game.dice[seat] + 1)
    missing = missing.clip(0, unseen.shape[-1] - 1).reshape((1,) * (unseen.ndim - missing.ndim) + missing.shape)
    return np.take_along_axis(at_least, missing, axis=-1) / at_least[..., :1]


@lru_cache(maxsize=256)
def _unseen_counts(game: Game, seat: int) -> Floats:
    """`[count row, k]`: the chance that k of the other seats' dice count, up to one more than they hold."""
    rows = range(len(deal_of(game, seat).matches))
    return np.pad([count_distribution(game, row=row, without_seat=seat) for row in rows], ((0, 0), (0, 1)))


@lru_cache(maxsize=256)
def _overlap(game: Game) -> Floats:
    """`[count row, count row]`: how much a hint of one face also hints at another, through the wild dice."""
    deal = deal_of(game, 0)
    covariance = np.cov(deal.matches, aweights=deal.prior, ddof=0)
    return (covariance / (np.diag(covariance) + 1e-9)).clip(0)


def _odds(habit: Any) -> Any:
    return habit / (1 - habit)


def logistic(x: Any) -> Any:
    """The chance whose log-odds are `x`."""
    return 1 / (1 + np.exp(np.minimum(-x, 80))) * (x > -np.inf)
