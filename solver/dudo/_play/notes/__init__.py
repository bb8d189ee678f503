"""Notes of play: `lines` sorts the text into rounds, and `replay` checks them against the rules."""

from dudo._play.notes.replay import Notes, parse_notes, read_notes

__all__ = ["Notes", "parse_notes", "read_notes"]
