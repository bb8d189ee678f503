"""Read what a request asks. Rules arrive as fields and opponents as styles, so no request can name a file or code."""

from __future__ import annotations

import json
from dataclasses import dataclass
from types import NoneType
from typing import Any

from dudo._errors import DudoError
from dudo._game.deal import count_hands
from dudo._game.game import MOST_SEATS, Game, game_from_dict, hand_index
from dudo._game.moves import Move
from dudo._game.notation import parse_history, quote
from dudo._game.position import Position
from dudo._game.round import Round, check_round
from dudo._game.rules import MOST_DICE
from dudo._opponents.style import Style, parse_style

# Higher limits would let one request hold the server for longer.
MOST_BYTES = 250_000
MOST_RECORD_BYTES = 2_000_000  # of what the page asks the server to keep
MOST_HANDS = 5_000  # a seat
MOST_BIDS = 480  # dice times faces, which also limits a round's length
MOST_ROUNDS, MOST_MOVES = 80, 600  # in one review


@dataclass(frozen=True)
class Question:
    """A JSON object, whose fields are checked as they are read."""

    fields: Any

    def __post_init__(self) -> None:
        if not isinstance(self.fields, dict):
            raise DudoError("a question must be a JSON object")

    def __hash__(self) -> int:
        return hash(repr(self))

    @classmethod
    def parse(cls, body: bytes) -> Question:
        try:
            fields = json.loads(body)
        except (ValueError, RecursionError):
            raise DudoError("the question is not JSON") from None
        return cls(fields)

    def read(self, name: str, *kinds: type) -> Any:
        """A field of one of these types."""
        if type(value := self.fields.get(name)) not in kinds:
            raise DudoError(f"the question's {name} cannot be {quote(value)}")
        return value

    def optional(self, name: str, kind: type) -> Any:
        return self.read(name, kind, NoneType)

    def seed(self) -> int:
        return abs(self.read("seed", int))

    def has(self, name: str) -> bool:
        return self.fields.get(name) is not None

    def each(self, name: str, *kinds: type) -> list[Any]:
        return [Question({name: item}).read(name, *kinds) for item in self.read(name, list)]

    def part(self, name: str) -> Question:
        return Question(self.read(name, dict))

    def game(self, name: str = "game") -> Game:
        return check_size(game_from_dict(self.read(name, dict)))

    def moves(self, name: str) -> tuple[Move, ...]:
        return parse_history(self.each(name, str))

    def against(self) -> Style | str | list[Style | str]:
        if isinstance(self.read("against", str, list), str):
            return read_opponent(self.read("against", str))
        return list(map(read_opponent, self.each("against", str)))

    def risk(self) -> float:
        if not 0 <= (risk := self.read("risk", int, float)) <= MOST_DICE:
            raise DudoError(f"the risk must be from 0 to {MOST_DICE}, not {quote(risk)}")
        return float(risk)

    def chairs(self) -> tuple[tuple[int, ...], int]:
        """The dice at each chair, and the chair that opens."""
        dice, opener = tuple(self.each("dice", int)), self.read("opener", int)
        if len(dice) > MOST_SEATS or not all(0 <= count <= MOST_DICE for count in dice):
            raise DudoError(f"a table has up to {MOST_SEATS} players, and up to {MOST_DICE} dice")
        if sum(count > 0 for count in dice) < 2:
            raise DudoError("a round needs two players with dice")
        if not 0 <= opener < len(dice) or not dice[opener]:
            raise DudoError("the player who opens must have dice")
        return dice, opener

    def position(self) -> tuple[Position, Game]:
        """The position that the server wrote, and its coming round."""
        had, game = frozenset(self.each("had_palifico", int)), self.game()
        position = Position(*self.chairs(), had, self.read("palifico", bool), self.read("starting_dice", int))
        if position.game(game.rules, game.faces) != game:
            raise DudoError("the position and its round have different dice")
        return position, game

    def seat(self, name: str, position: Position) -> int:
        """The seat of the chair that a field names."""
        if (chair := self.read(name, int)) not in position.chairs:
            raise DudoError(f"the question's {name} must be a chair with dice")
        return position.chairs.index(chair)

    def played_round(self) -> tuple[Position, Round]:
        """A round of an evening. Its hands, its caller if out of turn, and its changes in dice go by chair."""
        (position, game), typed = self.part("position").position(), self.part("hands")
        chairs = tuple(map(str, position.chairs))
        shown = enumerate(typed.optional(chair, list) for chair in chairs)
        hands = tuple(game.hands(seat)[hand_index(game, seat, hand)] if hand else None for seat, hand in shown)
        caller = self.seat("caller", position) if self.has("caller") else None
        changes = None
        if self.has("changes"):
            if len(by_chair := self.each("changes", int)) != len(position.dice):
                raise DudoError("there must be one change in dice for each chair")
            changes = tuple(by_chair[chair] for chair in position.chairs)
        played = Round(game, chairs, self.moves("moves"), hands, caller, self.optional("count", int), changes)
        check_round(played)
        return position, played


def read_opponent(text: str) -> Style | str:
    """A style, "equilibrium" or "me". Unlike `Advisor`, this takes no other policy."""
    word = text.strip().lower()
    return word if word in ("equilibrium", "me") else parse_style(text, also=("equilibrium",))


def check_size(game: Game) -> Game:
    """The game, unless it is too large for the page."""
    if (hands := count_hands(max(game.dice), game.faces)) > MOST_HANDS:
        raise DudoError(f"these dice make {hands:,} hands, but the page takes {MOST_HANDS:,} a player: use dudo advise")
    if (bids := sum(game.dice) * game.faces) > MOST_BIDS:
        raise DudoError(f"this table has {bids:,} different bids, but the page takes {MOST_BIDS}: use dudo advise")
    return game
