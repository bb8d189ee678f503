"""A strategy for every seat, defined at every legal history."""

# The functions at the end are how the rest of the package reads a strategy's private fields.
# ruff: noqa: SLF001

import heapq
import math
import random
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, deal_of, hand_index, trace
from dudo._game.moves import CALL, Move
from dudo._game.notation import quote
from dudo._policy.table import Mix, Table, hand_text
from dudo._policy.tree import NONE, PolicyTree

History = tuple[Move, ...]

# Averages keep a trace of their first, uniform iterations for ever. A history this rare counts as never reached.
NEVER = 1e-12
_MOST_RECORDS = 2_000_000  # from `rows`, so that a large strategy cannot fill the memory


class _Fork(NamedTuple):
    """The history that `Strategy.table` last went on from."""

    history: list[Move]
    places: list[tuple[int, float]]  # each seat's node and mass
    unknown: frozenset[Move]  # the legal bids that are in no seat's tree


class Strategy:
    """What every seat does with every hand. Get one from a `Solution`, a `Solver` or a `Match`."""

    def __init__(self, game: Game, policies: Sequence[PolicyTree]) -> None:
        self.game = game
        self._policies = tuple(policies)
        self._main_lines: Sequence[PolicyTree] = self._policies
        self._hands = [deal_of(game, seat).hands for seat in range(game.seats)]
        self._call_columns = [np.ones((len(hands), 1)) for hands in self._hands]
        self._recent = _Fork([], [], frozenset())

    def __repr__(self) -> str:
        return f"<Strategy for {self.game!r}>"

    def table(self, history: Iterable[Move | str] | str = ()) -> Table:
        """Hands against moves for the seat to move after `history`, which may be any legal list of bids."""
        # A best response asks about every bid after one history, and most of them leave the trees.
        fork, seats = self._recent, len(self._policies)
        last = history[-1] if type(history) is list and history and history[:-1] == fork.history else None
        if isinstance(last, str) and last in fork.unknown:
            return self._table_at((len(fork.history) + 1) % seats, NONE, 0.0)
        bids, _ = trace(self.game, history)
        if not bids:
            return self._table_at(0, 0, 1.0)
        if last is None or not fork.places:
            fork = self._recent = self._fork(bids[:-1])
        places = self._after(fork.places, len(bids) - 1, bids[-1])
        return self._table_at(len(bids) % seats, places[len(bids) % seats][0], _chance(places))

    def probabilities(self, hand: Sequence[int] | str, history: Iterable[Move | str] | str = ()) -> Mix:
        """The chance of each move for one hand. Moves that no hand plays here may be left out."""
        bids, _ = trace(self.game, history)
        seat = len(bids) % len(self._policies)
        index = hand_index(self.game, seat, hand)
        policy, names = self._policies[seat], bidding_of(self.game).moves
        node = policy.locate(bids)
        if node == NONE:
            return {names[bidding_of(self.game).bids]: 1.0}
        moves = policy.moves_at(node)
        weights = policy.weights[policy.row[node] : policy.row[node] + len(moves), index].tolist()
        total = sum(weights)
        return {names[move]: weight / total for move, weight in zip(moves, weights, strict=True)}

    def sample(self, hand: Sequence[int] | str, history: Iterable[Move | str] | str = (), rng: Any = None) -> Move:
        """Draw one move. `rng` is a NumPy generator, a `random.Random` or a seed."""
        if not hasattr(rng, "random"):
            rng = random if rng is None else np.random.default_rng(rng)
        played = [(move, chance) for move, chance in self.probabilities(hand, history).items() if chance > 0]
        left = rng.random()
        for move, chance in played:
            left -= chance
            if left < 0:
                return move
        return played[-1][0]

    def ranges(self, history: Iterable[Move | str] | str = ()) -> tuple[np.ndarray, ...]:
        """For each seat `[hand]`: the chance of each hand, given the bids. Zeros if the seat never makes its bids."""
        return tuple(reach / (reach.sum() or 1.0) for reach in self._reach(history))

    def decisions(self, least: float = NEVER) -> Iterator[tuple[tuple[Move, ...], Table, float]]:
        """Each history that play reaches with a chance over `least`, its table, and that chance. Likeliest first."""
        if isinstance(least, bool) or not isinstance(least, Real) or not 0 <= least < 1:
            raise DudoError(f"least must be a chance from 0 to under 1, such as 1e-6, not {quote(least)}")
        return self._likeliest_first(least)

    def rows(self, least: float = 1e-6) -> list[dict[str, Any]]:
        """Records for `pandas.DataFrame`: the moves of each history and hand that has a `reach` over `least`.

        The keys are `seat`, `history`, `hand`, `move`, `probability` and `reach`: the chance that the history is
        bid and that the seat holds the hand.
        """
        records: list[dict[str, Any]] = []
        for history, table, chance in self.decisions(least):
            seat, bids = len(history) % self.game.seats, " ".join(history)
            reach, moves = chance * self.ranges(history)[seat], [str(move) for move in table.moves]
            for row in np.flatnonzero(reach > least).tolist():
                start = {"seat": seat, "history": bids, "hand": hand_text(table.hands[row])}
                for move, probability in zip(moves, table.probabilities[row].tolist(), strict=True):
                    if probability > 0:
                        records.append(start | {"move": move, "probability": probability, "reach": reach.item(row)})
            if len(records) > _MOST_RECORDS:
                raise DudoError(f"there are over {_MOST_RECORDS:,} rows: ask for likelier ones with a larger least=")
        return records

    def _fork(self, bids: list[int]) -> _Fork:
        bidding, seats = bidding_of(self.game), len(self._policies)
        state = reduce(bidding.next_state.item, bids, 0)
        places = [policy.follow(bids, seat, seats) for seat, policy in enumerate(self._policies)]
        unknown = set(np.flatnonzero(bidding.next_state[state] >= 0).tolist())
        for policy, (node, _) in zip(self._policies, places, strict=True):
            unknown.difference_update(policy.moves_at(node) if node != NONE else ())
        return _Fork([bidding.moves[bid] for bid in bids], places, frozenset([bidding.moves[bid] for bid in unknown]))

    def _table_at(self, seat: int, node: int, chance: float) -> Table:
        hands = self._hands[seat]
        if node == NONE:
            return Table(hands, (CALL,), self._call_columns[seat].copy(), chance > NEVER)
        bidding, policy = bidding_of(self.game), self._policies[seat]
        moves = tuple([bidding.moves[move] for move in policy.moves_at(node)])
        return Table(hands, moves, policy.shares(node, len(hands)).T, chance > NEVER)

    def _prior(self, seat: int) -> np.ndarray:
        return deal_of(self.game, seat).prior

    def _reach(self, history: Iterable[Move | str] | str) -> list[np.ndarray]:
        """For each seat and hand, the chance of being dealt it and making the seat's part of `history`."""
        bids, _ = trace(self.game, history)
        priors = [self._prior(seat) for seat in range(len(self._policies))]
        return [
            prior * policy.own_reach(bids, seat, len(priors), len(prior))
            for seat, (policy, prior) in enumerate(zip(self._policies, priors, strict=True))
        ]

    def _after(self, places: Sequence[tuple[int, float]], turn: int, bid: int) -> list[tuple[int, float]]:
        mover = turn % len(places)
        return [
            policy.step(*place, bid, seat == mover)
            for seat, (policy, place) in enumerate(zip(self._policies, places, strict=True))
        ]

    def _likeliest_first(self, least: float) -> Iterator[tuple[History, Table, float]]:
        names, seats = bidding_of(self.game).moves, len(self._policies)
        queue: list[tuple[float, tuple[int, ...], list[tuple[int, float]]]] = [(-1.0, (), [(0, 1.0)] * seats)]
        while queue:
            priority, bids, places = heapq.heappop(queue)
            seat = len(bids) % seats
            node = places[seat][0]
            yield tuple(names[bid] for bid in bids), self._table_at(seat, node, -priority), -priority
            for move in self._policies[seat].moves_at(node) if node != NONE else ():
                if names[move].is_bid:
                    onward = self._after(places, len(bids), move)
                    if _chance(onward) > least:
                        heapq.heappush(queue, (-_chance(onward), (*bids, move), onward))


def trees_of(strategy: Strategy) -> tuple[PolicyTree, ...]:
    """Each seat's policy tree."""
    return strategy._policies


def main_lines_of(strategy: Strategy) -> Sequence[PolicyTree]:
    """`trees_of`, but perhaps with weights only where move values are stored. A compact file unpacks those sooner."""
    return strategy._main_lines


def reach_of(strategy: Strategy, history: Iterable[Move | str] | str = ()) -> list[np.ndarray]:
    """For each seat `[hand]`: the chance of holding the hand and making the seat's part of `history`."""
    return strategy._reach(history)


def row_count(strategy: Strategy) -> int:
    """At most this many (decision, hand, move) triples have a positive probability."""
    count = 0
    for policy in trees_of(strategy):
        before = np.concatenate([[0], np.cumsum(np.count_nonzero(policy.weights, axis=1))])
        for nodes in policy.levels():
            own = nodes[policy.row[nodes] != NONE]
            rows = policy.row[own]
            count += int((before[rows + policy.first[own + 1] - policy.first[own]] - before[rows]).sum())
    return count


def _chance(places: Sequence[tuple[int, float]]) -> float:
    return math.prod([mass for _, mass in places])
