"""What notes say of each round, and on which line, before it is checked against the rules."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from dudo._errors import DudoError
from dudo._game.moves import Move
from dudo._game.rules import Rules

T = TypeVar("T")


class OnLine(NamedTuple, Generic[T]):
    """Something that the notes say, and where."""

    line: int
    value: T


class Said(NamedTuple):
    line: int
    name: str
    move: Move


Shown = OnLine[tuple[tuple[str, str], ...]]  # a line of dice: names, each with its dice as they were typed


@dataclass
class WrittenRound:
    """What the notes say of one round."""

    rules: Rules = field(default_factory=Rules)
    faces: int = 6
    left: list[OnLine[str]] = field(default_factory=list)  # who left the table before it
    players: OnLine[dict[str, int]] | None = None  # each name's dice in playing order, if they are given before it
    palifico: OnLine[bool | None] | None = None  # None on a line that speaks of palifico, but not plainly
    moves: list[Said] = field(default_factory=list)
    out_of_turn: bool = False  # whether the call is said to be
    abandoned: OnLine[str | None] | None = None  # with the name of whoever left in the middle of it
    results: list[OnLine[int | str]] = field(default_factory=list)  # counts, and the names of losers
    shown: list[Shown] = field(default_factory=list)
    last_own_line: int = 0  # Dice below this line come between two rounds, and could be either's.
    gaps: list[OnLine[int]] = field(default_factory=list)  # the lines after it that part the rounds, and how strongly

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
