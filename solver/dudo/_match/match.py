"""Solving a whole match, and the result."""

# The functions at the end are how the rest of the package reads a match's private fields.
# ruff: noqa: SLF001

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from typing import Any

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, game_from_dict
from dudo._match.results import Entry, MatchProgress, Summary
from dudo._match.seating import (
    Seating,
    fewest_dice_first,
    find_seating,
    is_binary,
    list_outcomes,
    list_seatings,
    map_match,
    outcome_payoffs,
)
from dudo._policy.solution import Solution
from dudo._policy.strategy import Strategy
from dudo._solve.limits import Limits, check_game, check_limits, check_memory
from dudo._storage.archive import write_archive
from dudo._storage.solution import unpack_solution
from dudo._version import __version__

# With four or more players, a match is solved whole unasked only if the product of their dice is at most this.
_SMALL_MATCH = 32

Dice = str | Iterable[int]

MATCH = "match"
STAND_IN = "each player's share of the dice left"
_LIMITS = ("target", "seconds", "iterations")


def solve_match(
    game: Game,
    *,
    target: float | None = None,
    seconds: float | None = None,
    iterations: int | None = None,
    executor: Executor | None = None,
    whole: bool | None = None,
    memory: int | str | None = None,
    progress: bool | Callable[[MatchProgress], object] | None = False,
    resume: str | os.PathLike[str] | None = None,
) -> Match:
    """Solve every table of the match that starts with the round `game`, for every opener.

    It stops at the first limit that is met; with none given, `target=1e-4, seconds=60`. Every table gets a strategy
    and true figures however little time there is. Ctrl-C returns the best match so far.

    Args:
        target: With two players, half the width of the widest `win_bounds`. With more, the `largest_gain`.
        seconds: The time for this call, compiling left out. It is for all the rounds together.
        iterations: For each round. Without `seconds`, the result then repeats exactly, on any executor.
        executor: Any `concurrent.futures` executor, or a Dask client. By default rounds run here, on all cores.
        whole: False solves only the first table now, and others when they are asked for, each within the same
            limits, and with each player's share of the dice as their chance at the later tables. That is the default
            for a large match of four or more players, unless there is an executor.
        memory: The budget for each round that is being solved, in bytes or as text such as "2GB".
        progress: True for a progress bar, or a function. It gets an object with the `seconds` so far, how many of the
            `tables` are `solved`, the `gap` that the target applies to, and the first table's `bounds`.
        resume: A folder for checkpoints. A match that is already there is continued.
    """
    from dudo._match.run import solve_tables  # slow to import, and a look-up in a saved match does not need it

    limits, memory = check_request(game, target, seconds, iterations, memory, whole)
    if not isinstance(resume, str | os.PathLike | None):
        raise DudoError(f"resume must be the path of a folder for checkpoints, not {resume!r}")
    if whole is None:
        whole = game.seats <= 3 or executor is not None or math.prod(game.dice) <= _SMALL_MATCH
    starts = {Seating(game.dice, game.palifico)} | (list_seatings(game, game.seats) if whole else set())
    outcomes = map_match(game, starts, onward=whole)
    entries, summary = solve_tables(game, outcomes, limits, memory, executor, progress, resume)
    return Match(game, entries, summary, limits, memory, whole)


def check_request(
    game: Game, target: Any, seconds: Any, iterations: Any, memory: Any, whole: Any
) -> tuple[Limits, int | None]:
    """Refuse bad arguments before any work, and return the limits, with their defaults, and the memory in bytes."""
    check_game(game)
    if whole not in (None, True, False):
        raise DudoError(f"whole must be True, False or None, not {whole!r}")
    if whole is not None and not whole and game.seats == 2:
        raise DudoError("a two-player match is always solved whole: its bounds rest on every later table")
    if game.palifico and game.dice[0] != 1:
        raise DudoError("a palifico round is opened by the player who has dropped to one die: list that player first")
    limits = check_limits(target, seconds, iterations)
    # A default budget is left to each worker, which knows its own machine.
    return limits, None if memory is None else check_memory(memory)


class Match:
    """A strategy for each table of a match, and the chances of winning from there. `solve_match` makes one.

    A table is named by its `dice`, from the opener on, leaving out players who are out. Under rules with palifico,
    `palifico=True` names the palifico round. Whoever has one die has had theirs; `had_palifico` lists the seats
    that have too, and have since won a die back by calza.

    Attributes:
        game: The first round.
        converged: Whether the target was met.
        stopped: Why solving ended: "target", "seconds", "iterations", "interrupted" or "no gain left".
        seconds: How long it took.
        residual: With calza, the last change in any chance while they were iterated to agree. Otherwise 0.
        stand_in: None if every table is solved. Otherwise tables are solved when first asked for, and this says
            what takes the place of the later tables' chances.
        version: The version of dudo that solved it.
    """

    def __init__(
        self,
        game: Game,
        entries: dict[Seating, Entry],
        summary: Summary,
        limits: Limits,
        memory: int | None,
        whole: bool,
        source: str = "the match",
        version: str = __version__,
    ) -> None:
        self.game, self.version = game, version
        self.converged, self.stopped, self.seconds, self.residual = summary
        self.stand_in = None if whole else STAND_IN
        self._entries, self._limits, self._memory, self._source = entries, limits, memory, source
        self._unpacked: dict[Seating, Solution] = {}

    def __repr__(self) -> str:
        return f"<Match from {self.game!r}: {len(self._entries)} tables, largest gain {self.largest_gain:.2g}>"

    @property
    def tables(self) -> list[tuple[int, ...]]:
        """The dice of each table that is solved, fewest first."""
        return list(dict.fromkeys(seating.dice for seating in fewest_dice_first(self._entries)))

    @property
    def largest_gain(self) -> float:
        """The most winning chance that any player adds by an exact best response in any one solved round."""
        return max(entry.gain for entry in self._entries.values())

    def win(self, dice: Dice, *, palifico: bool = False, had_palifico: Iterable[int] = ()) -> tuple[float, ...]:
        """Each seat's chance of winning the match from a table, when everyone follows the strategies."""
        return self._entry(find_seating(self.game, dice, palifico, had_palifico)).win

    def win_bounds(
        self, dice: Dice, *, palifico: bool = False, had_palifico: Iterable[int] = ()
    ) -> tuple[float, float]:
        """With two players left: an interval proved to contain the opener's chance of winning under perfect play."""
        seating = find_seating(self.game, dice, palifico, had_palifico)
        if len(seating.dice) > 2:
            raise DudoError(
                f"a table of {len(seating.dice)} has no bounds: with more than two players, equilibria differ in what "
                "each seat gets, so there is no one value to bound (see win and largest_gain)"
            )
        bounds = self._entry(seating).bounds
        assert bounds is not None
        return bounds

    def strategy(self, dice: Dice, *, palifico: bool = False, had_palifico: Iterable[int] = ()) -> Strategy:
        """How to play the round at a table."""
        return round_solution(self, dice, palifico, had_palifico).strategy

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write every solved table to one file, which `dudo.load` reads."""
        seatings = fewest_dice_first(self._entries)
        meta = {
            "game": self.game.to_dict(),
            "version": self.version,
            "limits": {name: getattr(self._limits, name) for name in _LIMITS} | {"memory": self._memory},
            "summary": Summary(self.converged, self.stopped, self.seconds, self.residual)._asdict(),
            "whole": self.stand_in is None,
            "states": states_of(self),
        }
        write_archive(path, MATCH, meta, {seating.name: self._entries[seating].packed for seating in seatings})

    def _entry(self, seating: Seating) -> Entry:
        if seating not in self._entries and self.stand_in is not None and seating.can_arise(self.game):
            from dudo._match.run import solve_tables  # slow to import, and most look-ups do not need it

            if len(seating.dice) == 2:  # Few enough to solve together, so that their bounds are true.
                outcomes = map_match(self.game, list_seatings(self.game, 2))
            else:
                outcomes = map_match(self.game, [seating], onward=False)
            entries, summary = solve_tables(self.game, outcomes, self._limits, self._memory)
            if summary.stopped == "interrupted":
                raise KeyboardInterrupt
            self._entries |= entries
            self.converged &= summary.converged
        if seating not in self._entries:
            raise DudoError(f"a match that starts from {Seating(self.game.dice)} never has the table {seating}")
        return self._entries[seating]


def entries_of(match: Match) -> dict[Seating, Entry]:
    """The tables that are solved."""
    return match._entries


def states_of(match: Match) -> list[dict[str, Any]]:
    """Each solved table's figures, fewest dice first, as the file and the command's JSON have them."""
    return [
        {"dice": seating.dice, "palifico": seating.palifico, "had_palifico": seating.recovered}
        | dict(zip(("win", "win_bounds", "gain"), match._entries[seating], strict=False))
        for seating in fewest_dice_first(match._entries)
    ]


def round_solution(match: Match, dice: Dice, palifico: bool = False, had_palifico: Iterable[int] = ()) -> Solution:
    seating = find_seating(match.game, dice, palifico, had_palifico)
    if seating not in match._unpacked:  # Cheap to keep: the large arrays are views of the packed bytes.
        match._unpacked[seating] = unpack_solution(match._entry(seating).packed, match._source)
    return match._unpacked[seating]


def round_payoffs(match: Match, seating: Seating) -> np.ndarray | None:
    """A round's payoffs as chances of winning the match, `[bidder, ending, surplus + total dice, seat]`.

    None for a binary round, which is solved for winning it.
    """
    outcomes, outcome_at = list_outcomes(match.game, seating)
    if is_binary(seating, outcomes):
        return None
    known = {later: match._entries[later].win for later, _ in outcomes if later in match._entries}
    return outcome_payoffs(seating, outcomes, known.get)[outcome_at]


def unpack_match(meta: dict[str, Any], arrays: dict[str, np.ndarray], source: str, check: bool) -> Match:
    """The match in a saved file's content. With `check`, every round must be a legal strategy for its table."""
    game, entries = game_from_dict(meta["game"]), {}
    for state in meta["states"]:
        seating = Seating(tuple(state["dice"]), state["palifico"], tuple(state["had_palifico"]))
        win = tuple(map(float, state["win"]))
        bounds = (float(state["win_bounds"][0]), float(state["win_bounds"][1])) if len(win) == 2 else None
        if len(win) != len(seating.dice) or not abs(sum(win) - 1) < 1e-6:
            raise ValueError(f"the chances at {seating} are not one for each seat, summing to 1")
        entries[seating] = Entry(win, bounds, float(state["gain"]), arrays[seating.name])
        if check and unpack_solution(arrays[seating.name], source, check=True).game != seating.game(game):
            raise ValueError(f"the round stored for {seating} is another table's")
    if Seating(game.dice, game.palifico) not in entries:
        raise ValueError("the first table is missing")
    limits, memory = Limits(**{name: meta["limits"][name] for name in _LIMITS}), meta["limits"]["memory"]
    version = str(meta.get("version", "0.1.0"))  # the only version that recorded none
    return Match(game, entries, Summary(**meta["summary"]), limits, memory, meta["whole"], source, version)
