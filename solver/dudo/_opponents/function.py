"""A policy that is a function ``(game, hand, history, rng)``, which returns a move or ``{move: probability}``."""

from __future__ import annotations

import random
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, move_id, trace
from dudo._game.notation import quote
from dudo._opponents.checked import SUM_TOLERANCE, Bids, PolicyError, describe_failure, describe_turn
from dudo._policy.table import Table


class FunctionPolicy:
    """Calls a user's function and checks what it returns. `label` names it in errors, as in "the player mine"."""

    def __init__(self, function: Callable[..., Any], label: str) -> None:
        self._function, self._label = function, label
        self._rng, self._shared_state = np.random.default_rng(0), _shared_random_state()

    def chances(self, game: Game, hand: tuple[int, ...], history: Bids, state: int, rng: Any) -> dict[int, float]:
        """The probability of each move that the hand plays, by move id."""
        return self._checked(game, hand, history, state, *self._answers(game, [hand], history, rng))

    def _answers(self, game: Game, hands: Sequence[tuple[int, ...]], history: Bids, rng: Any) -> list[dict[Any, Any]]:
        answers = []
        for hand in hands:
            try:
                answer = self._function(game, hand, history, rng)
                is_mix = type(answer) is dict or (not isinstance(answer, str) and isinstance(answer, Mapping))
                answers.append(dict(answer) if is_mix else {tuple(answer) if type(answer) is list else answer: 1.0})
            except Exception as error:
                where = describe_turn(history, hand)
                raise PolicyError(f"{self._label} failed {where}, with {describe_failure(error)}") from error
        return answers

    def _checked(
        self, game: Game, hand: tuple[int, ...], history: Bids, state: int, answer: dict[Any, Any]
    ) -> dict[int, float]:
        chances: dict[int, float] = {}
        for move, chance in answer.items():
            if not isinstance(chance, Real | np.bool_) or not float(chance) >= 0:
                given = f"{quote(move)} the probability {quote(chance)}, {describe_turn(history, hand)}"
                raise PolicyError(f"{self._label} gave {given}: it must be a number from 0 to 1")
            if chance:
                try:
                    number = move_id(game, state, move)
                except DudoError as error:
                    where = describe_turn(history, hand)
                    raise PolicyError(f"{self._label} made an illegal move {where}: {error}") from None
                chances[number] = chances.get(number, 0.0) + float(chance)
        if not abs((total := sum(chances.values())) - 1) <= SUM_TOLERANCE:
            where = describe_turn(history, hand)
            raise PolicyError(f"{self._label} gave probabilities that sum to {total:g}, not 1, {where}")
        return chances

    def table(self, game: Game, history: Bids, reach: np.ndarray | None) -> Table:
        """The answers for every hand with a positive `reach`. A function that draws its move is refused."""
        hands, state = game.hands(len(history) % game.seats), trace(game, history)[1]
        rows = range(len(hands)) if reach is None else np.flatnonzero(reach).tolist()
        asked = [hands[row] for row in rows]
        own, shared = self._rng.bit_generator.state, self._shared_state
        answers = self._answers(game, asked, history, self._rng)
        self._shared_state = _shared_random_state()
        # Other code may have used the shared generators, so there only a changed answer is proof.
        if self._rng.bit_generator.state != own or (
            self._shared_state != shared and self._answers(game, asked, history, self._rng) != answers
        ):
            raise PolicyError(
                f"{self._label} draws at random {describe_turn(history)}, so it can play but has no exact figures: "
                "have it return {move: probability} and leave rng alone"
            )
        try:
            moves, matrix = _as_matrix(game, state, answers)
        except (TypeError, ValueError):  # Going through the hands one at a time is slow, but finds the one at fault.
            for hand, answer in zip(asked, answers, strict=True):
                self._checked(game, hand, history, state, answer)
            raise
        probabilities = np.zeros((len(hands), len(moves)))
        probabilities[rows] = matrix
        return Table(hands, tuple(bidding_of(game).moves[move] for move in moves), probabilities)


def _as_matrix(game: Game, state: int, answers: list[dict[Any, Any]]) -> tuple[list[int], np.ndarray]:
    """The ids of the moves that are played, and their probabilities `[answer, move]`."""
    names = list(chain.from_iterable(answers))
    places = {name: place for place, name in enumerate(dict.fromkeys(names))}
    given = np.zeros((len(answers), len(places)))
    rows = np.repeat(np.arange(len(answers)), list(map(len, answers)))
    columns = np.fromiter(map(places.__getitem__, names), np.int64, len(names))
    given[rows, columns] = np.fromiter(chain.from_iterable(map(dict.values, answers)), np.float64, len(names))
    if not ((given >= 0).all() and (np.abs(given.sum(axis=1) - 1) <= SUM_TOLERANCE).all()):
        raise ValueError("not probabilities")
    by_id: dict[int, Any] = {}
    for name, column in zip(places, given.T, strict=True):
        if column.any():  # One move may be written in several ways.
            move = move_id(game, state, name)
            by_id[move] = by_id.get(move, 0.0) + column
    return list(by_id), np.reshape(list(by_id.values()), (len(by_id), len(answers))).T


def _shared_random_state() -> tuple[Any, ...]:
    """Changes with each draw from the `random` module or from NumPy's global generator."""
    _, key, position, *_ = np.random.get_state()
    return random.getstate(), key[0], position
