"""Index many slices of a flat array at once, such as the edges of many nodes."""

import numpy as np


def runs(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The ranges `start : start + count`, one after another."""
    return np.repeat(starts - run_starts(counts), counts) + np.arange(counts.sum())


def run_starts(counts: np.ndarray) -> np.ndarray:
    """Where each run begins, if runs of these lengths lie end to end."""
    return np.cumsum(counts) - counts


def run_numbers(counts: np.ndarray) -> np.ndarray:
    """Which run each place belongs to, likewise."""
    return np.repeat(np.arange(len(counts)), counts)
