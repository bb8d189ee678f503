"""The expansion pass: collect the moves that a grown tree should gain and lose. `expand.py` makes the changes."""

import numpy as np

from dudo._engine.jit.compiling import as_bool, as_int, inlined, routine
from dudo._engine.jit.simd import LANES, larger, load, row_at, spread, total
from dudo._engine.model import clear_reach, model_node_after, model_share, tally_leaf
from dudo._engine.showdown import EXACT, pay_out, tally_ending, weigh_profiles
from dudo._engine.tables import GameTables
from dudo._engine.tree import AVERAGE, ROOT, Tree, find_child, slot_row
from dudo._engine.workspace import (
    EXPLOITER,
    RESTRICTED,
    SPARE_TALLY,
    Workspace,
    add_reach,
    add_scaled,
    fill,
    raise_to,
)
from dudo._policy.tree import NONE

DROP = -2  # in place of a candidate's move
LOWEST_ON_FACE = -3  # likewise; count down from here for the later faces
SPARE_ROWS = 8  # of a workspace's values, beyond one for each face


@inlined
def may_bid(tables: GameTables, tree: Tree, state: int, bid: int) -> bool:
    """Whether a bid is legal, and no higher one stands for it."""
    following = tables.next_state[state, bid]
    if following == NONE or not tree.low[state]:
        return following != NONE
    higher = tree.answered_as[following]
    return higher == following or tables.next_state[state, tables.standing[higher]] != higher


@inlined
def _candidate(workspace: Workspace, gain: float, node: int, kind: int, move: int) -> None:
    if workspace.job.candidates < len(workspace.candidates):
        candidate = workspace.candidates[workspace.job.candidates]
        candidate.gain, candidate.node, candidate.kind, candidate.move = gain, node, kind, move
    workspace.job.candidates += 1


@routine
def _gain(weight: np.ndarray, value: np.ndarray, best: np.ndarray, width: int) -> float:
    gain = spread(weight, 0)
    for hand in range(0, width, LANES):
        gain += load(weight, hand) * larger(load(value, hand) - load(best, hand), 0)
    return total(gain)


@routine
def _weigh_hands(tables: GameTables, tree: Tree, workspace: Workspace, weight: np.ndarray) -> tuple[float, float]:
    """Fill in how much each of the walker's hands counts here. Returns their sum, and the other seats' weight."""
    me, kind = workspace.job.seat, workspace.job.kind
    own, extra = workspace.at[me, kind], tree.settings.prior_share[kind]
    fill(weight, 0, tables.width[me])
    add_scaled(weight, row_at(tables.prior, me), extra, tables.width[me])
    add_reach(weight, workspace, own, 1.0)
    return workspace.mass[own] + extra, weigh_profiles(tables, workspace, me)[0]


@routine
def _score_if_called(
    tables: GameTables, tree: Tree, workspace: Workspace, state: int, move: int, out: np.ndarray
) -> None:
    """The walker's values for a move after which the tree ends."""
    job, tally = workspace.job, as_int(SPARE_TALLY)
    if move < tables.facts.bids:
        model_node, after = job.model_node, as_int(tables.next_state[state, move])
        job.model_node, job.edge = model_node_after(tables, model_node, move), tree.settings.optimism
        tally_leaf(tables, tree, workspace, after, job.seat + 1 if job.seat + 1 < tables.facts.seats else 0, tally)
        job.model_node, job.edge = model_node, tree.settings.edge
    else:
        tally_ending(tables, workspace, state, job.seat, move - tables.facts.bids, tally)
    pay_out(tables, workspace, tally, out, as_bool(False))


@inlined
def _is_new(tree: Tree, node: int, move: int, kind: int) -> bool:
    child = find_child(tree, node, move)
    return child == NONE or (
        tree.nodes[child].slot[kind] == NONE and tree.nodes[child].since[kind] <= tree.used.iteration
    )


@routine
def _propose(
    tables: GameTables, tree: Tree, workspace: Workspace, node: int, weight: np.ndarray, best: np.ndarray, free: int
) -> None:
    """Collect the missing moves that would gain most over `best` if they ended the round."""
    kind, width, faces = workspace.job.kind, tables.width[workspace.job.seat], tables.facts.faces
    here, least = tree.nodes[node], tree.settings.least_gain[kind]
    state = as_int(here.state)
    for face in range(faces):
        workspace.gains[face], value = 0.0, row_at(workspace.values, free + 1 + face)
        for bid in range(face, tables.facts.bids, faces):
            if may_bid(tables, tree, state, bid) and _is_new(tree, node, bid, kind):
                _score_if_called(tables, tree, workspace, state, bid, value)
                gain = _gain(weight, value, best, width)
                if gain > workspace.gains[face]:
                    workspace.offers[face], workspace.gains[face] = bid, gain
                if tables.facts.lowest_is_best:
                    break
        if workspace.gains[face] > 0 and not tables.facts.lowest_is_best:
            _score_if_called(tables, tree, workspace, state, workspace.offers[face], value)

    exact = tables.facts.bids + EXACT
    if tables.endings[state] > EXACT and not (here.shared and kind == RESTRICTED) and _is_new(tree, node, exact, kind):
        value = row_at(workspace.values, free + 1 + faces)
        _score_if_called(tables, tree, workspace, state, exact, value)
        gain = _gain(weight, value, best, width)
        if gain > least:
            _candidate(workspace, gain, node, kind, exact)

    bar, further = best, least * tree.settings.next_gain
    while True:
        pick = NONE
        for face in range(faces):
            if workspace.gains[face] > least:
                pick, least = face, workspace.gains[face]
        if pick == NONE:
            return
        _candidate(workspace, least, node, kind, workspace.offers[pick])
        raise_to(row_at(workspace.values, free + 1 + pick), bar, width)
        bar, least, workspace.gains[pick] = row_at(workspace.values, free + 1 + pick), further, 0.0
        for face in range(faces):
            if workspace.gains[face] > least:
                workspace.gains[face] = _gain(weight, row_at(workspace.values, free + 1 + face), bar, width)


@routine
def review_call(tables: GameTables, tree: Tree, workspace: Workspace, node: int, free: int, out: np.ndarray) -> None:
    """Collect candidates at a turn at which the walker has no move but the call."""
    width = tables.width[workspace.job.seat]
    weight, call = row_at(workspace.values, free), row_at(workspace.values, free + 1)
    _score_if_called(tables, tree, workspace, as_int(tree.nodes[node].state), tables.facts.bids, call)
    add_scaled(out, call, 1.0, width)
    own, others = _weigh_hands(tables, tree, workspace, weight)
    if own * others > tree.settings.least_gain[workspace.job.kind]:
        _propose(tables, tree, workspace, node, weight, call, free + 2)


@routine
def review(tables: GameTables, tree: Tree, workspace: Workspace, node: int, free: int, moves: int) -> None:
    """Collect candidates at the walker's node, given the rows that `walk` filled. The mean's row gets the best."""
    settings, kind, width = tree.settings, workspace.job.kind, tables.width[workspace.job.seat]
    scale, best, spare = row_at(workspace.values, free), row_at(workspace.values, free + 2), free + 3 + moves
    fill(best, -np.inf, width)
    for move in range(moves):
        raise_to(best, row_at(workspace.values, free + 3 + move), width)
    weight = row_at(workspace.values, spare)
    own, others = _weigh_hands(tables, tree, workspace, weight)

    seen, child = 0, as_int(tree.nodes[node].child)
    while child != NONE:
        below = tree.nodes[child]
        if below.slot[kind] != NONE:
            needed = seen == 0 or below.locked != 0 or (kind == EXPLOITER and below.slot[RESTRICTED] != NONE)
            needed = needed or (node == ROOT and tree.opening_tremble[below.move] > 0)
            if not needed and tree.used.iteration - below.since[kind] >= settings.grace:
                average, use = slot_row(tree, below.slot[kind], AVERAGE), spread(weight, 0)
                for hand in range(0, width, LANES):
                    use += load(weight, hand) * (load(average, hand) * load(scale, hand))
                unused = total(use) * others < settings.least_use[kind] and total(use) < settings.most_share * own
                if unused and kind == EXPLOITER and below.child != NONE:
                    # The answer to this bid may be the very reason that it goes unused.
                    called = row_at(workspace.values, spare + 1)
                    _score_if_called(
                        tables, tree, workspace, as_int(tree.nodes[node].state), as_int(below.move), called
                    )
                    unused = _gain(weight, called, best, width) < settings.least_gain[kind]
                if unused:
                    _candidate(workspace, np.inf, child, kind, as_int(DROP))
            seen += 1
        child = as_int(below.sibling)
    if own * others > settings.least_gain[kind]:
        _propose(tables, tree, workspace, node, weight, best, spare + 1)


@routine
def review_model(tables: GameTables, tree: Tree, workspace: Workspace, node: int) -> None:
    """Collect the moves of another seat's model that play comes to often enough. The seat's learner gets them too."""
    here, job, bids = tree.nodes[node], workspace.job, tables.facts.bids
    mover, state, spare = as_int(here.seat), as_int(here.state), len(workspace.reach) - 1
    kind, width = as_int(RESTRICTED if tree.plays[mover, RESTRICTED] else EXPLOITER), tables.width[mover]
    others = workspace.mass[workspace.at[job.seat, job.kind]] * weigh_profiles(tables, workspace, mover)[0]
    reach, least = workspace.at[mover, RESTRICTED], tree.settings.least_chance
    if job.model_node == NONE or others * workspace.mass[reach] <= least:
        return
    if tree.settings.self_play and here.child == NONE:  # A seat that plays for itself needs every natural move at once.
        for face in range(tables.facts.faces):
            _candidate(workspace, others * workspace.mass[reach], node, kind, LOWEST_ON_FACE - face)
        if tables.endings[state] > EXACT:
            _candidate(workspace, others * workspace.mass[reach], node, kind, bids + EXACT)
    for bid in range(bids):
        if tables.model_row[job.model_node, bid] != NONE:
            move = bid
            if not may_bid(tables, tree, state, bid):
                move = as_int(tables.standing[tree.answered_as[tables.next_state[state, bid]]])
            if _is_new(tree, node, move, kind):
                clear_reach(workspace, spare, width)
                chance = others * model_share(tables, workspace, reach, bid, spare)
                if chance > least:
                    _candidate(workspace, chance, node, kind, move)
