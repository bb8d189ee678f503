"""Openings that a duel's restricted strategy has yet to learn.

A low opening pays only once a large subtree after it is played well, which looking one move ahead never shows. But
the same seat's exploiter, in the other tree, has that subtree, and opens much as an equilibrium would.
"""

import numpy as np

from dudo._engine.jit.simd import LANES
from dudo._engine.tables import GameTables
from dudo._engine.tree import AVERAGE, ROOT, Tree
from dudo._engine.workspace import EXPLOITER, RESTRICTED
from dudo._policy.tree import NONE


def lagging_openings(tables: GameTables, restricted: Tree, exploiter: Tree, least: float) -> np.ndarray:
    """`[move]`: how much more often the first seat's exploiter makes a bid, or 0 if that is not over `least`."""
    lag = _chances(tables, exploiter, EXPLOITER) - _chances(tables, restricted, RESTRICTED)
    lag[tables.facts["bids"] :] = 0
    return np.where(lag > least, lag, 0.0)


def _chances(tables: GameTables, tree: Tree, kind: int) -> np.ndarray:
    """`[move]`, in the average strategy at the root."""
    nodes, width, weights = tree.nodes, tables.width[tables.facts["seat"]], np.zeros(len(tree.opening_tremble))
    child = nodes["child"][ROOT]
    while child != NONE:
        if (slot := int(nodes["slot"][child, kind])) != NONE:
            weights[nodes["move"][child]] = tree.pool[AVERAGE, slot * LANES :][:width].sum(dtype=np.float64)
        child = nodes["sibling"][child]
    return weights / (weights.sum() or 1.0)
