"""The agent: it plays by an `Advisor`, and learns each player's habits from the dice that are shown."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dudo._advice.advisor import Advisor
from dudo._advice.answer import generator_from
from dudo._advice.opponents import EQUILIBRIUM, PEOPLE, Against, by_seat, means_people
from dudo._advice.sources import Progress, round_for_player
from dudo._errors import DudoError
from dudo._game.game import Game, hand_index
from dudo._game.moves import Move
from dudo._game.notation import Hand, History, parse_history, quote
from dudo._game.situation import Situation
from dudo._game.text_file import read_text
from dudo._opponents.belief import STRANGER, Belief
from dudo._opponents.style import Style
from dudo._solve.limits import check_amount
from dudo._storage.atomic import atomic_write

_FORMAT, _VERSION = "dudo agent", 1
_MOST_FILE_BYTES = 50_000_000  # some 20,000 players


class Agent:
    """A player of whole matches, who remembers people by name across seats, matches and evenings.

    `game` is always the round's game, so `names` and `hands` start at the opener and include the agent's own seat.
    Without `names`, the players are called "Seat 0", "Seat 1" and so on.

    Args:
        seed: Repeats its draws from the mix.
        against: As for an `Advisor`, or a dictionary of that by name. It learns whoever is left as "people".
        risk: As for an `Advisor`, in the rounds of two players. All that it learns of them is used within this risk.
        seconds: At most about how long to think about a move.
        for_match: Whether to play for the match, or else for the dice of each round.
        progress: As for an `Advisor`.

    Attributes:
        beliefs: What it has learned of each player, by name. Each can stand for that player in `against`.
    """

    def __init__(
        self,
        seed: int | np.random.Generator | None = None,
        against: Against | Mapping[str, Against] = PEOPLE,
        risk: float = 0.0,
        seconds: float | None = None,
        *,
        for_match: bool = True,
        progress: Progress = False,
    ) -> None:
        self._rng, self._is_seeded = generator_from(seed), seed is not None
        self._risk, self._seconds = check_amount("risk", risk) or 0.0, check_amount("seconds", seconds)
        self._against, self._for_match, self._progress = against, bool(for_match), progress
        self._latest: tuple[object, Advisor] | None = None
        self.beliefs: dict[str, Belief] = {}

    def __repr__(self) -> str:
        return f"<Agent who knows {', '.join(map(repr, self.beliefs)) or 'nobody'}>"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_latest": None}  # An advisor may hold a whole solved round.

    @property
    def styles(self) -> dict[str, Style]:
        """Its best estimate of each player's habits, by name."""
        return {name: belief.style for name, belief in self.beliefs.items()}

    def move(
        self,
        game: Game,
        hand: Hand,
        history: History = (),
        names: Sequence[str] | None = None,
        *,
        rng: np.random.Generator | None = None,
    ) -> Move:
        """A move, drawn from the mix of its advisor. It draws from `rng` if given, and not from its own seed."""
        advisor = self.advisor(game, names)
        row = hand_index(game, game.to_move(history), hand)
        table = advisor.table(history)
        return table.moves[(rng or self._rng).choice(len(table.moves), p=table.probabilities[row])]

    def observe(
        self,
        game: Game,
        history: History,
        hands: Sequence[Hand | None],
        names: Sequence[str] | None = None,
        *,
        ended: bool = True,
    ) -> None:
        """Learn from a finished round. If anything about it is wrong, nothing is learned.

        Args:
            history: The bids, and then the call or exact.
            hands: Each seat's dice, or None where they were not shown. Those players' moves teach nothing.
            ended: False if the history may lack its end, since the round was broken off or called out of turn.
        """
        names, moves = _check_names(game, names), parse_history(history)
        if game.legal_moves(moves) and ended:
            raise DudoError("the round is not finished: its history must end with the call, as in '1x4 2x4 call'")
        if isinstance(hands, str) or not isinstance(hands, Sequence | np.ndarray) or len(hands) != game.seats:
            raise DudoError(f"hands must list {game.seats}, with None for a hand not shown, not {quote(hands)}")
        rows = [None if hand is None else hand_index(game, seat, hand) for seat, hand in enumerate(hands)]

        learned = {name: self.beliefs.get(name, STRANGER) for name in names}
        for turn, move in enumerate(moves):
            name, row = names[turn % game.seats], rows[turn % game.seats]
            if row is not None:
                learned[name] = learned[name].after(Situation.after(game, moves[:turn]), row, move)
        self.beliefs.update(learned)

    def advisor(self, game: Game, names: Sequence[str] | None = None) -> Advisor:
        """The advisor that it would follow now, at a table of these players."""
        models = models_of(game, self._against, names, self.beliefs)
        if self._latest is None or self._latest[0] != (game, models):
            advisor = Advisor(
                game,
                round_for_player(game, self._seconds, self._progress),
                models,
                self._risk if game.seats == 2 else 0.0,
                self._seconds,
                for_match=self._for_match and EQUILIBRIUM not in models,  # That means the round's own equilibrium.
                progress=self._progress,
            )
            self._latest = (game, models), advisor
        return self._latest[1]

    def to_dict(self) -> dict[str, Any]:
        """Its options and all that it has learned, as plain values for JSON."""
        options = {"risk": self._risk, "seconds": self._seconds, "for_match": self._for_match}
        return {
            "format": _FORMAT,
            "version": _VERSION,
            "options": {"against": _as_text(self._against), **options},
            # As text, since JavaScript would round such large numbers.
            "draws": json.dumps(self._rng.bit_generator.state) if self._is_seeded else None,
            "players": {name: belief.to_dict() for name, belief in self.beliefs.items()},
        }

    @classmethod
    def from_dict(cls, stored: Any, **options: Any) -> Agent:
        """The agent that `to_dict` gave. `options` take the place of those that it had."""
        cls(**options)  # A bad option is the caller's fault, and not damage.
        if not isinstance(stored, dict) or stored.get("format") != _FORMAT:
            raise DudoError("it is not a saved agent")
        if type(version := stored.get("version")) is int and version > _VERSION:
            raise DudoError(f"it is version {version}, newer than this dudo reads ({_VERSION}): upgrade it")
        try:
            saved = {name: stored["options"][name] for name in ("against", "risk", "seconds", "for_match")}
            if version != _VERSION or not isinstance(saved["against"], str | list | dict):
                raise ValueError("no agent is saved so")
            agent = cls(**saved | options)
            agent.beliefs = {name: Belief.from_dict(belief) for name, belief in stored["players"].items()}
            if stored["draws"] is not None and "seed" not in options:
                agent._rng.bit_generator.state, agent._is_seeded = json.loads(stored["draws"]), True
        except DudoError:
            raise
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            raise DudoError("it is damaged") from error
        return agent

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write `to_dict` as a JSON file. A seeded agent that is loaded from it goes on with the same draws."""
        text = json.dumps(self.to_dict())
        with atomic_write(os.path.expanduser(path)) as file:
            file.write(text + "\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str], **options: Any) -> Agent:
        """The agent that `save` wrote. `options`, such as ``risk=0.1``, take the place of those that it had."""
        text = read_text(path, "saved agent", _MOST_FILE_BYTES)
        try:
            return cls.from_dict(json.loads(text), **options)
        except (ValueError, RecursionError, DudoError) as error:
            cause = error if isinstance(error, DudoError) else "it is damaged, or not a saved agent"
            raise DudoError(f"cannot load the agent {path}: {cause}") from error


def models_of(game: Game, against: Any, names: Sequence[str] | None, beliefs: Mapping[str, Belief]) -> list[Any]:
    """Whom to take each seat for: what `against` says of the player or, if that is nothing, what has been learned."""
    names = _check_names(game, names)
    if isinstance(against, Mapping):
        against = [against.get(name, PEOPLE) for name in names]
    known = [beliefs.get(name, STRANGER) for name in names]
    if game.seats == 2:  # A duel's solves are long and are kept, so a small change of belief should not undo them.
        known = [belief.rounded() for belief in known]
    return [
        belief if means_people(given) else given for given, belief in zip(by_seat(game, against), known, strict=True)
    ]


def _check_names(game: Game, names: Sequence[str] | None) -> list[str]:
    if not isinstance(game, Game):
        raise DudoError(f"an agent needs the round's dudo.Game, not {quote(game)}")
    if names is None:
        return [f"Seat {seat}" for seat in range(game.seats)]
    is_list = isinstance(names, Sequence | np.ndarray) and not isinstance(names, str)
    if (
        not is_list
        or not all(isinstance(name, str) for name in names)
        or not len(names) == len(set(names)) == game.seats
    ):
        raise DudoError(f"names must list {game.seats} different names as text, from the opener on, not {quote(names)}")
    return list(map(str, names))


def _as_text(against: Any) -> Any:
    if isinstance(against, Mapping):
        return {name: _as_text(each) for name, each in against.items()}
    if isinstance(against, list | tuple):
        return list(map(_as_text, against))
    if not isinstance(against, str | Style):
        raise DudoError(f"only styles and names can be saved as an agent's against, not a {type(against).__name__}")
    return str(against)
