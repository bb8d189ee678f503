"""CFR one step at a time."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

from dudo._game.game import Game, as_game
from dudo._game.notation import History
from dudo._policy.solution import Solution
from dudo._policy.strategy import Strategy
from dudo._policy.subgame_strategy import Givens, from_opening, strategy_of
from dudo._policy.tree import PolicyTree
from dudo._solve.algorithm import Algorithm
from dudo._solve.givens import check_givens, subgame_to_solve
from dudo._solve.limits import Limits, check_count
from dudo._solve.progress import Interrupt
from dudo._solve.setup import Setup, choose_setup


class Solver:
    """The iterations that `solve` runs, under your control. The arguments are those of `solve`.

    A copied or unpickled solver is independent of the original.
    """

    def __init__(
        self,
        game: Game,
        algorithm: Algorithm | str | None = None,
        tree: str = "auto",
        *,
        start: History = (),
        ranges: Sequence[ArrayLike | None] | None = None,
        locks: Mapping[Any, Any] | None = None,
        memory: int | str | None = None,
        threads: int | None = None,
        seed: int = 0,
    ) -> None:
        game = as_game(game)
        givens = check_givens(game, start, ranges, locks)
        subgame = subgame_to_solve(game, None, givens)
        turn = subgame.state, subgame.seat
        self._begin(game, givens, choose_setup(game, algorithm, tree, memory, threads, seed=seed, turn=turn))

    def _begin(self, game: Game, givens: Givens | None, setup: Setup) -> None:
        from dudo._solve.driver import warmed_driver

        self.game, self._givens = game, givens
        self._driver = warmed_driver(subgame_to_solve(game, None, givens), setup)

    def _strategy(self, policies: Sequence[PolicyTree]) -> Strategy:
        return strategy_of(self.game, from_opening(policies, self._givens), self._givens)

    def __getstate__(self) -> tuple[Any, ...]:
        return (self.game, self._givens, self._driver.setup), self._driver.snapshot()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._begin(*state[0])
        self._driver.restore(*state[1])

    def __repr__(self) -> str:
        return f"<Solver of {self.game!r}: {self._driver.setup.algorithm}, {self.iterations:,} iterations>"

    @property
    def iterations(self) -> int:
        """How many have been run."""
        return self._driver.iterations

    def step(self, iterations: int = 1) -> None:
        """Run more iterations. After Ctrl-C the solver is still whole, and can go on."""
        goal = self.iterations + check_count("iterations", iterations, least=0)
        with Interrupt() as interrupt:

            def stop_if_pressed() -> None:
                if interrupt.pressed:
                    raise KeyboardInterrupt

            self._driver.train(Limits(iterations=goal), after_batch=stop_if_pressed)

    def solution(self) -> Solution:
        """The best strategy that has been measured, the present average included, as `solve` would return it."""
        from dudo._solve.result import solution_of

        driver = copy.copy(self._driver)  # Measuring must not change what `average` gives later.
        driver.curve, limits = list(driver.curve), Limits(iterations=self.iterations)
        return solution_of(driver, limits, driver.run(limits), self._givens)

    @property
    def average(self) -> Strategy:
        """A copy of the average strategy, which is the one that converges.

        Once a grown tree has restarted, it is the best earlier average for as long as that is less exploitable.
        """
        driver = self._driver
        return self._strategy(driver.average().policies if driver.has_restarted else driver.state.policies())

    @property
    def average_iteration(self) -> int:
        """The iteration that `average` comes from."""
        return self._driver.average().iterations

    @property
    def current(self) -> Strategy:
        """A copy of the strategy that the next iteration will play."""
        return self._strategy(self._driver.state.policies(current=True))

    @property
    def exploitability(self) -> float:
        """Of `average`, by exact best responses."""
        return self._driver.average().exploitability
