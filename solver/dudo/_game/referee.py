"""The referee of a match: it deals, checks each move, settles each call, and says who is next."""

from collections.abc import Iterable, Mapping
from string import ascii_uppercase

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game
from dudo._game.moves import Move
from dudo._game.notation import Hand, is_whole, parse_move, quote
from dudo._game.position import Position, rules_as_played
from dudo._game.round import CONTROLS, Round, check_round, hand_of, outcomes, with_outcome, write_notes


class Referee:
    """Runs one match, a move at a time. A move that it refuses changes nothing.

    Args:
        game: The first round: each player's dice, the rules and the faces.
        names: The players, in the order of the game's dice. By default "A", "B" and so on.
        seed: A number or a NumPy generator, so that the dice repeat.
        opener: The name of the player who opens. By default they roll for it.

    Attributes:
        game: The present round, with the dice from its opener on.
        names: The players of the present round, from its opener on.
        hands: Their dice, by name. Show each player only their own.
        history: The round's bids so far.
        rounds: The rounds that are over.
        roll_offs: Each throw for the first opening, as a face by name.
    """

    game: Game
    names: tuple[str, ...]
    hands: dict[str, tuple[int, ...]]
    history: tuple[Move, ...]

    def __init__(
        self,
        game: Game,
        names: Iterable[str] | None = None,
        seed: int | np.random.Generator | None = None,
        opener: str | None = None,
    ) -> None:
        if not isinstance(game, Game):
            raise DudoError(f"a referee needs a dudo.Game for the starting dice and the rules, not {quote(game)}")
        if not (seed is None or isinstance(seed, np.random.Generator) or (is_whole(seed) and seed >= 0)):
            raise DudoError(f"the seed must be a whole number from 0 up, or a NumPy generator, not {quote(seed)}")
        self._everyone = tuple(ascii_uppercase[: game.seats]) if names is None else _check_names(names)
        if len(self._everyone) != game.seats:
            raise DudoError(f"the dice are for {game.seats} players, but there are {len(self._everyone)} names")
        self._rng = np.random.default_rng(int(seed) if is_whole(seed) else seed)  # type: ignore[arg-type]
        self._rules, self.game, self.names = rules_as_played(game), game, self._everyone
        self.rounds: list[Round] = []
        self.roll_offs: list[dict[str, int]] = []
        first = self._seat(self._roll_off() if opener is None else opener)
        self._begin(Position(game.dice, first, palifico=game.palifico))

    def __repr__(self) -> str:
        return f"<Referee after {len(self.rounds)} rounds: {self.dice}>"

    @property
    def dice(self) -> dict[str, int]:
        """How many dice each player has left, in the order that they were named. 0 for one who is out."""
        return dict(zip(self._everyone, self._position.dice, strict=True))

    @property
    def winner(self) -> str | None:
        """The last player with dice, or None while the match goes on."""
        return self.names[0] if len(self.names) == 1 else None

    @property
    def turn(self) -> str:
        """The player to move."""
        return self.names[len(self.history) % len(self.names)]

    def move(self, move: str, name: str | None = None) -> Round | None:
        """Make a move, written in any form, for the player to move or for `name`, who may call out of turn.

        A call or an exact settles the round, deals the next, and returns the finished `Round`. A bid returns None.
        """
        seat, made = self._seat(self.turn if name is None else name), parse_move(move)
        if made.is_bid and self.names[seat] != self.turn:
            raise DudoError(f"{name} bids out of turn: it is the turn of {self.turn}")
        played = Round(self.game, self.names, (*self.history, made), tuple(self.hands.values()), seat)
        check_round(played)
        if made.is_bid:
            self.history = played.history
            return None
        ((count, after),) = outcomes(played, self._position).items()
        self.rounds.append(with_outcome(played, count, self._position, after))
        self._begin(after)
        return self.rounds[-1]

    def deal(self, hands: Mapping[str, Hand]) -> None:
        """Give some or all players these hands in place of the rolled ones, as when they play with real dice."""
        if not isinstance(hands, Mapping):
            raise DudoError(f"give the hands by name, as in {{'A': '13356'}}, not {quote(hands)}")
        self.hands |= {name: hand_of(self.game, self._seat(name), name, hand) for name, hand in hands.items()}

    def leave(self, name: str) -> None:
        """Take a player and their dice out of the match. A round in progress starts again, and nobody loses a die."""
        chair = self._position.chairs[self._seat(name)]
        if self.history:
            self.rounds.append(Round(self.game, self.names, self.history, (None,) * self.game.seats))
        self._begin(self._position.without(self._rules, chair))

    def notes(self) -> str:
        """The rounds that are over, as notes for `dudo.review`."""
        return write_notes(self.rounds)

    def _begin(self, position: Position) -> None:
        self._position, self.names = position, tuple(self._everyone[chair] for chair in position.chairs)
        self.history, self.hands = (), {}
        if self.winner is None:
            self.game = position.game(self._rules, self.game.faces)
            self.hands = {name: tuple(sorted(self._throw(self.dice[name]))) for name in self.names}

    def _seat(self, name: str) -> int:
        if self.winner is not None:
            raise DudoError(f"the match is over: {self.winner} has won it")
        if name not in self.names:
            raise DudoError(f"{quote(name)} is not in this round: its players are {', '.join(self.names)}")
        return self.names.index(name)

    def _roll_off(self) -> str:
        """Everyone rolls one die, and those who tie for the highest roll again."""
        tied = self._everyone
        while len(tied) > 1:
            throw = dict(zip(tied, self._throw(len(tied)), strict=True))
            self.roll_offs.append(throw)
            tied = tuple(name for name in tied if throw[name] == max(throw.values()))
        return tied[0]

    def _throw(self, dice: int) -> list[int]:
        return self._rng.integers(1, self.game.faces + 1, dice).tolist()


def _check_names(names: Iterable[str]) -> tuple[str, ...]:
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise DudoError(f"give the names as a list, such as ['Ana', 'Ben'], not {quote(names)}")
    listed = tuple(names)
    for name in listed:
        if not isinstance(name, str) or not name.strip() or CONTROLS.search(name):
            raise DudoError(f"a name is text on one line, not {quote(name)}")
        if listed.count(name) > 1:
            raise DudoError(f"two players are called {quote(name)}")
    return listed
