"""The arena: many seeded matches among the same players, and what share of them each wins."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property
from numbers import Real
from pathlib import Path
from statistics import NormalDist
from typing import Any

import numpy as np
from tabulate import tabulate

from dudo._advice.advisor import Advisor
from dudo._advice.effort import check_thinking_time
from dudo._advice.opponents import PEOPLE
from dudo._errors import DudoError
from dudo._evaluate.queries import is_file
from dudo._game.game import Game
from dudo._game.notation import quote
from dudo._game.referee import Referee
from dudo._load import load_lazily
from dudo._opponents.kinds import Policy
from dudo._play.agent import Agent
from dudo._play.parallel import count_workers, share_out
from dudo._play.players import SOLVER, Player
from dudo._solve.limits import check_amount, check_count
from dudo._solve.progress import progress_callback
from dudo._storage.atomic import atomic_write, check_writable
from dudo._storage.loading import game_beside, is_csv, saved_file

SECONDS_A_MOVE = 0.01  # More makes the solver a little stronger, and an arena slower in proportion.
_MOST_ROUNDS = 10_000  # With calza a match has no longest length, but only players who conspire come near this.


@dataclass(frozen=True)
class Standing:
    """One player's result.

    Attributes:
        name: The player's name, or that of its function, class or file.
        wins: The matches won.
        win: The share of its matches that it won.
        interval: The confidence interval around `win`.
        substituted: The share of its moves that the solver made, in rounds that its strategy was not made for.
        matches: The matches that it played: all of them, except in a league.
        rank: 1 for the highest `win`. Equal shares have the same rank.
    """

    name: str
    wins: int
    win: float
    interval: tuple[float, float]
    substituted: float = 0.0
    matches: int = 0
    rank: int = 0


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
        seats = sum(player.matches for player in self.players) // self.matches or len(self.players)
        fair, is_league = 1 / seats, seats < len(self.players)
        rows = []
        for player in sorted(self.players, key=lambda player: player.rank) if is_league else self.players:
            low, high = player.interval
            row = {"rank": player.rank, "player": player.name, "matches": player.matches} if is_league else {}
            row |= {"player": player.name, "wins": player.wins, "share": f"{player.win:6.1%}"}
            row[f"{100 * self.confidence:g}% interval"] = f"{low:.1%} to {high:.1%}"
            rows.append(row | {"": "above a fair share" if low > fair else "below a fair share" if high < fair else ""})
        lines = [tabulate(rows, "keys", "plain", disable_numparse=True)]
        for each in (player for player in self.players if player.substituted):
            lines.append(f"The solver made {each.substituted:.0%} of {each.name}'s moves, in rounds with other dice.")
        return "\n".join([*lines, f"Matches: {self.matches}. Seed: {self.seed}. A fair share is {fair:.1%}."])


def arena(
    game: Game,
    players: Iterable[Policy | Agent],
    *,
    matches: int = 120,
    seed: int = 0,
    seconds: float = SECONDS_A_MOVE,
    confidence: float = 0.99,
    against: Policy = PEOPLE,
    risk: float = 0.0,
    progress: bool = False,
    workers: int | None = None,
    notes: str | os.PathLike[str] | None = None,
) -> Standings:
    """Play whole matches from the dice of `game`, and count each player's wins. The same seed gives the same result.

    Args:
        players: One for each seat, or more for a league, in which they take turns to sit out. Each is ``"solver"`` (a
            new `Agent` for each match), an `Agent` or a bot with its `move` method, any kind of policy, or the path of
            a saved one. A strategy plays the rounds that it was made for, and the solver plays its other rounds. A
            player with an `observe` method like an agent's is shown each finished round of its matches.
        matches: How many to play. A multiple of the number of players puts each in every chair equally often.
        seconds: About how long the solver thinks about each move.
        confidence: The level of the intervals, which are Wilson's.
        against: Whom the solver takes the others for, as for an `Advisor`. A list is in the order of `players`.
        risk: With two seats, how much the solver risks to win more, as for an `Advisor`.
        progress: Whether to draw a progress bar.
        workers: How many matches to play at once; by default, one for each core. It cannot change the result. If a
            player is an `Agent` or your own code, the matches are played one after another, in this process.
        notes: A folder in which to save each match as notes for `review`: ``match-001.txt`` and so on.
    """
    if not isinstance(game, Game):
        raise DudoError(f"an arena needs a dudo.Game for its starting dice and rules, not {quote(game)}")
    entries = list(players) if isinstance(players, Iterable) and not isinstance(players, str) else [players]
    if len(entries) < game.seats:
        raise DudoError(f"the dice are for {game.seats} players, but the list of players has {len(entries)}")
    matches, seed = check_count("matches", matches), check_count("the seed", seed, least=0)
    if matches + game.seats <= len(entries):
        raise DudoError(f"{matches} matches are too few for a league of {len(entries)}: play {len(entries)} or more")
    if not isinstance(confidence, Real) or not 0 < confidence < 1:
        raise DudoError(f"confidence must lie between 0 and 1, as in 0.99, not {quote(confidence)}")
    models = check_match_options(game, len(entries), against, risk)
    series = _Series(game, entries, models, check_thinking_time(seconds), risk, seed, keeps_notes=notes is not None)
    names = [player.name if player else SOLVER for player in series.players]
    workers, folder = count_workers(workers, [*entries, *models]), None if notes is None else _notes_folder(notes)

    tally = np.zeros((4, len(entries)), np.int64)
    with progress_callback(progress, "playing") as show:
        for number, (counts, text) in share_out(series.play, matches, workers, in_processes=True):
            tally += counts
            if folder:
                with atomic_write(folder / f"match-{number + 1:0{max(3, len(str(matches)))}}.txt") as file:
                    file.write(text)
            if show:
                show(f"{number + 1} of {matches} matches")
    results, shares = [], tally[1] / tally[0]
    for name, (played, won, moves, substituted) in zip(names, tally.T.tolist(), strict=True):
        interval, rank = wilson_interval(won, played, confidence), 1 + int((shares > won / played).sum())
        results.append(Standing(name, won, won / played, interval, substituted / (moves or 1), played, rank))
    return Standings(tuple(results), matches, float(confidence), seed)


def wilson_interval(wins: int, matches: int, confidence: float) -> tuple[float, float]:
    """A two-sided interval for a chance of winning, which stays sensible near 0 and 1."""
    z = -NormalDist().inv_cdf((1 - confidence) / 2)
    centre = (wins + z * z / 2) / (matches + z * z)
    radius = z * math.sqrt(wins * (matches - wins) / matches + z * z / 4) / (matches + z * z)
    return centre - radius if wins else 0.0, centre + radius if wins < matches else 1.0


def check_match_options(start: Game, players: int, against: Any, risk: float) -> list[Any]:
    """Refuse what the solver could not play a match by. Returns whom it takes each of the players for."""
    if start.palifico:
        raise DudoError("a match cannot start with a palifico round: they come when a player drops to one die")
    if check_amount("risk", risk) and start.seats > 2:
        raise DudoError(f"risk is for two players: at a table of {start.seats} no advice has a proved worst case")
    models = list(against) if isinstance(against, list | tuple) else [against] * players
    if len(models) != players:
        raise DudoError(f"against lists {len(models)}, but there are {players} players")
    for model in models:
        Advisor(start, against=[model] * start.seats)
    return models


@dataclass
class _Series:
    """An arena's matches. Each depends only on the seed and its own number, so any process can play it."""

    game: Game
    entries: list[Any]
    models: list[Any]  # whom the solver takes each entry for
    seconds: float
    risk: float
    seed: int
    keeps_notes: bool

    def __reduce__(self) -> tuple[Any, ...]:
        return _Series, tuple(getattr(self, field.name) for field in fields(self))  # a process opens files for itself

    @cached_property
    def players(self) -> list[Player | None]:
        """None stands for the solver."""
        return [_player(self.game, entry) for entry in self.entries]

    @cached_property
    def names(self) -> list[str]:
        """The names at the table, which are the same in every match. Namesakes get their place in the list."""
        names = [" ".join(player.name.split()) if player else SOLVER for player in self.players]
        return [name if names.count(name) == 1 else f"{name} {place}" for place, name in enumerate(names, start=1)]

    def play(self, number: int) -> tuple[np.ndarray, str]:
        """One match's notes, after `[4, entry]`: whether each played, whether it won, its moves and the substituted."""
        # The players move one chair along each match, and get new neighbours after each full turn.
        turn, shift = divmod(number, len(self.entries))
        order = np.roll(np.random.default_rng([self.seed, 0, turn]).permutation(len(self.entries)), shift)
        seated = {self.names[entry]: entry for entry in order[: self.game.seats].tolist()}
        # Separate streams, so that a player's use of chance neither reveals nor changes anyone's dice.
        dice, *streams = np.random.default_rng([self.seed, 1, number]).spawn(1 + len(seated))
        referee, rngs = Referee(self.game, seated, dice), dict(zip(seated, streams, strict=True))
        against = {name: self.models[entry] for name, entry in seated.items()}
        solver = Player(self.game, Agent(None, against, self.risk, self.seconds), SOLVER)
        players = {name: self.players[entry] or solver for name, entry in seated.items()}
        helped = [solver for player in players.values() if not player.plays_every_round]
        observers = {id(player.bot): player for player in (*players.values(), *helped)}  # A bot may fill two chairs.

        counts = np.zeros((4, len(self.entries)), np.int64)
        while referee.winner is None:
            if len(referee.rounds) == _MOST_ROUNDS:
                raise DudoError(f"a match was still going after {_MOST_ROUNDS:,} rounds")
            name = referee.turn
            own = players[name].move(referee, rngs[name])
            counts[2:, seated[name]] += 1, own is None
            if played := referee.move(own or str(solver.move(referee, rngs[name]))):
                for observer in observers.values():
                    observer.observe(played)
        counts[0, list(seated.values())] = counts[1, seated[referee.winner]] = 1
        return counts, referee.notes() if self.keeps_notes else ""


def _player(game: Game, entry: Any) -> Player | None:
    if isinstance(entry, str) and entry == SOLVER:
        return None
    if not is_file(entry):
        return Player(game, entry)
    # A CSV file does not state its game. It is the first round's, unless the files beside it name other dice.
    beside = game_beside(file, only_its_own=True) if is_csv(file := saved_file(entry)) else None
    path = Path(entry)
    # Every solve's files have these names, so the folder tells them apart.
    name = path.parts[-2:] if path.stem in ("solution", "match", "strategy") else path.parts[-1:]
    return Player(game, load_lazily(file, beside if beside and beside.dice != game.dice else game), str(Path(*name)))


def _notes_folder(path: str | os.PathLike[str]) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise DudoError(f"notes is the path of a folder, not {quote(path)}")
    check_writable(folder := Path(path).expanduser())
    if any(folder.glob("match-*.txt")):
        raise DudoError(f"{folder} holds notes of matches already: name a new folder")
    return folder
