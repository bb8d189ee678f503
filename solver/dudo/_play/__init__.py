"""Whole matches: the agent, the arena, the terminal, notes and their review."""
