"""One seat's sequence-form linear program, in which it may play only some sequences and its opponent any.

The seat calls wherever it is allowed nothing else. There are two kinds of column:

    reach[sequence, own hand]       the chance that the hand makes its moves of the sequence
    worth[history, opposing hand]   what the seat gets from that turn of the opponent's on

and two kinds of row, each with zero on the right:

    flow[history, own hand]         the moves at a turn share at most the reach that comes there; the rest calls
    reply[sequence, opposing hand]  a turn is worth no more than the move that ends the sequence

The duals of the reply rows are a best strategy for the opponent against the sequences allowed.
"""

from collections import defaultdict
from collections.abc import Callable

import highspy
import numpy as np

from dudo._policy.tree import NONE
from dudo._solve.exact.payoffs import WholePayoffs
from dudo._solve.exact.plans import RealizationPlan, Sequence
from dudo._solve.exact.vertex import Entries, exact_vertex

_PLAYED = 1e-12  # A smaller reach is a rounding error of HiGHS.
_OPTIONS: dict[str, str | float] = {
    "solver": "ipx",  # Interior point is the fastest from nothing. Later solves start from the last basis,
    "simplex_strategy": 4,  # which new columns leave feasible for the primal simplex method.
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
}


class _Numbering:
    """Numbers rows or columns by kind, sequence and hand, in the order in which they are first wanted."""

    def __init__(self) -> None:
        self.kinds: list[str] = []  # by number
        self.given: dict[str, dict[Sequence, np.ndarray]] = defaultdict(dict)

    def __call__(self, kind: str, sequence: Sequence, wanted: np.ndarray) -> np.ndarray:
        """`[hand]`: the numbers, with new ones for the `wanted` hands that had none, and NONE for the rest."""
        if sequence not in self.given[kind]:
            self.given[kind][sequence] = np.full(len(wanted), NONE)
        numbers = self.given[kind][sequence]
        new = np.flatnonzero(wanted & (numbers == NONE))
        numbers[new] = len(self.kinds) + np.arange(len(new))
        self.kinds += [kind] * len(new)
        return numbers


class Program:
    """Maximises what the seat gets from a perfect opponent. It only ever grows, so HiGHS keeps its basis."""

    def __init__(self, payoffs: WholePayoffs, must_stop: Callable[[], bool]) -> None:
        self._payoffs, self._bidding = payoffs, payoffs.bidding
        self._rows, self._columns = _Numbering(), _Numbering()
        self._own_moves: dict[Sequence, set[int]] = defaultdict(set)
        self._matrix: list[Entries] = []
        self._every_other = np.ones(len(payoffs.other_rolls), bool)
        self._highs = highspy.Highs()
        self._highs.silent()
        self._highs.setMaximize()
        for callback in (self._highs.cbIpmInterrupt, self._highs.cbSimplexInterrupt):
            callback.subscribe(lambda event: event.interrupt(must_stop()))
        for name, value in _OPTIONS.items():
            self._highs.setOptionValue(name, value)

        # The empty sequence has reach 1, and the whole round counts as a reply whose worth is the objective.
        dealt = self._columns("reach", (), np.ones(len(payoffs.rolls), bool))
        round_ = self._columns("round", (), self._every_other)
        entries = [_entries(self._rows("reply", (), self._every_other), round_, 1)]
        self._extend(entries + (self._other_turn(()) if payoffs.seat else []))
        self._highs.changeColsBounds(len(dealt), dealt, np.ones(len(dealt)), np.ones(len(dealt)))
        self._highs.changeColsCost(len(round_), round_, payoffs.other_rolls)

    def allow(self, plan: RealizationPlan) -> bool:
        """Let the seat play whatever `plan` does. Returns whether any of it was new."""
        changed: set[Sequence] = set()  # the turns whose rows change
        for sequence, reach in plan.items():
            hands = reach > _PLAYED
            while sequence:
                before = len(self._columns.kinds)
                if hands.any():
                    self._columns("reach", sequence, hands)
                if len(self._columns.kinds) == before:
                    break
                self._own_moves[sequence[:-1]].add(sequence[-1])
                changed |= {sequence[:-2], sequence[:-1]}
                if sequence[-1] < self._bidding.bids:
                    changed.add(sequence)
                sequence = sequence[:-2]
        entries = []
        for history in sorted(changed):
            entries += self._own_turn(history) if len(history) % 2 == self._payoffs.seat else self._other_turn(history)
        if changed:
            self._extend(entries)
        return bool(changed)

    def solve(self) -> float | None:
        """The most that the seat can guarantee, or None if HiGHS stopped short of it."""
        self._highs.run()
        self._highs.setOptionValue("solver", "simplex")
        if self._highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            return None
        return self._highs.getObjectiveValue() / self._payoffs.deals

    def plan(self) -> RealizationPlan:
        """The seat's strategy at the last solve, in floating point."""
        return self._plan_of(np.array(self._highs.getSolution().col_value))

    def exact_plan(self) -> RealizationPlan | None:
        """The same in fractions, or None if they could not be found."""
        wanted = np.array(self._columns.kinds) == "reach"
        values = exact_vertex(self._highs, Entries.join(self._matrix), wanted)
        return None if values is None else self._plan_of(values)

    def opposing_plan(self) -> RealizationPlan:
        """The opponent's strategy in the duals of the last solve, up to a factor for each hand."""
        duals = np.abs(np.append(self._highs.getSolution().row_dual, 0))
        replies = self._rows.given["reply"].items()
        return {sequence: duals[rows] for sequence, rows in replies if sequence and sequence[-1] != self._bidding.bids}

    def _plan_of(self, values: np.ndarray) -> RealizationPlan:
        values = np.append(values, 0)  # for the hands that are NONE
        return {sequence: values[columns] for sequence, columns in self._columns.given["reach"].items() if sequence}

    def _own_turn(self, history: Sequence) -> list[Entries]:
        """The flow rows. A move also takes its reach out of the call that the opponent's reply counted on."""
        payoffs, call, state = self._payoffs, self._bidding.bids, self._payoffs.state_after(history)
        reaches = self._columns.given["reach"]
        replies = self._rows("reply", history, self._every_other)[:, None]
        entries = []
        for move in sorted(self._own_moves[history]):
            reach = reaches[(*history, move)]
            flow = self._rows("flow" if history else "opening", history, reach != NONE)
            entries.append(_entries(flow, reach, 1))
            if history:
                instead = 0 if move < call else payoffs.ending(state, move, payoffs.seat)
                entries.append(_entries(replies, reach, payoffs.ending(state, call, payoffs.seat) - instead))
        return [*entries, _entries(flow, reaches[history[:-1]], -1)]

    def _other_turn(self, history: Sequence) -> list[Entries]:
        """The reply rows, as if the seat called every bid. Those that others imply are left out."""
        moves, payoffs = self._payoffs.replies(self._payoffs.state_after(history))
        reach = self._columns.given["reach"][history]
        payoffs, reach = payoffs[:, :, reach != NONE], reach[reach != NONE]
        ends = np.array([(*history, move) not in self._own_moves for move in moves])
        needed = np.ones(payoffs.shape[:2], bool)
        needed[ends] = _undominated(payoffs[ends])
        replies = np.array([self._rows("reply", (*history, move), needed[index]) for index, move in enumerate(moves)])
        worth = self._columns("worth", history, self._every_other)
        return [
            _entries(self._rows("reply", history[:-1], self._every_other), worth, -1),
            _entries(replies, worth, 1),
            _entries(replies[:, :, None], reach, -payoffs),
        ]

    def _extend(self, parts: list[Entries]) -> None:
        """Pass the new columns and rows to HiGHS. An entry in an old row and an old column is there already."""
        entries, highs = Entries.join(parts), self._highs
        old_rows, old_columns = highs.getNumRow(), highs.getNumCol()
        in_columns = entries.select((entries.row < old_rows) & (entries.column >= old_columns))
        in_rows = entries.select(entries.row >= old_rows)
        self._matrix += [in_columns, in_rows]

        lower = np.array([0.0 if kind == "reach" else -np.inf for kind in self._columns.kinds[old_columns:]])
        count = len(lower)
        packed = _packed(in_columns.column - old_columns, count, in_columns.row, in_columns.value)
        highs.addCols(count, np.zeros(count), lower, np.full(count, np.inf), *packed)
        # There is nothing to call at the opening, so its moves take the whole reach.
        lower = np.array([0.0 if kind == "opening" else -np.inf for kind in self._rows.kinds[old_rows:]])
        count = len(lower)
        packed = _packed(in_rows.row - old_rows, count, in_rows.column, in_rows.value)
        highs.addRows(count, lower, np.zeros(count), *packed)


def _entries(rows: np.ndarray, columns: np.ndarray, values: np.ndarray | int) -> Entries:
    """The entries of arrays that broadcast together, where both the row and the column exist."""
    entries = Entries(*np.broadcast_arrays(rows, columns, values))
    return entries.select((entries.row != NONE) & (entries.column != NONE) & (entries.value != 0))


def _packed(
    major: np.ndarray, count: int, minor: np.ndarray, values: np.ndarray
) -> tuple[int, np.ndarray, np.ndarray, np.ndarray]:
    """Entries in the compressed form that HiGHS takes: how many, where each row or column starts, index, value."""
    order = np.argsort(major, kind="stable")
    return len(order), np.searchsorted(major[order], np.arange(count)), minor[order], values[order]


def _undominated(payoffs: np.ndarray) -> np.ndarray:
    """`[move, opposing hand]`: whether no other move pays as little against every own hand. Of equals, the last."""
    at_most = (payoffs[:, None] <= payoffs).all(axis=-1)  # [other move, move, opposing hand]
    later = np.tri(len(payoffs), k=-1, dtype=bool)[:, :, None]
    return ~(at_most & (later | ~np.swapaxes(at_most, 0, 1))).any(axis=0)
