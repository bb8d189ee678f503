"""Solving one round, and measuring any strategy for it."""
