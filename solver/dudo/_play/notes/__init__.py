"""Notes of play: `lines` reads the text, `replay` checks it against the rules, and `record` holds and writes it."""

from dudo._play.notes.lines import MOST_BYTES, MOST_MOVES
from dudo._play.notes.replay import Notes, parse_notes, read_notes

__all__ = ["MOST_BYTES", "MOST_MOVES", "Notes", "parse_notes", "read_notes"]
