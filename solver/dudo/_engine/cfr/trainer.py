"""One tree in training: its memory, its threads, and when it grows."""

from collections.abc import Sequence
from concurrent.futures import Executor

import numpy as np

from dudo._engine.cfr.freeze import freeze
from dudo._engine.cfr.gadget import Gadget
from dudo._engine.cfr.packing import live_vectors, repack
from dudo._engine.cfr.passes import ALONE, HELPING, LEADING, run
from dudo._engine.cfr.seeding import seed_tree
from dudo._engine.cfr.tasks import CLOSED, SMALLEST_TASK, Tasks
from dudo._engine.cfr.walk import WORK_PER_NODE
from dudo._engine.growth.candidates import DROP, LOWEST_ON_FACE, SPARE_ROWS
from dudo._engine.growth.expand import complete, expand, most_added_by_a_candidate, prune
from dudo._engine.growth.locks import plant_locks
from dudo._engine.growth.thresholds import Thresholds
from dudo._engine.jit.simd import LANES
from dudo._engine.tables import GameTables
from dudo._engine.tree import NODE, ROOT, Tree
from dudo._engine.workspace import RESTRICTED, Workspace, count_reaches
from dudo._policy.tree import NONE, PolicyTree

_REPACK_FROM = 8_000  # vectors; a smaller tree is in the processor's cache anyway
_REPACK_COMPLETE_FROM = 100_000  # vectors; a smaller complete tree is swept, or is not worth compiling for
_REPACK_AT = 1.15  # growth since the last repacking; more spares copying, and slows the walks
_CROWDED = 0.9  # the share of the budget from which moves must do more to earn their place
_PRESSURE_STEP = 1.05  # for each expansion pass; more reacts sooner, and overshoots
_LEAST_QUOTA = 60  # new restricted moves that even the smallest tree may get in one expansion pass
_SEEDED_PER_EDGE = 16  # a bound on the moves that a policy's edge brings: copies of a shared answer, and replies
_EXPLOITER_FIRST = 10  # walks of a seeded duel's exploiter alone
_SPLIT_FROM = 100_000  # the work of a walk; threads do not pay for a smaller one, or for six times that in a duel
_PARTS, _PART_SIZE = (8, 128), 1_000_000  # the largest task is one such part of the tree


class Trainer:
    """Runs CFR on one tree. With thresholds the tree starts small and grows; without, it is complete."""

    def __init__(
        self, tables: GameTables, tree: Tree, thresholds: Thresholds | None, memory: int, paired: bool
    ) -> None:
        """A `paired` tree is one of a duel's two, which are trained side by side."""
        self.tables, self.tree, self._memory, self._paired = tables, tree, memory, paired
        self.steer(thresholds)
        self.full = False  # whether the tree has reached its memory budget
        self.pressure = 1.0  # how much the budget has raised the thresholds
        self.settling = False  # whether its restricted strategies get no new moves
        self._headroom = most_added_by_a_candidate(tables)
        self._tasks = Tasks(tables, 0)
        self._workspaces = [Workspace(tables, 16, 160, 1024)]
        self._work_done, self._work_per_node = 0, int(tables.width.max()) + WORK_PER_NODE
        self.gadget: Gadget | None = None

    @property
    def work(self) -> int:
        return self._work_done + sum(int(workspace.job["work"]) for workspace in self._workspaces)

    @property
    def size(self) -> int:
        """The work of an iteration that skips nothing."""
        return int(self.tree.nodes["size"][ROOT]) * self._work_per_node * len(self.tables.width)

    def steer(self, thresholds: Thresholds | None) -> None:
        self._thresholds = thresholds
        if thresholds:
            thresholds.apply(self.tree.settings)

    def plant(self, first_moves: Sequence[int] = ()) -> None:
        """Give an empty tree its first moves: the lowest bid on each face, those named, and the locked ones."""
        tables, tree = self.tables, self.tree
        if self._thresholds is None:
            complete(tables, tree)
            if tree.used["vectors"] > _REPACK_COMPLETE_FROM:
                self.repack()
        else:
            self._add_at_root([*(LOWEST_ON_FACE - face for face in range(int(tables.facts["faces"]))), *first_moves])
        if len(tables.lock_row):
            # Each move may bring a call and a reply on each face, for both kinds of strategy.
            moves_fixed = int((tables.lock_row != NONE).sum() + (tables.lock_next != NONE).sum())
            nodes = moves_fixed * (int(tables.facts["faces"]) + 3)
            vectors = nodes * 2 * int(tables.width.max()) // LANES
            tree.resize(len(tree.nodes) + nodes, tree.room[1] + vectors)
            plant_locks(tables, tree)
        self.fit_workspaces(1)

    def seed(self, policies: Sequence[PolicyTree], age: int) -> None:
        """Make a tree that has just been planted hold these policies, as if `age` iterations had led to them."""
        tree, (spare_nodes, spare_vectors) = self.tree, self._headroom
        tree.used["iteration"] = age - 1
        if self._thresholds:  # Room that is never written takes no memory.
            slots = sum(len(policy.move) for policy in policies) * _SEEDED_PER_EDGE
            vectors = min(
                slots * int(self.tables.width.max()) // LANES, self._memory // tree.pool[:, :LANES].nbytes // 2
            )
            tree.resize(len(tree.nodes) + min(slots, vectors) + spare_nodes, tree.room[1] + vectors + spare_vectors)
        nodes, vectors = tree.room
        seed_tree(self.tables, tree, policies, (nodes - spare_nodes, vectors - spare_vectors))
        self.fit_workspaces(1)
        if self._paired:  # The strategies say nothing of the exploiter's play after its deviations, so it learns first.
            self.repack()
            exploiter = int(np.flatnonzero(tree.plays.ravel() * np.array([0, 1, 0, 1]))[0])
            for _ in range(_EXPLOITER_FIRST):
                run(self.tables, tree, self._workspaces[0], self._tasks, ALONE, 1, False, exploiter, exploiter + 1)

    def explore_openings(self, tremble: np.ndarray) -> None:
        """Hold each first move that has a `tremble[move]`, and grow as if it were played that much more often."""
        self.tree.opening_tremble[:] = tremble
        if tremble.any():
            self._add_at_root(np.flatnonzero(tremble).tolist(), must=False)
            self.fit_workspaces(1)

    def first_move_values(self, tables: GameTables) -> tuple[list[int], np.ndarray]:
        """The first decision's restricted moves, and their counterfactual values `[move, padded hands]`.

        The other seats play their averages, and the mover goes on as well as it can. `tables` gives the payoffs.
        """
        nodes, workspace, seat = self.tree.nodes, self._workspaces[0], int(self.tree.nodes["seat"][ROOT])
        moves, child = [], nodes["child"][ROOT]
        while child != NONE:
            moves += [int(nodes["move"][child])] * int(nodes["slot"][child, RESTRICTED] != NONE)
            child = nodes["sibling"][child]
        run(tables, self.tree, workspace, self._tasks, ALONE, 1, True, 2 * seat, 2 * seat + 1)
        return moves, workspace.values[4 : 4 + len(moves), : tables.width[seat]].astype(np.float64)

    def step(self, iterations: int, helpers: Executor | None = None, threads: int = 1) -> None:
        while iterations:
            thresholds = self._thresholds
            until_expansion = thresholds.until_expansion(int(self.tree.used["iteration"])) if thresholds else iterations
            batch = min(iterations, until_expansion)
            self._walk(batch, False, helpers, threads)
            iterations -= batch
            if thresholds and batch == until_expansion:
                self._grow(thresholds, helpers, threads)

    def freeze(self, seat: int, kind: int, row: int, shared: bool) -> PolicyTree:
        """`shared` says that other threads may be freezing this tree's other seats."""
        workspace = Workspace(self.tables, int(self.tree.used["depth"]), 4) if shared else self._workspaces[0]
        return freeze(self.tables, self.tree, workspace, seat, kind, row)

    def repack(self) -> None:
        repack(self.tables, self.tree)

    def fit_workspaces(self, count: int, candidates: int = 0) -> None:
        """Have at least `count` workspaces, large enough for the tree as it is now."""
        workspace, used = self._workspaces[0], self.tree.used
        faces = self.tables.facts.item()[1]
        depth, rows = int(used["depth"]) + 1, int(used["value_rows"]) + faces + SPARE_ROWS
        fits = (
            count_reaches(self.tables, depth) <= len(workspace.reach)
            and rows <= len(workspace.values)
            and candidates <= len(workspace.candidates)
        )
        if not fits or count > len(self._workspaces):
            self._work_done = self.work
            size = (depth + 4, rows + rows // 2, max(2 * candidates, len(workspace.candidates)))
            self._workspaces = [Workspace(self.tables, *size) for _ in range(max(count, len(self._workspaces)))]

    def _add_at_root(self, moves: Sequence[int], must: bool = True) -> None:
        kinds = np.flatnonzero(self.tree.plays[int(self.tables.facts["seat"])]).tolist()
        self.fit_workspaces(1, len(kinds) * len(moves))
        workspace = self._workspaces[0]
        workspace.candidates[: len(kinds) * len(moves)] = [(np.inf, ROOT, k, move) for k in kinds for move in moves]
        workspace.job["candidates"] = len(kinds) * len(moves)
        self._expand(must)

    def _parts(self) -> int:
        """How finely threads share a walk. It depends on the tree alone, because the order of the sums does."""
        size = self.size // len(self.tables.width)
        if self.gadget or len(self.tables.model_next) or size < _SPLIT_FROM * (6 if self._paired else 1):
            return 1
        return min(max(size // _PART_SIZE, _PARTS[0]), _PARTS[1])

    def _walk(self, rounds: int, expanding: bool, helpers: Executor | None, threads: int) -> None:
        tables, tree, strategies = self.tables, self.tree, self.tree.plays.size
        if self.gadget and not expanding:
            workspace, bounded = self._workspaces[0], 2 * self.gadget.seat + 2
            for _ in range(rounds):
                run(tables, tree, workspace, self._tasks, ALONE, 1, False, 0, bounded)
                self.gadget.update(workspace.values[0])
                run(tables, tree, workspace, self._tasks, ALONE, 1, False, bounded, strategies)
            return
        parts = self._parts()
        if parts == 1:
            run(tables, tree, self._workspaces[0], self._tasks, ALONE, rounds, expanding, 0, strategies)
            return
        nodes, threads = int(tree.nodes["size"][ROOT]), min(threads, parts) if helpers else 1
        tree.settings["task_size"] = largest = max(1, nodes // parts)
        most_tasks = nodes // (largest // SMALLEST_TASK + 1)
        if most_tasks > len(self._tasks.node):
            self._tasks = Tasks(tables, 2 * most_tasks)
        self.fit_workspaces(threads)
        lead, *others = ((tables, tree, workspace, self._tasks) for workspace in self._workspaces[:threads])
        self._tasks.counters[CLOSED] = 0
        started = [helpers.submit(run, *other, HELPING, 0, expanding, 0, 0) for other in others if helpers]
        try:
            run(*lead, LEADING, rounds, expanding, 0, strategies)
        finally:
            self._tasks.counters[CLOSED] = 1
            for future in started:
                if not future.cancel():
                    future.result()

    def _grow(self, thresholds: Thresholds, helpers: Executor | None, threads: int) -> None:
        thresholds.apply_at(self.tree.settings, int(self.tree.used["iteration"]), self.pressure)
        if self.settling:
            self.tree.settings["least_gain"][RESTRICTED] = np.inf
        count = self._collect_candidates(helpers, threads)

        lead, quota = self._workspaces[0], _LEAST_QUOTA + int(thresholds.quota * self.tree.used["restricted_nodes"])
        if count > quota or self.full or self._parts() > 1 or not self._paired:
            candidates = np.concatenate(
                [workspace.candidates[: workspace.job["candidates"]] for workspace in self._workspaces]
            )
            candidates = candidates[
                np.lexsort((candidates["kind"], candidates["move"], candidates["node"], -candidates["gain"]))
            ]
            costly = (candidates["kind"] == RESTRICTED) & (candidates["move"] != DROP)
            candidates = candidates[~costly | (np.cumsum(costly) <= quota)]
            lead.candidates[: len(candidates)] = candidates
            lead.job["candidates"] = len(candidates)
        all_fitted, used = self._expand(must=False), self.tree.used
        if not all_fitted or (used["vectors"] > _REPACK_FROM and used["vectors"] > _REPACK_AT * used["packed"]):
            self.repack()
        if self.full:
            crowded = live_vectors(self.tables, self.tree).sum() > _CROWDED * self.tree.room[1]
            self.pressure = (
                min(self.pressure * _PRESSURE_STEP, 1e12) if crowded else max(1.0, self.pressure / _PRESSURE_STEP)
            )
        self.fit_workspaces(1)

    def _collect_candidates(self, helpers: Executor | None, threads: int) -> int:
        while True:
            for workspace in self._workspaces:
                workspace.job["candidates"] = 0
            self._walk(1, True, helpers, threads)
            count = sum(int(workspace.job["candidates"]) for workspace in self._workspaces)
            if count <= len(self._workspaces[0].candidates):
                return count
            self.fit_workspaces(1, count)

    def _expand(self, must: bool) -> bool:
        """Add and drop the candidates. Returns whether there was room for all."""
        workspace, tree, (spare_nodes, spare_vectors) = self._workspaces[0], self.tree, self._headroom
        done, count = 0, int(workspace.job["candidates"])
        while True:
            nodes, vectors = tree.room
            done = expand(self.tables, tree, workspace, done, nodes - spare_nodes, vectors - spare_vectors)
            if done == count or not self._enlarge(must):
                break
        prune(tree, workspace)
        return done == count

    def _enlarge(self, must: bool) -> bool:
        """Make room for another candidate, if the budget allows. Pages that are never written take no memory."""
        tree, (spare_nodes, spare_vectors) = self.tree, self._headroom
        (nodes, vectors), used = tree.room, tree.used
        if used["vectors"] <= vectors - spare_vectors:
            tree.resize(int(1.5 * nodes) + 2 * spare_nodes, vectors)
            return True
        allowed = self._memory / float(used["nodes"] * NODE.itemsize + tree.filled.nbytes)
        if allowed < 1.3 and not must:
            self.full = True
            return False
        # The last step takes all of the budget, while the old pool and its copy still fit in it together.
        tree.resize(nodes, int(used["vectors"] * (2.0 if allowed > 4 else max(allowed, 1.0))) + 2 * spare_vectors)
        return True
