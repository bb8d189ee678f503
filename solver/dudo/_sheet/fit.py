"""Choose a sheet's numbers to win the most from modelled people and, in a duel, to keep to the tablebase's moves."""

from collections.abc import Callable, Mapping

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, wild_of
from dudo._sheet.perfect import closer_to_perfect
from dudo._sheet.sheet import Sheet
from dudo._sheet.trial import Trial
from dudo._storage.tablebase import covers

MOST_DICE = 8  # A column for each count must fit across the page.
_LAPS = 4000  # trades the wait against the luck of the deals
_WORTH_A_CHANGE = 0.002  # a round; less could be the luck of the deals


def fit_sheet(game: Game, laps: int = _LAPS, progress: Callable[[str], object] | None = None) -> Sheet:
    """The sheet for a game. A search against people plays `laps` rounds for each seat with each sheet that it tries."""
    if max(game.dice) > MOST_DICE:
        raise DudoError(f"a sheet has room for {MOST_DICE} dice a player, not {max(game.dice)}: try `dudo advise`")
    if progress:
        progress("trying numbers against people")
    sheet = _best_against_people(game, Trial(game, laps, seed=0))
    return closer_to_perfect(sheet) if covers(game) else sheet


def _best_against_people(game: Game, trial: Trial) -> Sheet:
    """Start from a fair share of the unseen dice, and change one number at a time for as long as that helps.

    What a reader wins depends only on the numbers for its own count of dice, so one trial tries every count's.
    """
    counts = sorted(set(game.dice), reverse=True)
    readers = np.array([counts.index(dice) for dice in game.dice])[trial.reader]
    unseen = sum(game.dice) - np.array(counts)
    # A reader never calls a bid that its own dice prove, and always one that they refute.
    least = np.array([0, 1, 1])
    most = unseen[:, None] + least
    steps = [sign * step for step in np.eye(len(least), dtype=np.int64) for sign in (-1, 1)]
    tried: dict[tuple[bytes, bool], np.ndarray] = {}

    def wins(needs: np.ndarray, trusts_bidder: bool) -> np.ndarray:
        key = needs.tobytes(), trusts_bidder
        if key not in tried:
            payoffs, _ = trial.play(sheet_with_needs(game, dict(zip(counts, needs, strict=True)), trusts_bidder))
            tried[key] = np.bincount(readers, payoffs) / np.bincount(readers)
        return tried[key]

    def improve(needs: np.ndarray, trusts_bidder: bool) -> np.ndarray:
        before = np.empty(0)
        while not np.array_equal(needs, before):
            before = needs
            for step in steps:
                changed = (needs + step).clip(least, most)
                better = wins(changed, trusts_bidder) > wins(needs, trusts_bidder) + _WORTH_A_CHANGE
                needs = np.where(better[:, None], changed, needs)
        # Chance must not make a reader slower to call with fewer unseen dice, or on a bid that wild dice do not help.
        calls = np.minimum.accumulate(np.maximum.accumulate(needs[:, 1:], axis=0), axis=1)
        return np.column_stack([needs[:, 0], calls])

    trusting = improve(np.array([_fair_needs(game, each) for each in unseen]).clip(least, most), True)
    plain = improve(trusting, False)
    trusts_bidder = bool((wins(trusting, True) - wins(plain, False))[readers].mean() > _WORTH_A_CHANGE)
    return sheet_with_needs(game, dict(zip(counts, trusting if trusts_bidder else plain, strict=True)), trusts_bidder)


def sheet_with_needs(game: Game, needs: Mapping[int, np.ndarray], trusts_bidder: bool) -> Sheet:
    """A sheet whose quantities are the reader's own dice plus a need. `needs` are by the reader's count of dice."""
    least = bidding_of(game).lowest_on_each_face(0)[0].quantity
    quantities = np.maximum(np.arange(game.dice[0] + 1) + needs[game.dice[0]][0], least)
    openings = (quantities - 1) * game.faces + np.arange(game.faces + 1)[:, None] - 1
    call_from = {dice: np.arange(dice + 1) + row[1:, None] for dice, row in needs.items()}
    return Sheet(game, openings, call_from, trusts_bidder)


def _fair_needs(game: Game, unseen: int) -> np.ndarray:
    """By the odds alone, how many of the unseen dice a bid needs: to open with, to call, and to call if unaided."""
    fair, fair_unaided = unseen * (2 if wild_of(game) else 1) // game.faces, unseen // game.faces
    return np.array([fair - 1, fair + 2, fair_unaided + 2])
