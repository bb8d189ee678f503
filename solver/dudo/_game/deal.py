"""The hands that a seat can hold: sorted multisets, each with its chance."""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Deal:
    """One seat's hands. Shared between equal games, so never write to the arrays."""

    hands: tuple[tuple[int, ...], ...]  # in lexicographic order
    index: dict[tuple[int, ...], int]
    prior: NDArray[np.float64]  # [hand]
    # [row, hand]: the dice that count for a bid. `Bidding.count_row` gives the row: face - 1, or faces + face - 1
    # once the wild face has stopped being wild. Only rules under which it can stop have those rows.
    matches: NDArray[np.int32]


def count_hands(dice: int, faces: int) -> int:
    """How many different hands there are, without listing them."""
    return math.comb(dice + faces - 1, dice)


@lru_cache(maxsize=128)
def build_deal(dice: int, faces: int, wild: int, wild_until_bid: bool = False) -> Deal:
    """Every hand of `dice` dice. `wild` is the wild face, or 0."""
    hands = tuple(combinations_with_replacement(range(1, faces + 1), dice))
    rolled = np.array(hands, dtype=np.int8)
    showing = np.array([(rolled == face).sum(axis=1) for face in range(1, faces + 1)], dtype=np.int32)
    factorial = np.array([float(math.factorial(n)) for n in range(dice + 1)])
    orderings = factorial[dice] / factorial[showing].prod(axis=0)

    matches = showing.copy()
    if wild:
        matches += showing[wild - 1]
        matches[wild - 1] = showing[wild - 1]  # a wild die counts once for a bid on its own face
        if wild_until_bid:
            matches = np.concatenate([matches, showing])
    return Deal(hands, {hand: n for n, hand in enumerate(hands)}, orderings / float(faces) ** dice, matches)
