"""The proof: exact values and best responses against frozen plans, in the real game and in float64.

Nothing here knows how the plans were made. A seat that has no node calls, so a responder that leaves the next
seat's plan is called at once, and scoring every legal move at each of its turns covers the whole game.
"""

from __future__ import annotations

import copy
from collections.abc import Sequence

import numpy as np

from dudo._engine.board import Board, Round
from dudo._engine.bundle import Bundle, bundle_at
from dudo._engine.compiling import as_int, kernel, routine
from dudo._engine.desk import REAL, Desk, add_scaled, fill, raise_to, reach_at_depth, set_reach, start_reach
from dudo._engine.lanes import LANES, load, row_at, spread, store, total, where_above
from dudo._engine.showdown import CALL, add_ending
from dudo._strategy.plan import NONE, Plan

_ROWS_PER_DEPTH = 2


class _PlanArrays(Bundle):
    pass


class Notes(Bundle):
    """What a walk records at the walker's own nodes. Empty arrays record nothing.

    chance: `[node]`, of coming there. place: `[node]`, the first of its rows in `values`, or NONE.
    values: a row for each edge, then the reach of each seat.
    """

    def __init__(self, chance: np.ndarray, place: np.ndarray, values: np.ndarray) -> None:
        super().__init__(chance=chance, place=place, values=values)


_NO_NOTES = Notes(np.empty(0), np.empty(0, np.int64), np.empty((0, LANES)))


class _Profile(Bundle):
    pass


class Judge:
    """Measures one plan per seat. All their weights must have the same type."""

    def __init__(self, round_: Round, plans: Sequence[Plan], depth: int | None = None) -> None:
        if depth is None:
            depth = max(sum(1 for _ in plan.levels()) for plan in plans)
        self.depth, self._depth = depth, depth + 3  # the responder's turn beyond the plans, its bid, and the call
        self._board = round_.board(np.float64)
        self.plans, self.width = plans, self._board.prior.shape[1]
        self._plans = [_PlanArrays(**plan._asdict()) for plan in plans]
        self._start = round_.state, round_.seat
        self._clear_desk()

    def twin(self) -> Judge:
        """A judge of the same plans, for another thread."""
        twin = copy.copy(self)
        twin._clear_desk()
        return twin

    def _clear_desk(self) -> None:
        self._desk = Desk(self._board, self._depth, _ROWS_PER_DEPTH * (self._depth + 1) + 1)
        self._profile = _Profile(
            plans=np.array([plan._address for plan in self._plans], np.int64),
            nodes=np.zeros((self._depth + 1, len(self._plans)), np.int64),
            has_node=np.zeros((self._depth + 1, len(self._board.quantity)), np.bool_),
        )

    def value(self, seat: int, responds: bool, notes: Notes = _NO_NOTES) -> float:
        """What `seat` gets by following its plan, or by a best response to the others."""
        self._profile.nodes[0] = 0
        if responds:
            self._profile.nodes[0, seat] = NONE
        arrays = self._board, self._desk, self._profile, self._plans[0], notes
        return _start(*arrays, self._board.prior, seat, responds, *self._start)

    def hand_values(self, seat: int, notes: Notes = _NO_NOTES) -> np.ndarray:
        """`[hand]`: what `seat` gets by following its plan."""
        self.value(seat, False, notes)
        return self._desk.values[0].copy()

    def best_values(self, seat: int, nodes: Sequence[int], reach: np.ndarray, state: int, mover: int) -> np.ndarray:
        """`[hand]`: a best response's counterfactual values from a later history on, given each plan's node."""
        self._profile.nodes[0] = nodes
        _start(self._board, self._desk, self._profile, self._plans[0], _NO_NOTES, reach, seat, True, state, mover)
        return self._desk.values[0].copy()


@kernel
def _start(
    board: Board, desk: Desk, profile: _Profile, like: _PlanArrays, notes: Notes, reach: np.ndarray, me: int,
    responds: bool, state: int, mover: int,
) -> float:  # fmt: skip
    desk.job.seat, desk.job.honest, desk.job.deterrent = me, 1.0, 0.0
    for seat in range(board.facts.seats):
        desk.at[seat, REAL] = start_reach(seat, REAL)
        set_reach(desk, start_reach(seat, REAL), row_at(reach, seat), board.width[seat])
    out = row_at(desk.values, 0)
    fill(out, 0, board.width[me])
    _follow(board, desk, profile, like, notes, responds, state, mover, as_int(0), out)
    value = spread(out, 0)
    for hand in range(0, board.width[me], LANES):
        value += load(out, hand) * load(row_at(reach, me), hand)
    return total(value)


@routine
def _advance(board: Board, profile: _Profile, like: _PlanArrays, depth: int, bid: int) -> bool:
    """Move every plan on by one bid. Returns whether any of them is at another node than after the previous bid."""
    changed = False
    for seat in range(board.facts.seats):
        plan, node, child = bundle_at(like, profile.plans[seat]), profile.nodes[depth, seat], as_int(NONE)
        if node != NONE:
            for edge in range(plan.first[node], plan.first[node + 1]):
                if plan.move[edge] == bid:
                    child = as_int(plan.child[edge])
                    break
        changed |= child != profile.nodes[depth + 1, seat]
        profile.nodes[depth + 1, seat] = child
    return changed


@routine
def _same_future(board: Board, plan: _PlanArrays, node: int, state: int, other_state: int) -> bool:
    """Whether it cannot matter which of two bids led to `node`: it only raises, and to the same states."""
    for edge in range(plan.first[node], plan.first[node + 1]):
        move = plan.move[edge]
        if move >= board.facts.bids or board.next_state[state, move] != board.next_state[other_state, move]:
            return False
    return True


@routine
def _score_endings(
    board: Board, desk: Desk, profile: _Profile, state: int, depth: int, value: np.ndarray, best: np.ndarray
) -> None:
    """Raise `best` to the value of each move that ends the round: a call, an exact, or a bid that will be called."""
    me, faces = desk.job.seat, board.facts.faces
    width, standing = board.width[me], as_int(board.standing[state])
    for ending in range(0 if standing == NONE else 1 + board.facts.allows_exact):
        fill(value, 0, width)
        add_ending(board, desk, standing, me, ending, value)
        raise_to(best, value, width)
    for face in range(faces):
        for bid in range(face, board.facts.bids, faces):
            if board.next_state[state, bid] != NONE and not profile.has_node[depth, bid]:
                fill(value, 0, width)
                add_ending(board, desk, bid, (me + 1) % board.facts.seats, as_int(CALL), value)
                raise_to(best, value, width)
                if board.facts.lowest_is_best:
                    break


@routine
def _note(board: Board, desk: Desk, notes: Notes, node: int, edges: int) -> int:
    """Record the chance and the reach at one of the walker's nodes. Returns where its values go, or NONE."""
    if len(notes.chance):
        notes.chance[node] = 1.0
        for seat in range(board.facts.seats):
            notes.chance[node] *= desk.mass[desk.at[seat, REAL]]
    if not len(notes.place) or notes.place[node] == NONE:
        return NONE
    for seat in range(board.facts.seats):
        source, target = row_at(desk.reach, desk.at[seat, REAL]), row_at(notes.values, notes.place[node] + edges + seat)
        for hand in range(0, board.width[seat], LANES):
            store(target, hand, load(source, hand))
    return notes.place[node]


@routine
def _follow(
    board: Board, desk: Desk, profile: _Profile, like: _PlanArrays, notes: Notes, responds: bool, state: int,
    mover: int, depth: int, out: np.ndarray,
) -> None:  # fmt: skip
    """Add the walker's counterfactual values at the history that `profile.nodes[depth]` stands for to `out`."""
    me, bids, width = desk.job.seat, board.facts.bids, board.width[mover]
    following, standing = (mover + 1) % board.facts.seats, as_int(board.standing[state])
    first_row = 1 + _ROWS_PER_DEPTH * depth
    value, summed = row_at(desk.values, first_row), row_at(desk.values, first_row + 1)

    if mover == me and responds:  # The responder's own plan plays no part, whether it has a node here or not.
        plan, node = bundle_at(like, profile.plans[following]), profile.nodes[depth, following]
        fill(summed, -np.inf, width)
        for bid in range(bids):
            profile.has_node[depth, bid] = False
        walked = as_int(NONE)
        for edge in range(plan.first[node], plan.first[node + 1]) if node != NONE else range(0):
            bid = as_int(plan.move[edge])
            if plan.child[edge] == NONE:
                continue
            profile.has_node[depth, bid] = True
            after = as_int(board.next_state[state, bid])
            changed = _advance(board, profile, like, depth, bid)
            if changed or walked == NONE or not _same_future(board, plan, as_int(plan.child[edge]), after, walked):
                walked = after
                fill(value, 0, width)
                _follow(board, desk, profile, like, notes, responds, after, following, depth + 1, value)
                raise_to(summed, value, width)
        _score_endings(board, desk, profile, state, depth, value, summed)
        add_scaled(out, summed, 1.0, width)
        return

    plan, node = bundle_at(like, profile.plans[mover]), profile.nodes[depth, mover]
    if node == NONE:
        add_ending(board, desk, standing, mover, as_int(CALL), out)
        return
    start, edges = as_int(plan.first[node]), as_int(plan.first[node + 1] - plan.first[node])
    fill(summed, 0, width)
    for move in range(edges):
        weights = row_at(plan.weights, plan.row[node] + move)
        for hand in range(0, width, LANES):
            store(summed, hand, load(summed, hand) + load(weights, hand))
    for hand in range(0, width, LANES):
        store(summed, hand, where_above(load(summed, hand), 0, 1 / load(summed, hand), 0))

    before, onward = desk.at[mover, REAL], reach_at_depth(board, depth, REAL)
    place = _note(board, desk, notes, node, edges) if mover == me else NONE
    for move in range(edges):
        weights, source, target = (
            row_at(plan.weights, plan.row[node] + move),
            row_at(desk.reach, before),
            row_at(desk.reach, onward),
        )
        mass = spread(target, 0)
        for hand in range(0, width, LANES):
            part = load(source, hand) * (load(summed, hand) * load(weights, hand))
            store(target, hand, part)
            mass += part
        desk.mass[onward], desk.counted[onward], desk.at[mover, REAL] = total(mass), 0, onward
        if mover != me and desk.mass[onward] == 0:
            continue
        if mover == me:
            value = row_at(desk.values, first_row) if place == NONE else row_at(notes.values, place + move)
            fill(value, 0, width)
        into, bid = value if mover == me else out, as_int(plan.move[start + move])
        if bid < bids:
            _advance(board, profile, like, depth, bid)
            after = as_int(board.next_state[state, bid])
            _follow(board, desk, profile, like, notes, responds, after, following, depth + 1, into)
        else:
            add_ending(board, desk, standing, mover, bid - bids, into)
        if mover == me:
            for hand in range(0, width, LANES):
                store(out, hand, load(out, hand) + load(value, hand) * (load(summed, hand) * load(weights, hand)))
    desk.at[mover, REAL] = before
