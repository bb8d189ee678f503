"""Notes of play: `lines` reads the text, `replay` checks it against the rules, and `record` holds and writes it."""

from dudo._play.notes.lines import MOST_BYTES, MOST_MOVES
from dudo._play.notes.record import NotedRound, Notes, write_notes
from dudo._play.notes.replay import parse_notes, read_notes

__all__ = ["MOST_BYTES", "MOST_MOVES", "NotedRound", "Notes", "parse_notes", "read_notes", "write_notes"]
