"""Proved bounds on values and best responses, from a policy's answers at only some histories.

Whatever has not been asked counts as the worst payoff in a low bound and as the best in a high one, except that a
responder may always call. So the bounds hold whichever histories are chosen. The choice never depends on the
budget, so a larger budget only adds to it, and the bounds only tighten.
"""

from __future__ import annotations

import functools
import heapq
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from dudo._evaluate.queries import Queries, Visit
from dudo._game.game import Game, bidding_of, deal_of, payoffs_of
from dudo._game.notation import History
from dudo._game.odds import count_distribution, ending_values
from dudo._opponents.checked import Bids, Play
from dudo._policy.subgame_strategy import free_hands
from dudo._policy.table import Table

_ROUNDING = 1e-12  # added to each bound, for the rounding of float64 sums
_SOFTNESS = 0.08  # of the range of payoffs: a line that looks worse by this much gets 1/e of the attention
_HOPELESS = 0.02  # the attention that a bid gets, however surely it is false
# The search ranks its lines afresh after this many queries, and after each such multiple: oftener is wiser but slower.
_FIRST_REPLAN, _REPLAN_GROWTH = 16, 2
_RESPONSE_TURNS = 3  # queries for each best response, for one that goes to the policies' own play
_MOST_NUMBERS = 100_000_000  # in memory, where the search stops whatever its budget
_NUMBERS_A_NODE = 150  # the size of its Python objects

Reach = tuple[np.ndarray, ...]  # for each seat `[hand]`: the chance of the deal and of the seat's bids so far


def payoff_range(game: Game, seat: int) -> tuple[float, float]:
    """The least and the most that a round can pay a seat."""
    payoffs = payoffs_of(game)[:, : 1 + bidding_of(game).allows_exact, :, seat]
    return float(payoffs.min()), float(payoffs.max())


def _with(reach: Reach, seat: int, row: np.ndarray) -> Reach:
    return (*reach[:seat], row, *reach[seat + 1 :])


class _SelfPlay:
    """Follows the policies' own play, likeliest history first."""

    def __init__(self, queries: Queries) -> None:
        self._queries, self._game = queries, queries.game
        self._payoffs = np.zeros(self._game.seats)  # from the endings found so far
        self._frontier: list[tuple[float, Bids, int, Reach, np.ndarray | float]] = [(-1.0, (), 0, queries.ranges, 1.0)]
        self.visits: list[Visit] = []

    @property
    def finished(self) -> bool:
        return not self._frontier

    def step(self) -> None:
        game, bidding = self._game, bidding_of(self._game)
        priority, history, state, reach, share = heapq.heappop(self._frontier)
        mover, bidder = len(history) % game.seats, (len(history) - 1) % game.seats
        reach = _with(reach, bidder, reach[bidder] * share)  # only now, so that the frontier holds no arrays of its own
        play = self._queries.ask_and_keep(history, state, reach[mover])
        self.visits.append((history, -priority, play, reach[mover]))
        others = math.prod(float(row.sum()) for seat, row in enumerate(reach) if seat != mover)
        for move, shares, mass in zip(play.moves, play.shares, (play.shares @ reach[mover]).tolist(), strict=True):
            if mass > 0 and move < bidding.bids:
                after = (*history, bidding.moves[move]), bidding.next_state.item(state, move)
                heapq.heappush(self._frontier, (-others * mass, *after, reach, shares))
            elif mass > 0:
                ended = _with(reach, mover, reach[mover] * shares)
                for seat, row in enumerate(ended):
                    values = ending_values(game, bidder, state, move - bidding.bids, seat, ended)
                    self._payoffs[seat] += others * mass * (row @ values) / row.sum()

    def bounds(self, seat: int) -> tuple[float, float]:
        known, unknown = float(self._payoffs[seat]), -math.fsum(entry[0] for entry in self._frontier)
        least, most = payoff_range(self._game, seat)
        slack = _ROUNDING * (not self.finished)
        return known + unknown * least - slack, known + unknown * most + slack


@dataclass(eq=False, slots=True)
class _Node:
    """A history in one responder's search. Values are the responder's counterfactual values `[hand]`."""

    history: Bids
    state: int
    reach: Reach
    mass: float  # the chance that the other seats' play comes here
    play: Play | None  # None at the responder's own turn
    rest: np.ndarray  # the low bound from the moves that have no child: their best, or at another's turn their sum
    low: np.ndarray
    unopened: np.ndarray  # the bids that have no child, most promising last
    promise: np.ndarray  # [unopened]
    attention: np.ndarray  # [hand]: the chance of the deal, less wherever the way here looks like a poor line
    # At another seat's turn: the values from its call and exact, and the mass after each unopened bid.
    ended: np.ndarray | float = 0.0
    masses: dict[int, float] = field(default_factory=dict)
    children: dict[int, _Node] = field(default_factory=dict)


class _Response:
    """One seat's best response, on a tree that grows along its most promising lines."""

    def __init__(self, queries: Queries, seat: int) -> None:
        self._queries, self._game, self._seat = queries, queries.game, seat
        self._bidding, self._prior = bidding_of(self._game), queries.ranges[seat]
        self._least, self._most = payoff_range(self._game, seat)
        self._frontier: list[tuple[float, int, _Node]] = []
        self._order = itertools.count()
        self.nodes: list[_Node] = []  # each after its parent

    @property
    def finished(self) -> bool:
        return bool(self.nodes) and not self._frontier

    def step(self) -> None:
        """Add one history, which takes one query at most."""
        if not self.nodes:
            self._plan(self._add((), 0, self._queries.ranges, 1.0), None)
            return
        *_, node = heapq.heappop(self._frontier)
        bid, node.unopened, node.promise = int(node.unopened[-1]), node.unopened[:-1], node.promise[:-1]
        self._offer(node)
        reach, mass = (node.reach, node.mass) if node.play is None else self._after(node, bid)
        state = self._bidding.next_state.item(node.state, bid)
        child = node.children[bid] = self._add((*node.history, self._bidding.moves[bid]), state, reach, mass)
        if node.play is not None:
            node.rest = node.rest - (child.rest if child.play is None else self._least * mass)
            del node.masses[bid]
        self._plan(child, node)

    def replan(self) -> None:
        """Rank the frontier again by the low bounds, which `bounds` must have brought up to date."""
        self._frontier = []
        for node in self.nodes[:1]:
            self._plan(node, None)
        for node in self.nodes:
            for child in node.children.values():
                self._plan(child, node)

    def bounds(self) -> tuple[float, float]:
        if not self.nodes:
            return self._least, self._most
        highs: dict[_Node, np.ndarray] = {}
        for node in reversed(self.nodes):
            lows = {bid: child.low for bid, child in node.children.items()}
            above = {bid: highs.pop(child) for bid, child in node.children.items()}
            if node.play is None:
                best = np.full_like(node.rest, node.mass * self._most) if len(node.unopened) else node.rest
                node.low = self._choice(node, lows, node.rest, self._least)
                highs[node] = self._choice(node, above, best, self._most)
            else:
                node.low = sum(lows.values(), node.rest)
                unopened = np.full_like(node.rest, self._most * sum(node.masses.values()))
                highs[node] = sum(above.values(), node.ended + unopened)
        root = self.nodes[0]
        return float(self._prior @ root.low) - _ROUNDING, float(self._prior @ highs[root]) + _ROUNDING

    def _choice(self, node: _Node, tried: dict[int, np.ndarray], rest: np.ndarray, unknown: float) -> np.ndarray:
        """A bound at the responder's turn: the best of the bids `tried` and the `rest`, or else the hand's locked mix.

        A locked bid that has not been tried counts as the payoff `unknown`.
        """
        best = functools.reduce(np.maximum, tried.values(), rest)
        if (lock := self._queries.locks.get(node.history)) is None:
            return best
        known = tried | self._endings(node.state, node.reach, node.mass)
        mix = sum(shares * known.get(move, node.mass * unknown) for move, shares in zip(*lock, strict=True))
        return np.where(free_hands(lock), best, mix)

    def move_values(self, history: Bids) -> dict[int, np.ndarray]:
        """Low bounds for the endings and the bids that were tried, at one of the responder's turns in the tree."""
        node = self.nodes[0] if self.nodes else None
        for bid in history:
            node = node and node.children.get(self._bidding.ids[bid])
        if node is None:
            return {}
        tried = {bid: child.low for bid, child in node.children.items()}
        return tried | self._endings(node.state, node.reach, node.mass)

    def _add(self, history: Bids, state: int, reach: Reach, mass: float) -> _Node:
        mover, bidding = len(history) % self._game.seats, self._bidding
        rest = self._unasked(history, state, reach, mass)
        bids = np.array(self._queries.open_bids(history, state), np.int64)
        node = _Node(history, state, reach, mass, None, rest, rest, bids, np.empty(0), self._prior)
        if mover != self._seat:
            node.play = self._queries.ask_and_keep(history, state, reach[mover])
            node.rest = np.zeros_like(rest)
            for move in node.play.moves:
                onward, weight = self._after(node, move)
                if weight > 0 and move < bidding.bids:
                    node.masses[move] = weight
                    after = (*history, bidding.moves[move]), bidding.next_state.item(state, move)
                    node.rest += self._unasked(*after, onward, weight)
                elif weight > 0:
                    ending = (mover - 1) % self._game.seats, state, move - bidding.bids, self._seat, onward
                    node.ended += weight * ending_values(self._game, *ending)
            node.low = node.rest = node.rest + node.ended
            node.unopened = np.array(list(node.masses), np.int64)
        self.nodes.append(node)
        return node

    def _after(self, node: _Node, move: int) -> tuple[Reach, float]:
        """The reach and the mass after another seat's move."""
        assert node.play is not None
        mover = len(node.history) % self._game.seats
        row = node.reach[mover] * node.play.shares[node.play.moves.index(move)]
        return _with(node.reach, mover, row), node.mass * float(row.sum() / node.reach[mover].sum())

    def _endings(self, state: int, reach: Reach, mass: float) -> dict[int, np.ndarray]:
        """The values of the responder's own call and exact."""
        game, seat, call = self._game, self._seat, self._bidding.bids
        return {
            call + ending: mass * ending_values(game, (seat - 1) % game.seats, state, ending, seat, reach)
            for ending in range(1 + self._bidding.may_exact.item(state) if state else 0)
        }

    def _unasked(self, history: Bids, state: int, reach: Reach, mass: float) -> np.ndarray:
        """The low bound at a history about which no more is known. The responder's free hands can end the round."""
        least = np.full(len(self._prior), mass * self._least)
        if not state or len(history) % self._game.seats != self._seat:
            return least
        ended = functools.reduce(np.maximum, self._endings(state, reach, mass).values())
        lock = self._queries.locks.get(history)
        return ended if lock is None else np.where(free_hands(lock), ended, least)

    def _plan(self, node: _Node, parent: _Node | None) -> None:
        """Rank a node's unopened bids by how much each might add to the low bound, and put it on the frontier."""
        if parent is not None:
            node.attention = parent.attention
            if parent.play is None and (len(node.unopened) or node.children):
                behind = np.minimum(node.low - parent.low, 0) / max(node.mass, 1e-300)
                node.attention = parent.attention * np.exp(behind / (_SOFTNESS * (self._most - self._least)))
        if not len(node.unopened):
            return
        if node.play is None:
            room = node.attention * (node.mass * self._most - node.low)
            promise = (self._chances_true(node) + _HOPELESS) @ room
        else:
            masses = np.array([node.masses[bid] for bid in node.unopened.tolist()])
            promise = masses * node.attention.sum() * (self._most - self._least)
        order = np.argsort(promise, kind="stable")
        node.unopened, node.promise = node.unopened[order], promise[order]
        self._offer(node)

    def _offer(self, node: _Node) -> None:
        if len(node.unopened):
            heapq.heappush(self._frontier, (-float(node.promise[-1]), next(self._order), node))

    def _chances_true(self, node: _Node) -> np.ndarray:
        """`[unopened, hand]`: the chance that each of the responder's bids would be true."""
        game, bidding, matches = self._game, self._bidding, deal_of(self._game, self._seat).matches
        rows = bidding.count_row[bidding.next_state[node.state, node.unopened]]
        at_least = np.zeros((len(matches), sum(game.dice) + 1))
        for row in set(rows.tolist()):
            exactly = count_distribution(game, row=row, beliefs=node.reach, without_seat=self._seat)
            at_least[row, : len(exactly)] = exactly[::-1].cumsum()[::-1]
        return at_least[rows[:, None], np.maximum(bidding.quantity[node.unopened, None] - matches[rows], 0)]


class BoundedEvaluation:
    """The searches for the policies' own values and for the best response of each of `seats`."""

    exact = False

    def __init__(self, queries: Queries, seats: Sequence[int]) -> None:
        self.game, self.locks, self._queries = queries.game, queries.locks, queries
        self._self_play = _SelfPlay(queries)
        self._searches = {seat: _Response(queries, seat) for seat in seats}
        self._update()

    def search(self) -> Iterator[None]:
        """Ask until the budget or the memory is used, or nothing is left. Yields whenever the bounds are new."""
        queries, responses = self._queries, list(self._searches.values())
        turns: list[_Response | _SelfPlay] = [*responses * _RESPONSE_TURNS, self._self_play]
        replan_at = _FIRST_REPLAN
        for search in itertools.cycle(turns):
            finished = self._self_play.finished and all(response.finished for response in responses)
            if finished or queries.count >= queries.budget or self._numbers() > _MOST_NUMBERS:
                break
            asked = queries.count
            while queries.count == asked and not search.finished:
                search.step()
            if queries.count >= replan_at:
                replan_at *= _REPLAN_GROWTH
                self._update()
                yield
                for response in responses:
                    response.replan()
        self._update()
        yield

    def value(self, seat: int) -> tuple[float, float]:
        return self._self_play.bounds(seat)

    def response(self, seat: int) -> tuple[float, float]:
        return self._responses[seat]

    def visits(self) -> Iterator[Visit]:
        return iter(self._self_play.visits)

    def move_values(self, history: Bids) -> dict[int, np.ndarray]:
        return self._searches[len(history) % self.game.seats].move_values(history)

    def table(self, history: History) -> Table:
        return self._queries.policies[self.game.to_move(history)].table(history)

    def _update(self) -> None:
        self._responses = {seat: search.bounds() for seat, search in self._searches.items()}

    def _numbers(self) -> int:
        nodes = len(self._self_play.visits) + sum(len(search.nodes) for search in self._searches.values())
        hands = max(len(self.game.hands(seat)) for seat in range(self.game.seats))
        return self._queries.numbers_kept + nodes * (4 * hands + _NUMBERS_A_NODE)
