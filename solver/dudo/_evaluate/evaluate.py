"""Measuring any policy by best responses."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dudo._errors import DudoError
from dudo._evaluate.bounds import BoundedEvaluation
from dudo._evaluate.exact import ExactEvaluation, MarkovEvaluation, suits_markov
from dudo._evaluate.queries import Queries, TooLargeError, read_policies
from dudo._evaluate.report import Report
from dudo._evaluate.tabulate import policy_trees, tabulate
from dudo._game.game import Game, as_game
from dudo._game.notation import History
from dudo._opponents.kinds import Policy
from dudo._policy.subgame_strategy import Givens, SubgameStrategy
from dudo._solve.givens import check_givens
from dudo._solve.limits import check_count
from dudo._solve.progress import progress_callback

_MOST_SEARCHED = 200_000  # about as many queries as the search for bounds has memory for


def evaluate(
    game: Game,
    strategy: Policy,
    *,
    start: History = (),
    ranges: Sequence[ArrayLike | None] | None = None,
    locks: Mapping[Any, Any] | None = None,
    queries: int | None = None,
    seat: int | None = None,
    head_to_head: bool = False,
    progress: bool | Callable[[Any], object] | None = False,
) -> Report:
    """The values, best responses and exploitability of a policy in the real game: exact, or as proved bounds.

    With `start`, `ranges` or `locks`, they are those of the game with these given, as they are for `solve`. A bot is
    asked again at some decisions, and refused if its answers change.

    Args:
        strategy: Any kind of policy, or the path of a solution or a strategy file, or a list with one for each seat.
        start: The bids so far. Every hand makes them, whatever the policy would do.
        ranges: For each seat, a weight for each of `game.hands(seat)` at the start, or None for a fair roll.
        locks: Play that takes the place of the policy's own, in the forms that `solve` takes. Best responses keep it.
        queries: At how many histories the policy may be asked. Without a budget, the figures are exact, and a
            policy that is too large for that is refused.
        seat: Work out the best response and the leaks of this seat alone.
        head_to_head: Work out only the values, which takes far fewer queries.
        progress: True for a progress bar, or a function. It gets an object with the `queries` so far and, under a
            budget, the `exploitability_bounds`.
    """
    game = as_game(game)
    givens = check_givens(game, start, ranges, locks)
    seats = _responders(game, seat, head_to_head)
    budget = None if queries is None else check_count("queries", queries)
    policies = read_policies(game, strategy)
    with progress_callback(progress, "evaluating") as show:
        asker = Queries(policies, givens, show)
        if not seats and suits_markov(asker, budget):
            report = Report(MarkovEvaluation(asker), seats, asker.count)
        elif budget is None or asker.needs_none:
            report = _exact(asker, seats)
        else:
            report = _within(budget, asker, seats)
        asker.recheck.run()
        asker.report()
    return report


def evaluate_with(game: Game, strategy: Policy, payoffs: np.ndarray | None) -> Report:
    """`evaluate`, exactly, under a match's constant-sum `payoffs`."""
    return Report(ExactEvaluation(tabulate(game, strategy), payoffs), range(game.seats), 0)


def _responders(game: Game, seat: int | None, head_to_head: bool) -> Sequence[int]:
    if seat is None:
        return () if head_to_head else range(game.seats)
    if head_to_head:
        raise DudoError("head to head needs no best response, so it takes no seat: give one or the other")
    game.hands(seat)  # checks the seat
    return (int(seat),)


def _exact(queries: Queries, seats: Sequence[int]) -> Report:
    strategy = policy_trees(queries, seats)
    own_locks: dict[Any, Any] = {}  # A locked solution's move values keep them, even in the real game.
    for seat, policy in enumerate(queries.policies):
        if isinstance(policy.source, SubgameStrategy) and queries.givens is None:
            own_locks |= policy.source.locks_of(seat)
    with_locks = ExactEvaluation(strategy, None, Givens((), None, own_locks)) if own_locks else None
    return Report(ExactEvaluation(strategy, None, queries.givens), seats, queries.count, with_locks)


def _within(budget: int, queries: Queries, seats: Sequence[int]) -> Report:
    if budget > 2 * _MOST_SEARCHED:  # Listing a whole policy is faster and smaller than searching all of it.
        queries.budget = budget - _MOST_SEARCHED
        with contextlib.suppress(TooLargeError):
            return _exact(queries, seats)
    queries.budget = budget
    bounded = BoundedEvaluation(queries, seats)
    for _ in bounded.search():
        queries.bounds = Report(bounded, seats, queries.count).exploitability_bounds
    queries.budget = queries.count
    with contextlib.suppress(TooLargeError):
        return _exact(queries, seats)  # if the answers so far are all that it needs
    return Report(bounded, seats, queries.count)
