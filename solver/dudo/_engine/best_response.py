"""The proof: exact values and best responses against frozen policies, in the real game and in float64.

Nothing here knows how the policies were made. A seat that has no node calls, so a responder that leaves the next
seat's policy is called at once, and scoring every legal move at each of its turns covers the whole game.
"""

from __future__ import annotations

import copy
from collections.abc import Sequence

import numpy as np

from dudo._engine.jit.compiling import as_int, inlined, kernel, routine
from dudo._engine.jit.simd import LANES, load, row_at, spread, store, total, where_above
from dudo._engine.jit.struct import Struct, struct_at
from dudo._engine.showdown import CALL, add_ending
from dudo._engine.tables import GameTables, HasTables
from dudo._engine.workspace import (
    RESTRICTED,
    Workspace,
    add_scaled,
    fill,
    note_reach,
    raise_to,
    reach_at_depth,
    set_reach,
    start_reach,
)
from dudo._policy.tree import NONE, PolicyTree

_ROWS_PER_DEPTH = 3  # a move's value, the scale of a policy's weights, and the best value


class PolicyArrays(Struct):
    pass


class Recording(Struct):
    """What a walk records at the walker's own nodes. Empty arrays record nothing.

    chance: `[node]`, of coming there. place: `[node]`, the first of its rows in `values`, or NONE.
    values: a row for each edge, then the reach of each seat. After the edge each hand makes the best of the policy's
    moves and the endings, since the policy's own mix is untrained for a hand that never comes there.
    """

    def __init__(self, chance: np.ndarray, place: np.ndarray, values: np.ndarray) -> None:
        super().__init__(chance=chance, place=place, values=values)


_NO_RECORDING = Recording(np.empty(0), np.empty(0, np.int64), np.empty((0, LANES)))


class _Profile(Struct):
    pass


class BestResponder:
    """Measures one policy per seat. All their weights must have the same type."""

    def __init__(self, subgame: HasTables, policies: Sequence[PolicyTree], depth: int | None = None) -> None:
        if depth is None:
            depth = max(policy.depth() for policy in policies)
        self.depth, self._depth = depth, depth + 3  # the responder's turn beyond the policies, its bid, and the call
        self._subgame, self._tables = subgame, subgame.tables(np.float64)
        self._depth += min(len(self._tables.lock_next), len(self._tables.standing))  # and any locked turns
        self._start = int(self._tables.facts["state"]), int(self._tables.facts["seat"])
        self.width = self._tables.prior.shape[1]
        self._workspace = Workspace(self._tables, self._depth, _ROWS_PER_DEPTH * (self._depth + 1) + 1)
        self._profile = _Profile(
            policies=np.zeros(len(policies), np.int64),
            nodes=np.zeros((self._depth + 1, len(policies)), np.int64),
            locks=np.zeros(self._depth + 1, np.int64),
            has_node=np.zeros((self._depth + 1, len(self._tables.quantity)), np.bool_),
        )
        self.respond_to(policies)

    def respond_to(self, policies: Sequence[PolicyTree]) -> None:
        """Measure these from now on. They may be no deeper than `depth`."""
        self.policies, self._policies = policies, [PolicyArrays(**policy._asdict()) for policy in policies]
        self._profile.policies[:] = [policy.address for policy in self._policies]

    def twin(self) -> BestResponder:
        """A responder to the same policies, for another thread."""
        return BestResponder(self._subgame, self.policies, self.depth)

    def with_payoffs_of(self, subgame: HasTables) -> BestResponder:
        """For a subgame that differs only in its payoffs. It shares this one's workspace, and so its thread."""
        other = copy.copy(self)
        other._tables = subgame.tables(np.float64)  # noqa: SLF001
        return other

    def value(self, seat: int, responds: bool, recording: Recording = _NO_RECORDING) -> float:
        """What `seat` gets by following its policy, or by a best response to the others."""
        self._profile.nodes[0], self._profile.locks[0] = 0, 0 if len(self._tables.lock_next) else NONE
        if responds:
            self._profile.nodes[0, seat] = NONE
        arrays = self._tables, self._workspace, self._profile, self._policies[0], recording
        return _start(*arrays, self._tables.prior, seat, responds, *self._start)

    def hand_values(self, seat: int, recording: Recording = _NO_RECORDING) -> np.ndarray:
        """`[hand]`: what `seat` gets by following its policy."""
        self.value(seat, False, recording)
        return self._workspace.values[0].copy()

    def best_values(
        self, seat: int, nodes: Sequence[int], reach: np.ndarray, state: int, mover: int, lock: int = NONE
    ) -> np.ndarray:
        """`[hand]`: a best response's counterfactual values from a later history on.

        There each policy is at one of `nodes`, and the locks at node `lock`. `reach` is `[seat, padded hands]`.
        """
        self._profile.nodes[0], self._profile.locks[0] = nodes, lock
        arrays = self._tables, self._workspace, self._profile, self._policies[0], _NO_RECORDING
        _start(*arrays, reach, seat, True, state, mover)
        return self._workspace.values[0].copy()


@kernel
def _start(
    tables: GameTables,
    workspace: Workspace,
    profile: _Profile,
    like: PolicyArrays,
    recording: Recording,
    reach: np.ndarray,
    me: int,
    responds: bool,
    state: int,
    mover: int,
) -> float:
    workspace.job.seat, workspace.job.own_weight, workspace.job.deterrent = me, 1.0, 0.0
    for seat in range(tables.facts.seats):
        workspace.at[seat, RESTRICTED] = start_reach(seat, RESTRICTED)
        set_reach(workspace, start_reach(seat, RESTRICTED), row_at(reach, seat), tables.width[seat])
    out = row_at(workspace.values, 0)
    fill(out, 0, tables.width[me])
    _follow(tables, workspace, profile, like, recording, responds, state, mover, as_int(0), out)
    value = spread(out, 0)
    for hand in range(0, tables.width[me], LANES):
        value += load(out, hand) * load(row_at(reach, me), hand)
    return total(value)


@inlined
def child_after(policy: PolicyArrays, node: int, move: int) -> int:
    for edge in range(policy.first[node], policy.first[node + 1]) if node != NONE else range(0):
        if policy.move[edge] == move:
            return as_int(policy.child[edge])
    return as_int(NONE)


@routine
def scale_weights(policy: PolicyArrays, node: int, width: int, scale: np.ndarray) -> None:
    """Fill in what turns each hand's weights at a node into probabilities."""
    fill(scale, 0, width)
    for row in range(policy.row[node], policy.row[node] + policy.first[node + 1] - policy.first[node]):
        add_scaled(scale, row_at(policy.weights, row), 1.0, width)
    for hand in range(0, width, LANES):
        store(scale, hand, where_above(load(scale, hand), 0, 1 / load(scale, hand), 0))


@routine
def _advance(tables: GameTables, profile: _Profile, like: PolicyArrays, depth: int, bid: int) -> bool:
    """Move every policy on by one bid. Returns whether any of them is at another node than after the previous bid."""
    lock = profile.locks[depth]
    profile.locks[depth + 1] = NONE if lock == NONE else tables.lock_next[lock, bid]
    changed = lock != NONE
    for seat in range(tables.facts.seats):
        child = child_after(struct_at(like, profile.policies[seat]), profile.nodes[depth, seat], bid)
        changed |= child != profile.nodes[depth + 1, seat]
        profile.nodes[depth + 1, seat] = child
    return changed


@routine
def _same_future(tables: GameTables, policy: PolicyArrays, node: int, state: int, other_state: int) -> bool:
    """Whether it cannot matter which of two bids led to `node`: it only raises, and to the same states."""
    for edge in range(policy.first[node], policy.first[node + 1]):
        move = policy.move[edge]
        if move >= tables.facts.bids or tables.next_state[state, move] != tables.next_state[other_state, move]:
            return False
    return True


@routine
def _best_ending(tables: GameTables, workspace: Workspace, state: int, value: np.ndarray, best: np.ndarray) -> None:
    """Raise `best` to the value of the walker's call, and of its exact."""
    for ending in range(tables.endings[state]):
        fill(value, 0, tables.width[workspace.job.seat])
        add_ending(tables, workspace, state, workspace.job.seat, as_int(ending), value)
        raise_to(best, value, tables.width[workspace.job.seat])


@routine
def _best_called_bid(
    tables: GameTables,
    workspace: Workspace,
    profile: _Profile,
    depth: int,
    state: int,
    value: np.ndarray,
    best: np.ndarray,
) -> None:
    """Raise `best` to the value of each of the walker's bids that the next seat has no node for, and so calls."""
    me, faces = workspace.job.seat, tables.facts.faces
    for face in range(faces):
        for bid in range(face, tables.facts.bids, faces):
            if tables.next_state[state, bid] != NONE and not profile.has_node[depth, bid]:
                fill(value, 0, tables.width[me])
                after = as_int(tables.next_state[state, bid])
                add_ending(tables, workspace, after, (me + 1) % tables.facts.seats, as_int(CALL), value)
                raise_to(best, value, tables.width[me])
                if tables.facts.lowest_is_best:
                    break


@inlined
def _narrow(workspace: Workspace, before: int, after: int, weights: np.ndarray, scale: np.ndarray, width: int) -> None:
    """Make reach `after` the part of reach `before` that plays one move."""
    source, target = row_at(workspace.reach, before), row_at(workspace.reach, after)
    mass = spread(target, 0)
    for hand in range(0, width, LANES):
        part = load(source, hand) * (load(scale, hand) * load(weights, hand))
        store(target, hand, part)
        mass += part
    note_reach(workspace, after, total(mass), width // LANES)


@routine
def _record(tables: GameTables, workspace: Workspace, recording: Recording, node: int, edges: int) -> int:
    """Record the chance and the reach at one of the walker's nodes. Returns where its values go, or NONE."""
    if len(recording.chance):
        recording.chance[node] = 1.0
        for seat in range(tables.facts.seats):
            recording.chance[node] *= workspace.mass[workspace.at[seat, RESTRICTED]]
    if not len(recording.place) or recording.place[node] == NONE:
        return NONE
    for seat in range(tables.facts.seats):
        source, target = (
            row_at(workspace.reach, workspace.at[seat, RESTRICTED]),
            row_at(recording.values, recording.place[node] + edges + seat),
        )
        for hand in range(0, tables.width[seat], LANES):
            store(target, hand, load(source, hand))
    return recording.place[node]


@routine
def _follow(
    tables: GameTables,
    workspace: Workspace,
    profile: _Profile,
    like: PolicyArrays,
    recording: Recording,
    responds: bool,
    state: int,
    mover: int,
    depth: int,
    out: np.ndarray,
) -> None:
    """Add the walker's counterfactual values at the history that `profile.nodes[depth]` stands for to `out`."""
    me, bids, width = workspace.job.seat, tables.facts.bids, tables.width[mover]
    following, lock = (mover + 1) % tables.facts.seats, profile.locks[depth]
    first_row = 1 + _ROWS_PER_DEPTH * depth
    value, scale = row_at(workspace.values, first_row), row_at(workspace.values, first_row + 1)
    best = row_at(workspace.values, first_row + 2)
    held = 0 if lock == NONE or mover != me else tables.lock_hands[lock]

    # The three loops call `_follow` itself, and so stay here: Numba cannot cache routines that call each other.
    for move in range(bids + 2 if responds and held else 0):  # The responder's locked hands keep their locks.
        if tables.lock_row[lock, move] != NONE:
            weights = row_at(tables.lock_weights, tables.lock_row[lock, move])
            fill(value, 0, width)
            if move < bids:
                _advance(tables, profile, like, depth, move)
                after = as_int(tables.next_state[state, move])
                _follow(tables, workspace, profile, like, recording, responds, after, following, depth + 1, value)
            else:
                add_ending(tables, workspace, state, mover, move - bids, value)
            for hand in range(0, width, LANES):
                store(out, hand, load(out, hand) + load(value, hand) * load(weights, hand))
    if responds and held == tables.hands[me]:
        return

    if mover == me and responds:  # Its free hands make their best moves. Its own policy plays no part.
        policy, node = struct_at(like, profile.policies[following]), profile.nodes[depth, following]
        fill(best, -np.inf, width)
        for bid in range(bids):
            profile.has_node[depth, bid] = False
        walked = as_int(NONE)
        for edge in range(policy.first[node], policy.first[node + 1]) if node != NONE else range(0):
            bid = as_int(policy.move[edge])
            if policy.child[edge] == NONE:
                continue
            profile.has_node[depth, bid] = True
            after = as_int(tables.next_state[state, bid])
            changed = _advance(tables, profile, like, depth, bid)
            if changed or walked == NONE or not _same_future(tables, policy, as_int(policy.child[edge]), after, walked):
                walked = after
                fill(value, 0, width)
                _follow(tables, workspace, profile, like, recording, responds, after, following, depth + 1, value)
                raise_to(best, value, width)
        _best_ending(tables, workspace, state, value, best)
        _best_called_bid(tables, workspace, profile, depth, state, value, best)
        for hand in range(0, width if held else 0, LANES):
            store(best, hand, where_above(load(row_at(tables.lock_holds, lock), hand), 0, 0, load(best, hand)))
        add_scaled(out, best, 1.0, width)
        return

    # The mover follows its policy.
    policy, node = struct_at(like, profile.policies[mover]), profile.nodes[depth, mover]
    if node == NONE:
        add_ending(tables, workspace, state, mover, as_int(CALL), out)
        return
    start, edges = as_int(policy.first[node]), as_int(policy.first[node + 1] - policy.first[node])
    scale_weights(policy, node, width, scale)
    before, onward = workspace.at[mover, RESTRICTED], reach_at_depth(tables, depth, RESTRICTED)
    place = _record(tables, workspace, recording, node, edges) if mover == me else NONE
    plays_best = mover == me and len(recording.place) > 0 and not held
    if plays_best:
        fill(best, -np.inf, width)
        _best_ending(tables, workspace, state, value, best)
    for move in range(edges):
        weights = row_at(policy.weights, policy.row[node] + move)
        _narrow(workspace, before, onward, weights, scale, width)
        workspace.at[mover, RESTRICTED] = onward
        if mover != me and workspace.mass[onward] == 0:
            continue
        if mover == me:
            value = row_at(workspace.values, first_row) if place == NONE else row_at(recording.values, place + move)
            fill(value, 0, width)
        into, bid = value if mover == me else out, as_int(policy.move[start + move])
        if bid < bids:
            _advance(tables, profile, like, depth, bid)
            after = as_int(tables.next_state[state, bid])
            _follow(tables, workspace, profile, like, recording, responds, after, following, depth + 1, into)
        else:
            add_ending(tables, workspace, state, mover, bid - bids, into)
        if plays_best:
            raise_to(best, value, width)
        elif mover == me:
            for hand in range(0, width, LANES):
                store(out, hand, load(out, hand) + load(value, hand) * (load(scale, hand) * load(weights, hand)))
    if plays_best:
        add_scaled(out, best, 1.0, width)
    workspace.at[mover, RESTRICTED] = before
