"""The arena: many seeded matches among the same players, and what share of them each wins."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from numbers import Real
from statistics import NormalDist
from typing import Any

import numpy as np

from dudo._advice.effort import check_thinking_time
from dudo._advice.opponents import PEOPLE
from dudo._errors import DudoError
from dudo._evaluate.queries import is_file
from dudo._game.game import Game
from dudo._game.notation import quote
from dudo._load import load_lazily
from dudo._opponents.kinds import Policy
from dudo._play.parallel import count_workers, share_out
from dudo._play.players import Entrant
from dudo._play.referee import Referee
from dudo._play.solver import SolverPlayer
from dudo._solve.limits import check_count
from dudo._solve.progress import progress_callback
from dudo._storage.finding import game_beside, is_csv, saved_file

_SOLVER = "solver"
SECONDS_A_MOVE = 0.01
_MOST_BATCHES = 200  # enough to keep every worker busy, and few enough that handing them out costs nothing


@dataclass(frozen=True)
class Standing:
    """One player's result.

    Attributes:
        name: The player's name, or that of its function or class.
        wins: The matches won.
        win: The share of matches won.
        interval: The confidence interval around `win`.
        substituted: The share of its moves that the solver made, in rounds that its strategy was not made for.
    """

    name: str
    wins: int
    win: float
    interval: tuple[float, float]
    substituted: float = 0.0


@dataclass(frozen=True)
class Standings:
    """An arena's result. Print it for a table.

    Attributes:
        players: Each player's result, in the order given.
        matches: How many were played.
        confidence: The level of the intervals.
        seed: The seed, which repeats the result.
    """

    players: tuple[Standing, ...]
    matches: int
    confidence: float
    seed: int

    def __str__(self) -> str:
        fair = 1 / len(self.players)
        width = max(len("player"), *(len(player.name) for player in self.players))
        lines = [f"{'player':<{width}}   wins   share   {100 * self.confidence:g}% interval"]
        for player in self.players:
            low, high = player.interval
            verdict = "   above a fair share" if low > fair else "   below a fair share" if high < fair else ""
            lines.append(f"{player.name:<{width}} {player.wins:6} {player.win:7.1%}  {low:6.1%} to {high:.1%}{verdict}")
        for player in (player for player in self.players if player.substituted):
            lines.append(
                f"The solver made {player.substituted:.0%} of {player.name}'s moves, in rounds with other dice."
            )
        return "\n".join([*lines, f"Matches: {self.matches}. Seed: {self.seed}. A fair share is {fair:.1%}."])


def arena(
    game: Game,
    players: Iterable[Policy],
    *,
    matches: int = 120,
    seed: int = 0,
    seconds: float = SECONDS_A_MOVE,
    confidence: float = 0.99,
    against: Policy = PEOPLE,
    risk: float = 0.0,
    progress: bool = False,
    workers: int | None = None,
) -> Standings:
    """Play whole matches from the dice of `game`, and count each player's wins. The same seed gives the same result.

    Args:
        players: One for each seat: ``"solver"``, any kind of policy, or the path of a saved one. A strategy plays the
            rounds that it was made for, and the solver plays its other rounds. A `Match` has one for every round.
        matches: How many to play. A multiple of the number of players puts each in every chair equally often.
        seconds: About how long the solver thinks about a move.
        confidence: The level of the intervals, which are Wilson's.
        against: Whom the solver takes the others for, as for an `Advisor`. A list is in the order of `players`.
        risk: With two players, how much the solver risks to win more from them, as for an `Advisor`.
        progress: Whether to draw a progress bar.
        workers: How many matches to play at once; by default, one for each core. It cannot change the result. If a
            player is your own code, the matches are played one after another, in this process.
    """
    if not isinstance(game, Game):
        raise DudoError(f"an arena needs a dudo.Game for its starting dice and rules, not {quote(game)}")
    entries = list(players) if isinstance(players, Iterable) and not isinstance(players, str) else [players]
    if len(entries) != game.seats:
        raise DudoError(f"the dice are for {game.seats} players, but the list of players has {len(entries)}")
    matches, seed = check_count("matches", matches), check_count("the seed", seed, least=0)
    if not isinstance(confidence, Real) or not 0 < confidence < 1:
        raise DudoError(f"confidence must lie between 0 and 1, as in 0.99, not {quote(confidence)}")
    seconds = check_thinking_time(seconds)
    SolverPlayer(seconds, against, risk).sit(game, range(game.seats))  # checks the options
    models = list(against) if isinstance(against, list | tuple) else [against] * game.seats
    series = _Series(game, entries, models, seconds, risk, seed, matches)
    names = [entrant.name if entrant else _SOLVER for entrant in series.entrants]

    tally = np.zeros((3, game.seats), np.int64)
    workers = count_workers(workers, [*entries, *models])
    with progress_callback(progress, "playing") as show:
        for _, counted in share_out(series.play, series.batches, workers, in_processes=True):
            tally += counted
            if show:
                show(f"{tally[0].sum()} of {matches} matches")
    results = (
        Standing(name, won, won / matches, wilson_interval(won, matches, confidence), substituted / (moves or 1))
        for name, (won, moves, substituted) in zip(names, tally.T.tolist(), strict=True)
    )
    return Standings(tuple(results), matches, float(confidence), seed)


@dataclass
class _Series:
    """An arena's matches. Each depends only on the seed and its own number, so any process can play it."""

    game: Game
    entries: list[Policy]
    models: list[Policy]  # whom the solver takes each entry for
    seconds: float
    risk: float
    seed: int
    matches: int

    def __reduce__(self) -> tuple[Any, ...]:
        return _Series, tuple(getattr(self, field.name) for field in fields(self))  # a process opens files for itself

    @cached_property
    def entrants(self) -> list[Entrant | None]:
        """None stands for the solver."""
        return [_entrant(self.game, entry) for entry in self.entries]

    @property
    def batches(self) -> int:
        return min(self.matches, _MOST_BATCHES)

    def play(self, batch: int) -> np.ndarray:
        """`[3, entry]`: the wins, the moves and the substituted moves in one batch of matches."""
        tally = np.zeros((3, self.game.seats), np.int64)
        for number in range(batch * self.matches // self.batches, (batch + 1) * self.matches // self.batches):
            tally[0, self._winner(number)] += 1
        for index, entrant in enumerate(self.entrants):
            if entrant:
                tally[1:, index] = entrant.moves, entrant.substituted
                entrant.moves = entrant.substituted = 0
        return tally

    def _winner(self, number: int) -> int:
        """Play one match. The solver starts afresh, so that matches are independent."""
        order = _chairs(self.game.seats, self.seed, number)
        entrants = [self.entrants[index] for index in order]
        solver = SolverPlayer(self.seconds, [self.models[index] for index in order], self.risk)
        players = [entrant.with_substitute(solver) if entrant else solver for entrant in entrants]
        referee = Referee(self.game, players, np.random.SeedSequence([self.seed, 1, number]))
        solver.sit(self.game, referee.position.chairs)
        for played in referee.rounds():
            chairs = played.after.chairs
            if len(chairs) > 1 and any(
                (each := entrants[chair]) is None or each.may_need_substitute for chair in chairs
            ):
                solver.watch(played)
        return order[referee.position.chairs[0]]


def wilson_interval(wins: int, matches: int, confidence: float) -> tuple[float, float]:
    """A two-sided interval for a chance of winning, which stays sensible near 0 and 1."""
    z = -NormalDist().inv_cdf((1 - confidence) / 2)
    centre = (wins + z * z / 2) / (matches + z * z)
    radius = z * math.sqrt(wins * (matches - wins) / matches + z * z / 4) / (matches + z * z)
    return centre - radius if wins else 0.0, centre + radius if wins < matches else 1.0


def _chairs(players: int, seed: int, number: int) -> list[int]:
    """The player in each chair. They move one chair along each match, and get new neighbours after each full turn."""
    turn, shift = divmod(number, players)
    return np.roll(np.random.default_rng([seed, 0, turn]).permutation(players), shift).tolist()


def _entrant(game: Game, entry: Policy) -> Entrant | None:
    if isinstance(entry, str) and entry == _SOLVER:
        return None
    if not is_file(entry):
        return Entrant(game, entry, (_SOLVER,))
    # A CSV file does not state its game. It is the first round's, unless the files beside it name other dice.
    beside = game_beside(file, only_its_own=True) if is_csv(file := saved_file(entry)) else None
    return Entrant(game, load_lazily(file, beside if beside and beside.dice != game.dice else game), name=str(entry))
