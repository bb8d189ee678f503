"""Remove a solution's tiny probabilities."""

from dataclasses import replace
from numbers import Real

import numpy as np

from dudo._errors import DudoError
from dudo._game.notation import quote
from dudo._policy.runs import run_numbers, run_starts
from dudo._policy.solution import Solution
from dudo._policy.strategy import reach_of, trees_of
from dudo._policy.tree import NONE, PolicyTree

DEFAULT_BELOW = 1e-3


def clean(solution: Solution, below: float = DEFAULT_BELOW) -> Solution:
    """The solution without its tiny probabilities, measured again by exact best responses.

    An average strategy keeps a trace of every move that CFR ever tried. This drops those moves, and the decisions that
    only they led to. The exploitability may rise or fall. An exact solution has no such traces, and is returned as is.

    Args:
        below: A hand's moves with a smaller probability are dropped, and its others scaled up to make 1. Its
            likeliest move always stays.
    """
    if not isinstance(solution, Solution):
        raise DudoError(f"expected a solution from dudo.solve or dudo.load, not a {type(solution).__name__}")
    below = check_below(below)
    if solution.exact_value is not None:
        return solution
    from dudo._solve.result import with_policies

    for table in solution.locks.values():  # A lock keeps all its moves.
        below = min(below, table.probabilities[table.probabilities > 0].min() / 2)
    target = solution.settings.get("target")
    seats = zip(trees_of(solution.strategy), reach_of(solution.strategy), strict=True)
    cleaned = with_policies(solution, [_cleaned(policy, prior, below) for policy, prior in seats])
    converged = target is not None and cleaned.exploitability <= target
    return replace(cleaned, converged=converged, settings=solution.settings | {"cleaned_below": below})


def check_below(below: object) -> float:
    if isinstance(below, bool) or not isinstance(below, Real) or not 0 <= float(below) <= 1:
        raise DudoError(f"the probability to clean below must be a number from 0 to 1, not {quote(below)}")
    return float(below)


def _cleaned(policy: PolicyTree, prior: np.ndarray, below: float) -> PolicyTree:
    """Copy the tree a depth at a time, which is far faster than by nodes. Bids that share a child still do."""
    hands, width = len(prior), policy.weights.shape[1]
    nodes, reach = np.zeros(1, np.int64), prior[None].astype(policy.weights.dtype)  # reach: [node, hand]
    counts, owns, moves, children, masses, weights = [], [], [], [], [], [policy.weights[:0]]
    numbered = 1
    while len(nodes):
        count = policy.first[nodes + 1] - policy.first[nodes]
        starts, parent = run_starts(count), run_numbers(count)
        place = np.arange(len(parent)) - starts[parent]  # of each edge among its node's
        own = policy.row[nodes[0]] != NONE
        if own:
            shares = _without_tiny(policy.weights[policy.row[nodes][parent] + place, :hands], starts, parent, below)
            kept = shares.any(axis=1)
            parent, place, shares = parent[kept], place[kept], shares[kept]
            weights.append(np.pad(shares, ((0, 0), (0, width - hands)), constant_values=1))
            reach, source = reach[parent] * shares, np.arange(len(parent))
        else:
            source = parent
        edges, mass = policy.first[nodes][parent] + place, reach.sum(axis=1, dtype=np.float64)[source]
        goes_on = (policy.child[edges] != NONE) & (mass > 0)
        counts.append(np.bincount(parent, minlength=len(nodes)))
        owns.append(np.full(len(nodes), own))
        nodes, first_edge, number = np.unique(policy.child[edges[goes_on]], return_index=True, return_inverse=True)
        child = np.full(len(edges), NONE)
        child[goes_on] = numbered + number
        numbered, reach = numbered + len(nodes), reach[source[goes_on][first_edge]]
        moves.append(policy.move[edges])
        children.append(child)
        masses.append(mass)

    count, own = np.concatenate(counts), np.concatenate(owns)
    row = np.where(own, np.cumsum(count * own) - count, NONE)
    indices = np.append(0, np.cumsum(count)), row, np.concatenate(moves), np.concatenate(children)
    first, row, move, child = (each.astype(np.int32) for each in indices)
    return PolicyTree(first, row, move, child, np.concatenate(masses), np.concatenate(weights))


def _without_tiny(weights: np.ndarray, starts: np.ndarray, parent: np.ndarray, below: float) -> np.ndarray:
    """`[edge, hand]` probabilities, from weights whose nodes start at `starts`. `parent[edge]` is an edge's node."""
    least = np.minimum(below * np.add.reduceat(weights, starts), np.maximum.reduceat(weights, starts))
    weights = np.where(weights >= least[parent], weights, 0)
    return weights / np.add.reduceat(weights, starts)[parent]
