"""Fixed play as a finite automaton over bids: how modelled opponents and locked decisions reach the kernels."""

import heapq
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dudo._game.game import Game, bidding_of, deal_of
from dudo._game.odds import count_distribution
from dudo._policy.tree import NONE, PolicyTree, padded

Bids = tuple[int, ...]  # move ids
Decision = tuple[Sequence[int] | np.ndarray, np.ndarray]  # move ids, and their probabilities [move, hand]
Decide = Callable[[int, int, Bids], Decision | None]

# Past a model's end, how often a bid is called, by the chance that it is false in steps of a tenth.
_CALL_CHANCES = 1 / (1 + np.exp(-8 * (np.linspace(0, 1, 11) - 0.58)))
_MOST_NUMBERS = 15_000_000  # probabilities in one model. More holds rarer decisions, and takes more memory.
# In choosing which decisions to hold, a seat that is solved counts as making the lowest bid on a face this often,
# and each higher one less often by this factor.
_LOWEST_BID, _HIGHER_BID = 0.15, 0.3


class Automaton(NamedTuple):
    """Node 0 is the first decision. A node with no rows fixes nothing, and only leads on."""

    next: np.ndarray  # int32 [nodes, bids]: the node after each bid, or NONE
    row: np.ndarray  # int32 [nodes, bids + 2]: each move's row of `weights`, or NONE if it is not played
    weights: np.ndarray  # [rows, padded hands]: probabilities


class Model(NamedTuple):
    """Opponents who do not learn. Past the end of the automaton they call.

    `ranges[seat]` is `[hand]`: the weight with which the seat starts as the model, beside its weight in the
    subgame's own ranges. It is zero for a seat that has no model.
    """

    automaton: Automaton
    ranges: Sequence[np.ndarray]


def lock_automaton(game: Game, locks: Mapping[Bids, Decision]) -> Automaton:
    """The tree of the histories that lead to locked decisions. Keys count from the start of the subgame."""
    nodes: dict[Bids, int] = {(): 0} if locks else {}
    for bids in locks:
        for length in range(1, len(bids) + 1):
            nodes.setdefault(bids[:length], len(nodes))
    return _pack(game, _links(game, nodes), [locks.get(bids) for bids in nodes])


def model_automaton(
    game: Game, state: int, seat: int, decide: Decide, markov: bool, most: int, first: Sequence[int] = ()
) -> Automaton:
    """The `most` likeliest decisions from a bidding state on.

    `decide(seat, state, bids since)` gives the model's play, or None at a seat that has no model. With `markov` it
    is asked once for each seat and state. Otherwise it is asked for each history. The ids `first` are
    opening moves of the subgame that count as sure to be made.
    """
    turns, decisions = _likeliest_turns(game, state, seat, decide, markov, most, first)
    if not markov:
        return _pack(game, _links(game, {turn[2]: node for node, turn in enumerate(turns)}), decisions)
    bidding, (seats, states) = bidding_of(game), np.array([turn[:2] for turn in turns]).T
    node_at = np.full((game.seats, len(bidding.standing) + 1), NONE, np.int32)  # the last column is for NONE
    node_at[seats, states] = np.arange(len(turns))
    return _pack(game, node_at[(seats[:, None] + 1) % game.seats, bidding.next_state[states]], decisions)


def _likeliest_turns(
    game: Game, state: int, seat: int, decide: Decide, markov: bool, most: int, first: Sequence[int]
) -> tuple[list[tuple[int, int, Bids]], list[Decision | None]]:
    """A best-first search, which gives each node's seat, state and history, and its decision."""
    bidding = bidding_of(game)
    nodes: dict[object, int] = {}
    turns: list[tuple[int, int, Bids]] = []
    decisions: list[Decision | None] = []
    onward: list[list[tuple[float, int]]] = []  # each node's bids with their negated chances, likeliest first
    queue: list[tuple[float, int, int]] = []  # for each node, the likeliest of those not yet followed
    bids: Bids
    chance, bids, numbers = 1.0, (), 0
    while len(nodes) < most and numbers < _MOST_NUMBERS:
        if nodes.setdefault((seat, state) if markov else bids, len(nodes)) == len(turns):
            decisions.append(decision := decide(seat, state, bids))
            numbers += decision[1].size if decision else 0
            chances = _bid_chances(game, seat, state, decision)
            if not turns:
                chances[[move for move in first if move < bidding.bids]] = 1.0
            made = np.flatnonzero(chances)
            onward.append(sorted(zip((-chance * chances[made]).tolist(), made.tolist(), strict=True)))
            if len(made):
                heapq.heappush(queue, (onward[-1][0][0], len(turns), 0))
            turns.append((seat, state, bids))
        if not queue:
            break
        negated, node, rank = heapq.heappop(queue)
        if rank + 1 < len(onward[node]):
            heapq.heappush(queue, (onward[node][rank + 1][0], node, rank + 1))
        (seat, state, bids), bid = turns[node], onward[node][rank][1]
        chance, seat, state, bids = -negated, (seat + 1) % game.seats, bidding.next_state.item(state, bid), (*bids, bid)
    return turns, decisions


def with_horizon(game: Game, automaton: Automaton) -> Automaton:
    """The automaton with rough play past its end, where it would call even the lowest bid.

    The new nodes call with a chance that depends on the bid alone, and the rest of their play is left unsaid.
    """
    nodes, rows, bids = len(automaton.next), len(automaton.weights), automaton.next.shape[1]
    following = (nodes + _call_levels(game)).astype(np.int32)
    row = np.full((len(_CALL_CHANCES), bids + 2), NONE, np.int32)
    row[:, bids] = rows + np.arange(len(row))
    weights = np.repeat(_CALL_CHANCES[:, None], automaton.weights.shape[1], axis=1).astype(automaton.weights.dtype)
    return Automaton(
        np.vstack([np.where(automaton.next == NONE, following, automaton.next), np.tile(following, (len(row), 1))]),
        np.vstack([automaton.row, row]),
        np.vstack([automaton.weights, weights]),
    )


@lru_cache(maxsize=64)
def _call_levels(game: Game) -> np.ndarray:
    """`[bid]`: its place in `_CALL_CHANCES`, by the chance that a fair roll falls short of it."""
    short = np.cumsum([count_distribution(game, row=face) for face in range(game.faces)], axis=1)[:, :-1].T.ravel()
    return np.rint(short * (len(_CALL_CHANCES) - 1)).astype(np.int32)


def with_low_bids_merged(game: Game, automaton: Automaton, low: np.ndarray, answered_as: np.ndarray) -> Automaton:
    """A model of a whole round that makes, in place of each low bid, the higher one whose answer it gets.

    A grown tree gives several low bids one answer. `low` and `answered_as` are `[state]`, from `low_bid_tables`.
    """
    bidding, states = bidding_of(game), {0: 0}
    decisions: list[Decision | None] = []
    for node, (following, rows) in enumerate(zip(automaton.next, automaton.row, strict=True)):
        state, merged = states[node], dict[int, np.ndarray]()  # A node comes after one that leads to it.
        onward = np.flatnonzero(following != NONE)
        states.update(zip(following[onward].tolist(), bidding.next_state[state, onward].tolist(), strict=True))
        for move in np.flatnonzero(rows != NONE).tolist():
            made = move
            if move < bidding.bids and low[state]:
                higher = answered_as[bidding.next_state[state, move]]
                bid = int(bidding.standing[higher])
                made = bid if bidding.next_state[state, bid] == higher and following[bid] != NONE else move
            merged[made] = merged.get(made, 0.0) + automaton.weights[rows[move]]
        decisions.append((sorted(merged), np.array([merged[move] for move in sorted(merged)])) if merged else None)
    merged_model = _pack(game, automaton.next, decisions)
    return merged_model._replace(weights=merged_model.weights.astype(automaton.weights.dtype))


def _bid_chances(game: Game, seat: int, state: int, decision: Decision | None) -> np.ndarray:
    """`[bid]`: roughly how often each is made. With more than two seats, a modelled seat is partly solved too."""
    bidding = bidding_of(game)
    chances = np.zeros(bidding.bids + 2)
    if decision is None or game.seats > 2:
        legal = bidding.next_state[state] >= 0
        above_lowest = np.cumsum(legal.reshape(-1, game.faces), axis=0).ravel() - 1
        chances[: bidding.bids] = legal * _LOWEST_BID * _HIGHER_BID ** (above_lowest * (state > 0))
    if decision is not None:
        moves, played = np.asarray(decision[0]), decision[1] @ deal_of(game, seat).prior
        chances *= played[moves < bidding.bids].sum() * (_HIGHER_BID if state else 1e-3)
        chances[moves] = np.maximum(chances[moves], played)
    return chances[: bidding.bids]


def _links(game: Game, nodes: Mapping[Bids, int]) -> np.ndarray:
    """`Automaton.next` for a tree of histories."""
    following = np.full((len(nodes), bidding_of(game).bids), NONE, np.int32)
    for bids, node in nodes.items():
        if bids:
            following[nodes[bids[:-1]], bids[-1]] = node
    return following


def _pack(game: Game, following: np.ndarray, decisions: Sequence[Decision | None]) -> Automaton:
    width = padded(max(len(game.hands(seat)) for seat in range(game.seats)))
    row = np.full((len(decisions), following.shape[1] + 2), NONE, np.int32)
    weights = np.zeros((sum(len(decision[0]) for decision in decisions if decision), width))
    first = 0
    for node, decision in enumerate(decisions):
        if decision is not None:
            moves, rows = decision
            row[node, moves] = np.arange(first, first + len(rows))
            weights[first : first + len(rows), : rows.shape[1]] = rows
            first += len(rows)
    return Automaton(following, row, weights)


def as_policy_tree(automaton: Automaton) -> PolicyTree:
    """A model as a policy tree whose nodes are shared, to measure with. It has no masses."""
    following = np.pad(automaton.next, ((0, 0), (0, 2)), constant_values=NONE)
    plays = automaton.row != NONE
    own = plays.any(axis=1)
    nodes, moves = np.nonzero(np.where(own[:, None], plays, following != NONE))
    first = np.searchsorted(nodes, np.arange(len(own) + 1))
    row = np.where(own, automaton.row[np.arange(len(own)), plays.argmax(axis=1)], NONE)
    starts, rows, played, children = (part.astype(np.int32) for part in (first, row, moves, following[nodes, moves]))
    return PolicyTree(starts, rows, played, children, np.zeros(len(moves)), automaton.weights)
