"""From a CFR solution of a duel to an exact one."""

import math
import time
from collections.abc import Callable
from dataclasses import replace

from dudo._policy.solution import ExactPlay, Solution
from dudo._policy.strategy import trees_of
from dudo._solve.driver import Progress
from dudo._solve.exact.payoffs import WholePayoffs
from dudo._solve.exact.plans import RealizationPlan, plan_of, policy_of
from dudo._solve.exact.program import Program
from dudo._solve.exact.proof import guarantee
from dudo._solve.limits import Limits
from dudo._solve.progress import Interrupt
from dudo._solve.result import with_policies

_LIKELY = 1e-3  # The programs start with what CFR plays this often. Lower gives larger programs, but fewer of them.
_AGREE = 1e-12  # Once the two programs' values are this close, a proof in fractions is worth trying.


def finish_exactly(
    start: Solution, limits: Limits, seconds: float, progress: Callable[[Progress], object] | None
) -> Solution:
    """An equilibrium with its proved value; failing that, the least exploitable strategy found in these `seconds`."""
    began = time.perf_counter()
    deadline = began + seconds
    with Interrupt() as interrupt:
        interrupt.pressed = start.stopped == "interrupted"

        def report(low: float, high: float) -> None:
            gap, spent = max(high - low, 0.0) / 2, start.seconds + time.perf_counter() - began
            try:
                if progress and gap < start.exploitability:
                    progress(Progress(start.iterations, spent, gap, (low, high)))
            except KeyboardInterrupt:
                interrupt.pressed = True

        search = _Search(start, lambda: interrupt.pressed or time.perf_counter() > deadline)
        best = search.run(report)
    stopped = "interrupted" if interrupt.pressed else "seconds" if time.perf_counter() > deadline else "rounding"
    return replace(
        best,
        converged=best.exploitability <= (limits.target or 0),
        stopped=stopped if best.exact_value is None else "exact",
        seconds=start.seconds + time.perf_counter() - began,
        settings=start.settings | {"target": limits.target, "seconds": limits.seconds, "exact": True},
    )


class _Search:
    """Column generation: each seat's program gets the sequences that the duals of the other's play.

    Once neither gets any, each program has the other's best answer among its own strategies, so their values agree.
    """

    def __init__(self, start: Solution, must_stop: Callable[[], bool]) -> None:
        self._start, self._must_stop = start, must_stop
        self._payoffs = [WholePayoffs(start.game, seat) for seat in range(2)]
        self._programs = [Program(payoffs, must_stop) for payoffs in self._payoffs]
        self._guarantees = [-math.inf, -math.inf]
        self._plans: dict[int, RealizationPlan] = {}  # by seat, from its last finished solve

    def run(self, report: Callable[[float, float], None]) -> Solution:
        game, programs = self._start.game, self._programs
        for seat, policy in enumerate(trees_of(self._start.strategy)):
            if not self._must_stop():
                programs[seat].allow(plan_of(game, seat, policy, _LIKELY))
            if not self._solve(seat):
                return self._start
        seat, idle = 0, 0
        while idle < 2:
            if not idle:
                report(self._guarantees[0], -self._guarantees[1])
                if -sum(self._guarantees) < _AGREE and (proved := self._proved()):
                    return proved
            if not programs[seat].allow(programs[1 - seat].opposing_plan()):
                idle += 1
            elif self._solve(seat):
                idle = 0
            else:
                return self._unproved()
            seat = 1 - seat
        return self._proved() or self._unproved()

    def _solve(self, seat: int) -> bool:
        value = None if self._must_stop() else self._programs[seat].solve()
        if value is not None:
            self._guarantees[seat], self._plans[seat] = value, self._programs[seat].plan()
        return value is not None

    def _proved(self) -> Solution | None:
        """The present vertices in fractions, if best responses in the whole game show that they are optimal."""
        found = []
        for payoffs, program in zip(self._payoffs, self._programs, strict=True):
            if (plan := program.exact_plan()) is None:
                return None
            policy, mixed = policy_of(payoffs.game, payoffs.seat, plan)
            found.append((policy, mixed, guarantee(payoffs, policy, mixed)))
        policies, fractions, (value, other_value) = zip(*found, strict=True)
        if value + other_value != 0:
            return None
        return replace(
            with_policies(self._start, policies),
            values=(float(value), float(other_value)),
            gains=(0.0, 0.0),
            exploitability=0.0,
            _exact=ExactPlay(value, fractions),
        )

    def _unproved(self) -> Solution:
        policies = [policy_of(self._start.game, seat, self._plans[seat])[0] for seat in range(2)]
        return min(self._start, with_policies(self._start, policies), key=lambda solution: solution.exploitability)
