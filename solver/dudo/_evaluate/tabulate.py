"""Turning any policy into policy trees, which the engine can measure."""

import heapq
import random
from collections import deque
from collections.abc import Sequence

import numpy as np

from dudo._evaluate.queries import Queries, TooLargeError, read_policies
from dudo._game.game import Game, bidding_of
from dudo._opponents.checked import Bids, Play
from dudo._opponents.kinds import Policy
from dudo._policy.builder import TreeBuilder
from dudo._policy.strategy import Strategy, trees_of
from dudo._policy.subgame_strategy import strategy_of
from dudo._policy.tree import PolicyTree

# Decisions and probabilities are counted only where the policy does more than call, since only those are stored.
_LIMITS = {"queries": 10_000_000, "decisions": 1_000_000, "probabilities": 100_000_000}
_SURELY_SMALL = 20_000  # histories; a game with no more is walked with no estimate of its size
# A policy is refused early if this many estimates are all this many times a limit. More refuses fewer by mistake.
_ESTIMATES, _MARGIN = 3, 2

# For each seat, its reach by hand and in all; or None for a seat that has left its policy.
_Reaches = tuple[tuple[np.ndarray, float] | None, ...]
_Turn = tuple[Bids, int, _Reaches, Play | None]  # with its bidding state, and the mover's play if it has not left it


def tabulate(game: Game, policy: Policy, alone: bool = False) -> Strategy:
    """A strategy that agrees with a policy wherever at most one seat has left it, which is all that a proof visits.

    With `alone`, each seat's tree agrees with it whatever the other seats do.
    """
    queries = Queries(read_policies(game, policy))
    strategy = policy_trees(queries, range(game.seats), alone)
    queries.recheck.run()
    return strategy


def policy_trees(queries: Queries, responders: Sequence[int], alone: bool = False) -> Strategy:
    """`tabulate`, where only one of the seats `responders` may leave its policy."""
    game = queries.game
    if not queries.needs_none:
        return strategy_of(game, _Walk(queries, responders, game.seats - 1 if alone else 1).trees(), queries.givens)
    trees = [trees_of(policy.source)[seat] for seat, policy in enumerate(queries.policies)]
    dtype = np.result_type(*(tree.weights for tree in trees))
    return Strategy(game, [tree._replace(weights=tree.weights.astype(dtype, copy=False)) for tree in trees])


class _Walk:
    """Asks for the table at each history that the policies' play and the responders' free bids can lead to."""

    def __init__(self, queries: Queries, responders: Sequence[int], at_once: int) -> None:
        """Up to `at_once` of the seats `responders` may have left their policies."""
        self._queries, self._responders, self._at_once = queries, responders, at_once
        self._bidding, self._seats = bidding_of(queries.game), queries.game.seats
        self._builders = [TreeBuilder(len(row)) for row in queries.ranges]
        self._start: _Reaches = tuple((row, 1.0) for row in queries.ranges)
        self._call = (self._bidding.bids,)
        self._decisions = self._probabilities = 0

    def trees(self) -> list[PolicyTree]:
        self._refuse_early()
        first = self._queries.ask((), 0, self._queries.ranges[0])
        queue: deque[_Turn] = deque([((), 0, self._start, first)])
        while queue:
            queue.extend(self._visit(*queue.popleft()))
            size = self._queries.count, self._decisions, self._probabilities
            for (name, limit), count in zip(_LIMITS.items(), size, strict=True):
                if count > limit:
                    raise TooLargeError(f"over {limit:,} {name}")
        return [builder.finish() for builder in self._builders]

    def _visit(self, history: Bids, state: int, reaches: _Reaches, play: Play | None) -> list[_Turn]:
        """Write this history's node in each tree, and return the histories after it that need nodes."""
        mover, follower, names = len(history) % self._seats, (len(history) + 1) % self._seats, self._bidding.moves
        states, ask = self._bidding.next_state[state].tolist(), self._queries.ask
        children = {}
        for bid, onward in self._bids(history, state, reaches, play).items():
            after, own = (*history, names[bid]), onward[follower]
            answer = own and ask(after, states[bid], own[0])
            if self._needs_node(follower, onward, answer):
                children[bid] = after, states[bid], onward, answer
                self._decisions += answer is not None
                self._probabilities += 0 if answer is None else answer.shares.size

        for seat, (builder, reach) in enumerate(zip(self._builders, reaches, strict=True)):
            if reach is not None and seat != mover:
                builder.add_node([(bid, reach[1], True) for bid in children])
            elif reach is not None and play is not None:
                masses = play.shares @ reach[0]
                # Hands that are not here may have moves of their own, which are left out. Such hands still need one.
                shares = play.shares[masses > 0]
                shares[:, reach[0] == 0] = 1.0
                edges = zip(play.moves, masses.tolist(), strict=True)
                builder.add_node([(move, mass, move in children) for move, mass in edges if mass > 0], shares)
        return list(children.values())

    def _may_leave(self, seat: int, reaches: _Reaches) -> bool:
        return reaches[seat] is None or (seat in self._responders and reaches.count(None) < self._at_once)

    def _needs_node(self, seat: int, reaches: _Reaches, play: Play | None) -> bool:
        """A tree calls wherever it has no node."""
        return play is None or play.moves != self._call or self._may_leave(seat, reaches)

    def _bids(self, history: Bids, state: int, reaches: _Reaches, play: Play | None) -> dict[int, _Reaches]:
        """The bids that lead on from a history, in order, with the reaches after each."""
        mover = len(history) % self._seats
        before, own, after = reaches[:mover], reaches[mover], reaches[mover + 1 :]
        onward = {}
        if self._may_leave(mover, reaches):
            onward = dict.fromkeys(self._queries.open_bids(history, state), (*before, None, *after))
        if own is not None and play is not None:
            for move, shares, mass in zip(play.moves, play.shares, (play.shares @ own[0]).tolist(), strict=True):
                if move < self._bidding.bids and mass > 0:
                    onward[move] = (*before, (shares * own[0], mass), *after)
        return onward

    def _refuse_early(self) -> None:
        """Refuse a policy if several independent estimates of its size are all well past a limit."""
        if self._bidding.count_histories() <= _SURELY_SMALL:
            return
        estimates = (self._estimate(random.Random(seed)) for seed in range(_ESTIMATES))
        if (excess := next(estimates)) and all(estimates):
            raise TooLargeError(f"by a sample, over {_LIMITS[excess]:,} {excess}")

    def _estimate(self, rng: random.Random) -> str | None:
        """The limit that the walk looks set to pass, by stratified sampling.

        Histories with the same bidding state, mover and responders form a stratum. One of each is asked, and counts
        for them all. The estimate is unbiased, and takes a few queries for each bidding state.
        """
        size = dict.fromkeys(_LIMITS, 0.0)
        waiting = [(0, 0, 0)]
        strata: dict[tuple[int, int, int], tuple[float, Bids, _Reaches]] = {waiting[0]: (1.0, (), self._start)}
        while waiting:
            state, mover, _ = stratum = heapq.heappop(waiting)  # A bid always leads to a later state.
            weight, history, reaches = strata.pop(stratum)
            own = reaches[mover]
            play = None if own is None else self._queries.ask_and_keep(history, state, own[0])
            if play is not None:
                size["queries"] += weight
                if self._needs_node(mover, reaches, play):
                    size["decisions"] += weight
                    size["probabilities"] += weight * play.shares.size
            for name, limit in _LIMITS.items():
                if size[name] > _MARGIN * limit:
                    return name
            for bid, onward in self._bids(history, state, reaches, play).items():
                left = sum(reach is None and 1 << seat for seat, reach in enumerate(onward))
                key = self._bidding.next_state.item(state, bid), (mover + 1) % self._seats, left
                if key not in strata:
                    heapq.heappush(waiting, key)
                total = weight + (strata[key][0] if key in strata else 0.0)
                if rng.random() * total < weight:
                    strata[key] = total, (*history, self._bidding.moves[bid]), onward
                else:
                    strata[key] = total, *strata[key][1:]
        return None
