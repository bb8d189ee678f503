"""The `start`, `ranges` and `locks` of a solve: checking them, and making subgames of them. No Numba is needed."""

from collections.abc import Mapping
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, bidding_of, deal_of, hand_index, trace
from dudo._game.moves import Move
from dudo._game.notation import parse_move, quote
from dudo._opponents.checked import describe_turn, read_play
from dudo._opponents.kinds import as_policy
from dudo._policy.automaton import Bids, Decision
from dudo._policy.subgame_strategy import Givens
from dudo._policy.table import Table
from dudo._solve.limits import check_game
from dudo._solve.subgame import Subgame


def check_givens(game: Game, start: Any, ranges: Any, locks: Any) -> Givens | None:
    """None for a whole round with nothing assumed."""
    check_game(game)
    if locks is not None and not isinstance(locks, Mapping):
        raise DudoError(f'locks must map histories to their play, as in {{("1x4",): "call"}}, not {quote(locks)}')
    first = _bids(game, () if start is None else start, "start")[0]
    weights = None if ranges is None else _ranges(game, ranges)
    decisions: dict[Bids, Decision] = {}
    for history, play in (locks or {}).items():
        bids, state = _bids(game, history, f"the lock at {quote(history)}")
        where = describe_turn(_named(game, bids))
        if bids[: len(first)] != first:
            raise DudoError(f"the lock {where} must begin with the bids of start, {' '.join(_named(game, first))}")
        if bids in decisions:
            raise DudoError(f"there are two locks {where}")
        try:
            decisions[bids] = _lock(game, _named(game, bids), state, play)
        except DudoError as error:
            raise DudoError(f"the lock {where} cannot be used: {error}") from None
    return Givens(first, weights, dict(sorted(decisions.items()))) if first or weights or decisions else None


def subgame_to_solve(game: Game, payoffs: np.ndarray | None, givens: Givens | None) -> Subgame:
    """It begins after the start, so its trees hold nothing that comes before."""
    if givens is None:
        return Subgame(game, payoffs)
    locks = {bids[len(givens.start) :]: decision for bids, decision in givens.locks.items()}
    return Subgame(game, payoffs, givens.ranges, _named(game, givens.start), locks=locks)


def subgame_to_measure(game: Game, payoffs: np.ndarray | None, givens: Givens | None) -> Subgame:
    """The same game for policies that begin at the opening: the bids of the start are locked too."""
    if givens is None:
        return Subgame(game, payoffs)
    return Subgame(game, payoffs, givens.ranges, locks=givens.locks_from_opening(game))


def named_locks(game: Game, givens: Givens | None) -> dict[tuple[Move, ...], Decision]:
    """All the play that is fixed, by the moves of its history."""
    locks = {} if givens is None else givens.locks_from_opening(game)
    return {_named(game, bids): lock for bids, lock in locks.items()}


def _named(game: Game, bids: Bids) -> tuple[Move, ...]:
    return tuple(bidding_of(game).moves[bid] for bid in bids)


def _bids(game: Game, history: Any, name: str) -> tuple[Bids, int]:
    try:
        bids, state = trace(game, history)
    except DudoError as error:
        raise DudoError(f"{name} is not a legal history of bids: {error}") from None
    return tuple(bids), state


def _ranges(game: Game, ranges: Any) -> tuple[np.ndarray, ...]:
    if not isinstance(ranges, list | tuple | np.ndarray) or not np.iterable(ranges) or len(ranges) != game.seats:
        raise DudoError(f"ranges must be a list with the weights of each of the {game.seats} seats' hands")
    checked = []
    for seat, given in enumerate(ranges):
        prior = deal_of(game, seat).prior
        try:
            weights = prior if given is None else np.asarray(given, np.float64)
        except (TypeError, ValueError, OverflowError):
            raise DudoError(f"the range of seat {seat} must be a list of numbers, not {quote(given)}") from None
        if weights.shape != prior.shape:
            raise DudoError(
                f"the range of seat {seat} must have one weight for each of the {len(prior)} hands in "
                f"game.hands({seat}), but its shape is {weights.shape}"
            )
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise DudoError(f"the weights in the range of seat {seat} must be finite, and zero or more")
        if not weights.any():
            raise DudoError(f"the range of seat {seat} is all zero: give some hand a weight")
        weights = weights / weights.max()  # The sum could overflow.
        checked.append(weights / weights.sum())
    return tuple(checked)


def _lock(game: Game, history: tuple[Move, ...], state: int, play: Any) -> Decision:
    """The play that is given for one history, in any of its forms. Hands that it leaves out get only zeros."""
    seat = len(history) % game.seats
    hands = game.hands(seat)
    if isinstance(play, str):
        play = _move_or_policy(game, play)
    if isinstance(play, Mapping) and all(isinstance(chance, Real | np.bool_) for chance in play.values()):
        play = Table(hands, list(play), [list(play.values())] * len(hands))  # type: ignore[arg-type]
    elif isinstance(play, Mapping):
        play = _table_of(play)
    elif isinstance(play, list | np.ndarray):
        play = Table(hands, game.legal_moves(history), play)  # type: ignore[arg-type]
    if not (hasattr(play, "hands") and hasattr(play, "probabilities")):
        return as_policy(game, play).play(history, state)
    is_locked = np.isin(range(len(hands)), [hand_index(game, seat, hand) for hand in play.hands])
    if not is_locked.any():
        raise DudoError("it lists no hand")
    moves, shares = read_play(game, seat, state, play, is_locked)[0]
    return moves, shares * is_locked


def _table_of(by_hand: Mapping[Any, Any]) -> Table:
    """From `{hand: move}` or `{hand: {move: probability}}`."""
    mixes = []
    for hand, play in by_hand.items():
        mix = play if isinstance(play, Mapping) else {play: 1.0} if isinstance(play, str) else None
        if mix is None or not all(isinstance(chance, Real) for chance in mix.values()):
            raise DudoError(f"the hand {quote(hand)} needs a move or {{move: probability}}, not {quote(play)}")
        try:
            mixes.append({parse_move(move): chance for move, chance in mix.items()})
        except DudoError as error:
            raise DudoError(f"for the hand {quote(hand)}, {error}") from None
    moves = list(dict.fromkeys(chain(*mixes)))
    return Table(list(by_hand), moves, np.array([[mix.get(move, 0) for move in moves] for mix in mixes], np.float64))


def _move_or_policy(game: Game, text: str) -> Any:
    try:
        return {parse_move(text): 1.0}
    except DudoError as not_a_move:
        try:
            return as_policy(game, text)
        except DudoError as not_a_style:
            raise DudoError(f"{not_a_move}; and {not_a_style}") from None
