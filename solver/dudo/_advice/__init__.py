"""The best move for one hand at any legal history, with the reasons for it."""

from dudo._advice.advise import advise

__all__ = ["advise"]
