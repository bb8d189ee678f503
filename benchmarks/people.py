"""Test opponents who bid as people do, and a low-noise measure of what a policy wins from them.

They share no code or constant with the advisor's own model of a person.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

import dudo

_REPEATS = 4


class Habits(NamedTuple):
    calls: float  # a standing bid less likely than this
    bids: float  # with no raise as likely as this, it calls if that is likelier to be right
    under: int  # an opening is at least a third of the dice, less this, plus one
    bluffs: float  # the chance of making the bid that a fresh roll would make
    stays: float  # the chance of raising on the same face, where that has a chance over a quarter


HABITS = {
    "timid": Habits(0.5, 0.5, 2, 0.0, 0.0),
    "counter": Habits(0.4, 0.4, 1, 0.1, 0.0),
    "bold": Habits(0.3, 0.3, 0, 0.35, 0.0),
    "creeper": Habits(0.35, 0.35, 3, 0.05, 0.8),
}


class Listening(NamedTuple):
    new: float  # each of a bidder's matching dice, up to three, makes their hand so many times likelier
    same: float  # the same, if the bid before theirs was on that face
    calls: float
    bluffs: float
    under: int  # an opening is at least a third of the dice, less this
    soft: float  # the gap between two chances that makes one move e times likelier


LISTENERS = {
    "regular": Listening(1.8, 1.25, 0.42, 0.15, 1, 0.06),
    "trusting": Listening(2.6, 1.6, 0.35, 0.05, 1, 0.05),
}


class Opponent:
    """One of `HABITS` as a policy, for rules under which ones are wild."""

    markov = True

    def __init__(self, game: dudo.Game, name: str) -> None:
        self.game, self._habits = game, HABITS[name]
        self._tables: dict[Any, dudo.Table] = {}

    def table(self, history: Sequence[Any] = ()) -> dudo.Table:
        legal, seat = self.game.legal_moves(history), self.game.to_move(history)
        standing = dudo.Move(*map(int, str(history[-1]).split("x"))) if history else None
        least = 1 if standing else sum(self.game.dice) // 3 - self._habits.under + 1
        lowest = {move.face: move for move in reversed(legal) if move.is_bid and move.quantity >= least}
        key = seat, standing, tuple(sorted(lowest.values()))
        if key not in self._tables:
            self._tables[key] = self._decide(*key)
        return self._tables[key]

    def _decide(self, seat: int, standing: dudo.Move | None, bids: tuple[dudo.Move, ...]) -> dudo.Table:
        game, habits, hands = self.game, self._habits, self.game.hands(seat)
        if not bids:
            return dudo.Table(hands, ("call",), np.ones((len(hands), 1)))
        chances = np.column_stack([_chance(game, seat, bid) for bid in bids])
        best = chances.max(axis=1, keepdims=True)
        likeliest = (chances >= best - 1e-12) / (chances >= best - 1e-12).sum(axis=1, keepdims=True)
        raises = (1 - habits.bluffs) * likeliest + habits.bluffs * (_prior(game, seat) @ likeliest)
        if standing is None:
            return dudo.Table(hands, bids, raises)
        for column in (column for column, bid in enumerate(bids) if bid.face == standing.face):
            stay = habits.stays * (chances[:, column] > 0.25)
            raises *= (1 - stay)[:, None]
            raises[:, column] += stay
        true = _chance(game, seat, standing)[:, None]
        calls = (true < habits.calls) | ((best < habits.bids) & (1 - true > best))
        return dudo.Table(hands, (*bids, "call"), np.hstack([raises * ~calls, calls]))


class Listener:
    """One of `LISTENERS` as a policy, for rules under which ones are wild. It reads hands from the bids."""

    def __init__(self, game: dudo.Game, name: str) -> None:
        self.game, self._habits = game, LISTENERS[name]

    def table(self, history: Sequence[Any] = ()) -> dudo.Table:
        game, habits, bids = self.game, self._habits, [dudo.Move(str(bid)) for bid in history]
        seat, least = len(bids) % game.seats, 1 if bids else sum(game.dice) // 3 - habits.under
        lowest = {move.face: move for move in reversed(game.legal_moves(bids)) if move.quantity >= max(least, 1)}
        raises, hands = sorted(lowest.values()), game.hands(seat)
        if not raises:
            return dudo.Table(hands, ("call",), np.ones((len(hands), 1)))
        ranges = [_prior(game, each) for each in range(game.seats)]
        for turn, bid in enumerate(bids):
            trust = habits.same if turn and bids[turn - 1].face == bid.face else habits.new
            maker = turn % game.seats
            ranges[maker] = ranges[maker] * trust ** np.minimum(_matches(game, maker, bid.face), 3)

        chances = np.column_stack([_chance(game, seat, bid, ranges) for bid in raises])
        appeal = np.exp(chances / habits.soft)
        appeal /= appeal.sum(axis=1, keepdims=True)
        picks = (1 - habits.bluffs) * appeal + habits.bluffs * (_prior(game, seat) @ appeal)
        if not bids:
            return dudo.Table(hands, tuple(raises), picks)
        doubt = habits.calls - _chance(game, seat, bids[-1], ranges) + 0.5 * (0.4 - chances.max(axis=1))
        calls = (_matches(game, seat, bids[-1].face) < bids[-1].quantity) / (1 + np.exp(-doubt / habits.soft))
        return dudo.Table(hands, (*raises, "call"), np.column_stack([picks * (1 - calls[:, None]), calls]))


def opponent(game: dudo.Game, name: str) -> Opponent | Listener:
    return Listener(game, name) if name in LISTENERS else Opponent(game, name)


def names_around(seats: int, me: int) -> list[str]:
    """By seat, for a table whose players keep their places while the opener changes. The one measured is "0"."""
    return [str((seat - me) % seats) for seat in range(seats)]


def meet(agent: Any, game: dudo.Game, others: Any, rounds: int, seed: int = 0) -> None:
    """Let an agent play some rounds among `others`, in each seat in turn, and see the dice after each."""
    rng = np.random.default_rng(seed)
    for number in range(rounds):
        me, history = number % game.seats, []
        rows = [rng.choice(len(game.hands(seat)), p=_prior(game, seat)) for seat in range(game.seats)]
        hands, names = [game.hands(seat)[row] for seat, row in enumerate(rows)], names_around(game.seats, me)
        while "call" not in history:
            if (seat := len(history) % game.seats) == me:
                history.append(agent.move(game, hands[me], history, names))
            else:
                table = others.table(history)
                history.append(table.moves[rng.choice(len(table.moves), p=table.probabilities[rows[seat]])])
        agent.observe(game, history, hands, names)


def round_payoff(game: dudo.Game, policy: Any, others: Any, rounds: int, seed: int = 0) -> tuple[float, float]:
    """`payoff_sample`, repeated for about the cost of so many rounds: the mean, and its standard error."""
    lines = max(rounds // (_REPEATS * game.seats), 1)
    payoffs = [payoff_sample(game, policy, others, lines, _REPEATS * seed + repeat) for repeat in range(_REPEATS)]
    return float(np.mean(payoffs)), float(np.std(payoffs, ddof=1) / math.sqrt(_REPEATS))


def payoff_sample(game: dudo.Game, policy: Any, others: Any, lines: int, seed: int) -> float:
    """A round's mean payoff to a policy or an agent, in each seat in turn, among `others`."""
    lost = []
    for me in range(game.seats):
        own = policy.advisor(game, names_around(game.seats, me)) if hasattr(policy, "observe") else policy
        lost.append(losing_chances(game, me, own, others, lines, np.random.default_rng([seed, me]))[me])
    return float((1 - game.seats * np.mean(lost)) / (game.seats - 1))


class Line(NamedTuple):
    """Some bids, with their chance and what they say of each hand."""

    chance: float
    bids: tuple[dudo.Move, ...]
    ranges: list[np.ndarray]  # by seat, each summing to 1


def losing_chances(game: dudo.Game, me: int, policy: Any, others: Any, lines: int, rng: Any) -> np.ndarray:
    """`[seat]`: the chance of losing the round, with `policy` in the seat `me`.

    No dice are rolled: each line of bids carries every seat's chances of each hand. A line is followed for sure if its
    chance is over 1 / `lines`, and is sampled otherwise. The others' turns cost less, so more of those are followed.
    """

    def truth(line: Line) -> float:
        return line.ranges[0] @ _chance(game, 0, line.bids[-1], line.ranges)

    lost, going = np.zeros(game.seats), [Line(1.0, (), [_prior(game, seat) for seat in range(game.seats)])]
    while going:
        mover, longer = len(going[0].bids) % game.seats, []
        going = sampled(going, 1 / (10 * lines), rng, lambda line: line.bids[::-1])
        for chance, bids, ranges in sampled(going, 1 / (lines if mover == me else 4 * lines), rng, truth):
            table = (policy if mover == me else others).table(bids)
            parts = ranges[mover] * table.probabilities.T
            for move, part, share in zip(table.moves, parts, parts.sum(axis=1), strict=True):
                after = [*ranges[:mover], part / (share or 1), *ranges[mover + 1 :]]
                if move == "call" and share:
                    true = truth(Line(share, bids, after))
                    lost[[mover, mover - 1]] += chance * share * np.array([true, 1 - true])
                elif share:
                    longer.append(Line(chance * share, (*bids, dudo.Move(str(move))), after))
        going = longer
    return lost / lost.sum()


def sampled(lines: list[Line], least: float, rng: Any, order: Callable[[Line], Any]) -> list[Line]:
    """Systematic resampling of the lines whose chance is under `least`. Neighbours in `order` stand for each other."""
    rare = sorted((line for line in lines if line.chance < least), key=order)
    kept = np.diff(np.floor(np.cumsum([rng.random(), *(line.chance / least for line in rare)])))
    return [line for line in lines if line.chance >= least] + [
        rare[at]._replace(chance=least) for at in kept.nonzero()[0]
    ]


@cache
def _prior(game: dudo.Game, seat: int) -> np.ndarray:
    ways = [1 / math.prod(math.factorial(hand.count(face)) for face in set(hand)) for hand in game.hands(seat)]
    return np.array(ways) / sum(ways)


@cache
def _matches(game: dudo.Game, seat: int, face: int) -> np.ndarray:
    return np.isin(game.hands(seat), (1, face)).sum(axis=1)


def _chance(game: dudo.Game, seat: int, bid: dudo.Move, ranges: list[np.ndarray] | None = None) -> np.ndarray:
    """`[hand]`: that a bid is true, if the other seats' hands have these weights, or else are a fair roll."""
    exactly = np.ones(1)
    for other in set(range(game.seats)) - {seat}:
        weights = _prior(game, other) if ranges is None else ranges[other]
        exactly = np.convolve(exactly, np.bincount(_matches(game, other, bid.face), weights))
    at_least = np.append(np.cumsum(exactly[::-1])[::-1], 0) / exactly.sum()
    return at_least[np.clip(bid.quantity - _matches(game, seat, bid.face), 0, len(exactly))]
