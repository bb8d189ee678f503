"""Policies whose every answer is checked, so that a faulty bot gets one clear line and never reaches a kernel."""

import random
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, deal_of, hand_index, move_id, trace
from dudo._game.moves import CALL, Move
from dudo._game.notation import History, quote
from dudo._policy.table import Table

SUM_TOLERANCE = 1e-5  # how far from 1 a hand's probabilities may sum: enough for a network's float32
_ROUNDING = 1e-14  # A sum this near 1 is left alone, so that a sound table is passed on to the last digit.
Bids = tuple[Move, ...]


class Play(NamedTuple):
    """A table in the engine's terms. Plays are shared, so never write to one."""

    moves: tuple[int, ...]  # ids, in order
    shares: np.ndarray  # [move, hand], with columns that sum to one


class PolicyError(DudoError):
    """A policy raised, or gave a bad answer. The message already says where."""


def describe_turn(history: Bids, hand: tuple[int, ...] | None = None) -> str:
    """Such as "holding 2,5 after 1x4"."""
    where = f"after {' '.join(history)}" if history else "at the opening"
    return where if hand is None else f"holding {','.join(map(str, hand))} {where}"


def describe_failure(error: Exception) -> str:
    """An exception from a user's code, on one line."""
    return " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")


class CheckedPolicy:
    """Any kind of policy in one game. `as_policy` makes one.

    Attributes:
        source: What answers: a `Strategy`, or the user's own object or function.
        markov: Whether a table depends on the history only through the bidding state and the seat to move.
        is_ours: Whether the answers come from this package alone, so that they need no second asking.
    """

    def __init__(self, game: Game, source: Any, name: str, ask: Callable[[Bids, np.ndarray | None], Any]) -> None:
        """`ask(history, reach)` gives a table, in which only the hands with a positive reach need rows."""
        self.game, self.source, self.name, self._ask = game, source, name, ask
        self.markov = getattr(source, "markov", False) is True
        self.is_ours = type(source).__module__.startswith("dudo._")
        self._by_state: dict[tuple[int, int], Play] = {}
        self._hands = [deal_of(game, seat).hands for seat in range(game.seats)]
        self._calls = [Play((bidding_of(game).bids,), np.ones((1, len(hands)))) for hands in self._hands]
        self._ones = [play.shares.tobytes() for play in self._calls]

    def __repr__(self) -> str:
        return f"<Policy {self.name} in {self.game!r}>"

    def table(self, history: History = ()) -> Table:
        """Hands against moves for the seat to move after `history`. Hands and moves are in the game's order."""
        names = bidding_of(self.game).moves
        ids, state = trace(self.game, history)
        bids = tuple([names[bid] for bid in ids])
        try:
            play = self.play(bids, state)
        except PolicyError:  # A policy need not answer for a hand that its own earlier moves rule out.
            play = self.play(bids, state, self._own_reach(ids))
        return Table(self._hands[len(ids) % self.game.seats], tuple(names[m] for m in play.moves), play.shares.T.copy())

    def play(self, history: Bids, state: int, reach: np.ndarray | None = None) -> Play:
        """The play after legal bids that lead to `state`. Hands without `reach` `[hand]` may get any legal move."""
        seat = len(history) % len(self._hands)
        if self.markov and (seat, state) in self._by_state:
            return self._by_state[seat, state]
        play, for_all_hands = self._answer(history, state, None if self.markov else reach, reach)
        if self.markov and for_all_hands:
            self._by_state[seat, state] = play
        return play

    def ask_again(self, history: Bids, state: int, reach: np.ndarray) -> Play:
        """`play`, from the source itself even if it is marked `markov`."""
        return self._answer(history, state, reach, reach)[0]

    def _answer(
        self, history: Bids, state: int, asked: np.ndarray | None, reach: np.ndarray | None
    ) -> tuple[Play, bool]:
        """The play of the hands `asked`, and whether all have a sound row. Those with `reach` must have."""
        seat = len(history) % len(self._hands)
        try:
            table = self._ask(history, asked)
        except PolicyError:
            raise
        except Exception as error:
            raise PolicyError(
                f"the policy {self.name} failed {describe_turn(history)}, with {describe_failure(error)}"
            ) from error
        try:
            if state and self._only_calls(seat, table):
                return self._calls[seat], True
            return read_play(self.game, seat, state, table, reach)
        except DudoError as error:
            raise PolicyError(f"in the table of the policy {self.name} {describe_turn(history)}: {error}") from None

    def _only_calls(self, seat: int, table: Any) -> bool:
        """Most histories of a large game get this answer, so it is recognised without any array arithmetic."""
        return (
            type(table) is Table
            and table.hands is self._hands[seat]
            and type(table.moves) is tuple
            and table.moves == (CALL,)
            and type(table.probabilities) is np.ndarray
            and table.probabilities.tobytes() == self._ones[seat]
        )

    def _own_reach(self, ids: list[int]) -> np.ndarray:
        """`[hand]`: the chance that the seat to move made its part of a history."""
        bidding, seats, state = bidding_of(self.game), self.game.seats, 0
        reach = np.ones(len(self._hands[len(ids) % seats]))
        for turn, bid in enumerate(ids):
            if (len(ids) - turn) % seats == 0 and reach.any():
                play = self.play(tuple(bidding.moves[each] for each in ids[:turn]), state, reach)
                reach = reach * (play.shares[play.moves.index(bid)] if bid in play.moves else 0.0)
            state = bidding.next_state.item(state, bid)
        return reach


def read_play(game: Game, seat: int, state: int, table: Any, reach: np.ndarray | None) -> tuple[Play, bool]:
    """A user's table as a `Play`, and whether every hand had a sound row. The hands with `reach` must have one."""
    hands = deal_of(game, seat).hands
    names, given = _in_order(game, seat, table)
    present = np.ones(len(hands), np.bool_) if reach is None else reach > 0
    sums = given.sum(axis=1)
    sound = (np.abs(sums - 1) <= SUM_TOLERANCE) & (given >= 0).all(axis=1)
    if (wrong := present & ~sound).any():
        hand = int(wrong.argmax())
        raise DudoError(
            f"the probabilities for the hand {hands[hand]} must be zero or more and sum to 1, "
            f"but sum to {sums[hand]:g}" + (" with a negative one" if (given[hand] < 0).any() else "")
        )
    columns: dict[int, int] = {}
    for column in np.flatnonzero(given[sound].any(axis=0)).tolist():
        try:
            move = move_id(game, state, names[column])
        except DudoError as error:
            if (wrong := present & (given[:, column] > 0)).any():
                raise DudoError(f"the hand {hands[int(wrong.argmax())]} makes an illegal move: {error}") from None
            sound &= given[:, column] == 0
            continue
        if columns.setdefault(move, column) != column:
            raise DudoError(f"the move {names[column]} is listed twice")
    if not columns:
        return Play((bidding_of(game).legal(state)[-1],), np.ones((1, len(hands)))), False
    moves = tuple(sorted(columns))
    shares = given.T[[columns[move] for move in moves]]
    shares[:, ~sound] = 1.0
    totals = shares.sum(axis=0)
    totals[np.abs(totals - 1) < _ROUNDING] = 1.0
    return Play(moves, shares / totals), bool(sound.all())


def _in_order(game: Game, seat: int, table: Any) -> tuple[list[Any], np.ndarray]:
    """A table's moves, and its probabilities `[hand, move]` with a row for each of the seat's hands in order."""
    hands = deal_of(game, seat).hands
    try:
        listed, names, given = table.hands, list(table.moves), np.asarray(table.probabilities, np.float64)
        shape = len(listed), len(names)
    except (AttributeError, TypeError, ValueError):
        raise DudoError("a table needs hands, moves and an array of probabilities, as dudo.Table has") from None
    if given.shape != shape:
        raise DudoError(f"{shape[0]} hands and {shape[1]} moves, but probabilities of shape {given.shape}")
    if listed is hands or (all(type(hand) is tuple for hand in listed) and tuple(listed) == hands):
        return names, given
    order = np.array([hand_index(game, seat, hand) for hand in listed], np.int64)
    if (times := np.bincount(order, minlength=len(hands))).max() > 1:
        raise DudoError(f"the hand {hands[times.argmax()]} is listed twice")
    ordered = np.zeros((len(hands), len(names)))
    ordered[order] = given
    return names, ordered


class FunctionPolicy:
    """Calls a user's function `(game, hand, history, rng)`, and checks the move or `{move: probability}` it returns.

    `label` names it in errors, as in "the player mine".
    """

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
