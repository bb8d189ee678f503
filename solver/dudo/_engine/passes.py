"""The kernels that start walks: whole iterations on one thread, or the phases of a split walk."""

from __future__ import annotations

from dudo._engine.board import Board
from dudo._engine.compiling import as_int, kernel, routine
from dudo._engine.desk import NOWHERE, REAL, SHADOW, Desk, fill, set_reach, start_reach
from dudo._engine.lanes import claim_next, row_at
from dudo._engine.matching import begin_iteration
from dudo._engine.tasks import SPLIT, WHOLE, Tasks, take_task
from dudo._engine.tree import ROOT, Tree
from dudo._engine.walk import walk

TASKS = 3  # the phase between SPLIT and JOIN


@routine
def _assign(tree: Tree, desk: Desk, seat: int, kind: int, surveying: bool, phase: int) -> None:
    job = desk.job
    job.seat, job.kind, job.surveying, job.phase, job.task = seat, kind, surveying, phase, 0
    job.honest = tree.settings.honest if kind == REAL else 1.0
    job.deterrent = tree.settings.deterrent if kind == REAL else 0.0


@routine
def _deal(board: Board, tree: Tree, desk: Desk) -> None:
    job = desk.job
    for seat in range(board.facts.seats):
        for kind in range(2):
            if seat == job.seat:
                needed = kind == job.kind and (job.surveying != 0 or tree.settings.complete != 0)
            else:
                needed = tree.plays[seat, kind] and not (kind == SHADOW and job.kind == SHADOW)
            desk.at[seat, kind] = start_reach(seat, kind) if needed else NOWHERE
            if needed:
                set_reach(desk, start_reach(seat, kind), row_at(board.prior, seat), board.width[seat])


@routine
def _largest_first(tree: Tree, tasks: Tasks) -> None:
    for task in range(tasks.count[0]):
        place, size = task, tree.nodes[tasks.node[task]].size
        while place and tree.nodes[tasks.node[tasks.order[place - 1]]].size < size:
            tasks.order[place] = tasks.order[place - 1]
            place -= 1
        tasks.order[place] = task


@kernel
def run(
    board: Board, tree: Tree, desk: Desk, tasks: Tasks, rounds: int, surveying: bool, phase: int, first: int, last: int
) -> None:
    """Walk `rounds` times for each strategy numbered from `first` to before `last`, as 2 * seat + kind."""
    top = as_int(0)
    for _ in range(rounds):
        if first == 0 and not surveying and phase in (WHOLE, SPLIT):
            begin_iteration(tree)
        for strategy in range(first, last):
            seat, kind = strategy // 2, strategy % 2
            if not tree.plays[seat, kind]:
                continue
            _assign(tree, desk, seat, kind, surveying, as_int(WHOLE) if phase == TASKS else phase)
            if phase == SPLIT:
                tasks.count[0] = tasks.claimed[0] = 0
            while True:
                node, out = as_int(ROOT), row_at(desk.values, 0)
                if phase == TASKS:
                    claimed = claim_next(row_at(tasks.claimed, 0))
                    if claimed >= tasks.count[0]:
                        break
                    task = tasks.order[claimed]
                    node, out = tasks.node[task], row_at(tasks.value, task)
                    take_task(board, desk, tasks, task)
                else:
                    _deal(board, tree, desk)
                fill(out, 0, board.width[seat])
                desk.job.reached = desk.job.fetched = 0
                walk(board, tree, desk, tasks, node, top, top + 1, out)
                if phase != TASKS:
                    break
            if phase == SPLIT:
                _largest_first(tree, tasks)
