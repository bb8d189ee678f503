"""The kernel that starts walks: whole iterations, on one thread or with helpers."""

import numpy as np

from dudo._engine.cfr.regret_matching import begin_iteration
from dudo._engine.cfr.tasks import CLAIMED, CLOSED, DONE, JOIN, POSTED, SPLIT, WHOLE, Tasks, take_task
from dudo._engine.cfr.walk import walk
from dudo._engine.jit import atomic
from dudo._engine.jit.compiling import as_bool, as_int, kernel, routine
from dudo._engine.jit.simd import row_at
from dudo._engine.model import deal_model
from dudo._engine.showdown import pay_out
from dudo._engine.tables import GameTables
from dudo._engine.tree import ROOT, Tree, is_complete
from dudo._engine.workspace import EXPLOITER, NOWHERE, RESTRICTED, SPARE_TALLY, Workspace, fill, set_reach, start_reach
from dudo._policy.tree import NONE

ALONE, LEADING, HELPING = 0, 1, 2  # what a thread does in `run`
_PATIENCE = 20_000  # a helper that finds no task this many times in a row leaves its core to others


@routine
def _assign(tree: Tree, workspace: Workspace, tasks: Tasks, phase: int) -> None:
    job, kind = workspace.job, tasks.walk.kind
    job.seat, job.kind, job.expanding, job.phase, job.task = tasks.walk.seat, kind, tasks.walk.expanding, phase, 0
    job.model_node, job.edge = NONE, tree.settings.edge
    job.own_weight = tree.settings.own_weight if kind == RESTRICTED else 1.0
    job.deterrent = tree.settings.deterrent if kind == RESTRICTED else 0.0


@routine
def _deal(tables: GameTables, tree: Tree, workspace: Workspace) -> None:
    job = workspace.job
    for seat in range(tables.facts.seats):
        for kind in range(2):
            if seat == job.seat:
                needed = kind == job.kind and (job.expanding != 0 or is_complete(tree))
            else:
                needed = tree.plays[seat, kind] and not (kind == EXPLOITER and job.kind == EXPLOITER)
            workspace.at[seat, kind] = start_reach(seat, kind) if needed else NOWHERE
            if needed:
                set_reach(workspace, start_reach(seat, kind), row_at(tables.prior, seat), tables.width[seat])
        if tables.facts.modelled and seat != job.seat:
            job.model_node = 0
            deal_model(tables, workspace, seat)


@routine
def _walk_from_root(tables: GameTables, tree: Tree, workspace: Workspace, tasks: Tasks, phase: int) -> None:
    _assign(tree, workspace, tasks, phase)
    _deal(tables, tree, workspace)
    _start(tables, tree, workspace, tasks, as_int(ROOT), row_at(workspace.values, 0))


@routine
def _start(tables: GameTables, tree: Tree, workspace: Workspace, tasks: Tasks, node: int, out: np.ndarray) -> None:
    fill(out, 0, tables.width[workspace.job.seat])
    workspace.job.tally = SPARE_TALLY + 1
    walk(tables, tree, workspace, tasks, node, as_int(0), as_int(1), out)
    pay_out(tables, workspace, workspace.job.tally, out, as_bool(True))


@routine
def _publish(tree: Tree, tasks: Tasks) -> None:
    """Let any thread claim the tasks. The large ones go first, so that the threads finish together."""
    placed, most = 0, tree.settings.task_size
    while most:
        for task in range(tasks.walk.tasks):
            if most // 2 < tree.nodes[tasks.node[task]].size <= most:
                tasks.order[placed] = task
                placed += 1
        most //= 2
    tasks.walk.first_ticket = tasks.counters[POSTED]
    atomic.add(row_at(tasks.counters, POSTED), placed)


@routine
def _do_a_task(tables: GameTables, tree: Tree, workspace: Workspace, tasks: Tasks) -> bool:
    """Returns whether there was one."""
    ticket = atomic.read(row_at(tasks.counters, CLAIMED))
    if ticket >= atomic.read(row_at(tasks.counters, POSTED)) or not atomic.claim(
        row_at(tasks.counters, CLAIMED), ticket
    ):
        atomic.pause()
        return False
    task = tasks.order[ticket - tasks.walk.first_ticket]
    _assign(tree, workspace, tasks, as_int(WHOLE))
    take_task(tables, workspace, tasks, task)
    _start(tables, tree, workspace, tasks, tasks.node[task], row_at(tasks.value, task))
    atomic.add(row_at(tasks.counters, DONE), 1)
    return True


@kernel
def run(
    tables: GameTables,
    tree: Tree,
    workspace: Workspace,
    tasks: Tasks,
    role: int,
    rounds: int,
    expanding: bool,
    first: int,
    last: int,
) -> None:
    """Walk `rounds` times for each strategy numbered from `first` to before `last`, as 2 * seat + kind.

    A helper only does the leader's tasks, until they are closed. It stays awake between walks, since waking a thread
    can take as long as a walk. The leader never waits for one to come.
    """
    idle = 0
    while role == HELPING and idle < _PATIENCE and not atomic.read(row_at(tasks.counters, CLOSED)):
        idle = 0 if _do_a_task(tables, tree, workspace, tasks) else idle + 1
    for _ in range(rounds):
        if first == 0 and not expanding:
            begin_iteration(tree)
        for strategy in range(first, last):
            present = tasks.walk
            present.seat, present.kind, present.expanding, present.tasks = strategy // 2, strategy % 2, expanding, 0
            if tree.plays[present.seat, present.kind]:
                if role == LEADING:
                    _walk_from_root(tables, tree, workspace, tasks, as_int(SPLIT))
                    _publish(tree, tasks)
                    while atomic.read(row_at(tasks.counters, DONE)) < tasks.counters[POSTED]:
                        _do_a_task(tables, tree, workspace, tasks)
                _walk_from_root(tables, tree, workspace, tasks, JOIN if role == LEADING else WHOLE)
