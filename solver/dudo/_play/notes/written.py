"""What notes say of each round, and on which line, before it is checked against the rules."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from dudo._errors import DudoError
from dudo._game.moves import Move
from dudo._game.rules import Rules

T = TypeVar("T")


@dataclass(frozen=True)
class OnLine(Generic[T]):
    """Something that the notes say, and where."""

    line: int
    value: T


class Said(NamedTuple):
    line: int
    name: str
    move: Move


class Shown(NamedTuple):
    """A line of dice. Between a call and the next opening bid, it could be either round's."""

    line: int
    hands: tuple[tuple[str, str], ...]  # names, each with its dice as they were typed
    between_rounds: bool = False
    nearer_next: bool = False  # whether more parts it from the call than from the next bid


@dataclass
class WrittenRound:
    """What the notes say of one round."""

    rules: Rules = field(default_factory=Rules)
    faces: int = 6
    left: list[OnLine[str]] = field(default_factory=list)  # who left the table before it
    players: OnLine[dict[str, int]] | None = None  # each name's dice in playing order, if they are given before it
    palifico: OnLine[bool] | None = None
    moves: list[Said] = field(default_factory=list)
    out_of_turn: bool = False  # whether the call is said to be
    abandoned: OnLine[str | None] | None = None  # with the name of whoever left in the middle of it
    shown: list[Shown] = field(default_factory=list)
    counts: list[OnLine[int]] = field(default_factory=list)
    losers: list[OnLine[str]] = field(default_factory=list)

    @property
    def ended(self) -> bool:
        return bool(self.moves) and not self.moves[-1].move.is_bid

    @property
    def over(self) -> bool:
        return self.ended or self.abandoned is not None


class LineError(DudoError):
    """A fault in the notes, named by its line."""

    def __init__(self, line: int, problem: object) -> None:
        super().__init__(f"line {line}: {problem}")
        self.line = line


@contextmanager
def on_line(line: int) -> Iterator[None]:
    """Name the line in any refusal."""
    try:
        yield
    except LineError:
        raise
    except DudoError as error:
        raise LineError(line, error) from None
