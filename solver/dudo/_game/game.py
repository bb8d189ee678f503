"""One round of Liar's Dice: the seats, their dice and the rules."""

import hashlib
import math
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from itertools import product
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dudo._errors import DudoError
from dudo._game.bidding import Bidding, build_bidding, why_illegal
from dudo._game.deal import Deal, build_deal, count_hands
from dudo._game.moves import Move
from dudo._game.notation import (
    Hand,
    History,
    describe_dice,
    is_whole,
    parse_dice,
    parse_hand,
    parse_history,
    parse_move,
    quote,
)
from dudo._game.raising import rights_by_seat, wild_face
from dudo._game.rules import MOST_DICE, Rules, resolve_rules, rules_from_dict, stored_rules

MOST_SEATS = 8
MOST_FACES = 20
MOST_HANDS = 50_000
_MOST_PAYOFFS = 50_000_000


@dataclass(frozen=True, init=False, repr=False)
class Game:
    """One round. Seats are numbered from 0 in playing order, and seat 0 opens.

    Args:
        dice: The number of dice at each seat, such as ``(2, 1)`` or ``"5v5"``.
        rules: A preset's name, a `Rules` or its fields, or the path of a TOML file.
        faces: The number of faces on a die, from 2 to 20.
        palifico: Whether this is a palifico round.
    """

    dice: tuple[int, ...]
    rules: Rules
    faces: int
    palifico: bool

    def __init__(
        self,
        dice: str | Iterable[int],
        rules: Rules | str | os.PathLike[str] | Mapping[str, Any] = "dudo",
        faces: int = 6,
        palifico: bool = False,
    ) -> None:
        if not is_whole(faces) or not 2 <= faces <= MOST_FACES:
            raise DudoError(f"faces must be a whole number from 2 to {MOST_FACES}, not {quote(faces)}")
        if not isinstance(palifico, bool | np.bool_):
            raise DudoError(f"palifico must be True or False, not {quote(palifico)}")
        self.__dict__.update(
            dice=parse_dice(dice), rules=resolve_rules(rules), faces=int(faces), palifico=bool(palifico)
        )
        _check_table(self.dice, self.faces)
        if self.palifico:
            _check_palifico(self.dice, self.rules)

    @property
    def seats(self) -> int:
        """The number of players."""
        return len(self.dice)

    def legal_moves(self, history: History = ()) -> list[Move]:
        """Bids by quantity and face, then call and exact where they are legal. Empty once the round has ended."""
        moves = parse_history(history)
        bidding = self._bidding
        if moves and not moves[-1].is_bid:
            move_id(self, trace(self, moves[:-1])[1], moves[-1])
            return []
        return [bidding.moves[move] for move in bidding.legal(trace(self, moves)[1])]

    def to_move(self, history: History = ()) -> int:
        """The seat whose turn it is after these bids."""
        return len(trace(self, history)[0]) % self.seats

    def hands(self, seat: int) -> tuple[tuple[int, ...], ...]:
        """Every hand that `seat` can hold, as sorted tuples in the order of a table's rows."""
        if not isinstance(seat, Integral) or not 0 <= seat < self.seats:
            raise DudoError(f"there is no seat {quote(seat)}: the seats are 0 to {self.seats - 1}")
        return deal_of(self, seat).hands

    def prior(self, seat: int) -> NDArray[np.float64]:
        """``[hand]``: the chance that `seat` is dealt each of its `hands`."""
        self.hands(seat)  # checks the seat
        return deal_of(self, seat).prior.copy()

    def showdown(self, history: History) -> NDArray[np.float64]:
        """``[hand of seat 0, hand of seat 1, ..., seat]``: the payoffs of a history that ends in call or exact."""
        moves = parse_history(history)
        if not moves or moves[-1].is_bid:
            raise DudoError("a showdown needs a history that ends the round, such as '1x4 2x4 call'")
        *bids, ending = moves
        bidding, state = self._bidding, trace(self, bids)[1]
        by_surplus = payoffs_of(self)[(len(bids) - 1) % self.seats, move_id(self, state, ending) - bidding.bids]
        matches = [deal_of(self, seat).matches[bidding.count_row[state]] for seat in range(self.seats)]
        if (size := math.prod(map(len, matches)) * self.seats) > _MOST_PAYOFFS:
            raise DudoError(f"a showdown at this table has {size:,} payoffs, but the limit is {_MOST_PAYOFFS:,}")
        return by_surplus[reduce(np.add.outer, matches) + (sum(self.dice) - bids[-1].quantity)]

    def to_dict(self) -> dict[str, Any]:
        """The game as plain values for JSON, as in files and ``--json``. ``Game(**fields)`` is the way back."""
        rules = stored_rules(self.rules)
        return {"dice": list(self.dice), "faces": self.faces, "palifico": self.palifico, "rules": rules}

    def __repr__(self) -> str:
        rules = self.rules if self.rules.name == "house" else self.rules.name
        palifico = ", palifico=True" if self.palifico else ""
        return f"Game(dice={self.dice}, rules={rules!r}, faces={self.faces}{palifico})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Game, (self.dice, self.rules, self.faces, self.palifico)  # without the cached tables

    @cached_property
    def _bidding(self) -> Bidding:
        rights = rights_by_seat(self.rules, self.dice, self.palifico)
        return build_bidding(self.rules, sum(self.dice), self.faces, self.palifico, rights)


# The package reads a game through the functions below, which keeps them out of `Game`'s public interface.


def as_game(game: Any) -> Any:
    """Our own `Game` for an OpenSpiel game. Anything else is returned as it is."""
    if not isinstance(game, getattr(sys.modules.get("pyspiel"), "Game", ())):
        return game
    from dudo.openspiel._bridge import game_from_spiel

    return game_from_spiel(game)


def bidding_of(game: Game) -> Bidding:
    """The automaton of legal bids."""
    return game._bidding  # noqa: SLF001


def wild_of(game: Game) -> int:
    """The round's wild face, or 0."""
    return wild_face(game.rules, game.faces, game.palifico)


def deal_of(game: Game, seat: int) -> Deal:
    """The seat's hands, with their chances and matching dice."""
    return build_deal(game.dice[seat], game.faces, wild_of(game), game.rules.wild_until_bid)


def dice_changes(
    rules: Rules, dice: tuple[int, ...], most_dice: int, bidder: int, caller: int, ending: int, surplus: int
) -> list[int]:
    """Each seat's change in dice. Nobody loses more than they hold, or climbs past `most_dice`.

    `ending` is 0 for a call and 1 for exact, and `surplus` is the number of matching dice less the quantity bid.
    """
    changes = [0] * len(dice)
    if ending == 1 and not surplus and rules.calza_reward == "others-lose":
        changes = [0 if seat == caller else -1 for seat in range(len(dice))]
    elif ending == 1:
        changes[caller] = -1 if surplus else int(dice[caller] < most_dice)
    elif rules.loss == "difference" and surplus == 0:
        changes = [0 if seat == bidder else -1 for seat in range(len(dice))]
    else:
        loser = bidder if surplus < 0 else caller
        changes[loser] = -min(abs(surplus), dice[loser]) if rules.loss == "difference" else -1
    return changes


@lru_cache(maxsize=256)
def dice_changes_of(game: Game) -> NDArray[np.int64]:
    """`dice_changes` of the round on its own, as ``[bidder, ending, surplus + total dice, seat]``."""
    rules, dice, total = game.rules, game.dice, sum(game.dice)
    most_dice = max(rules.starting_dice, *dice)
    table = [
        dice_changes(rules, dice, most_dice, bidder, (bidder + 1) % game.seats, ending, surplus)
        for bidder, ending, surplus in product(range(game.seats), (0, 1), range(-total, total + 1))
    ]
    return np.array(table, dtype=np.int64).reshape(game.seats, 2, -1, game.seats)


@lru_cache(maxsize=256)
def payoffs_of(game: Game) -> NDArray[np.float64]:
    """The payoffs of the round on its own, indexed like `dice_changes_of`: a seat's change less the others' mean."""
    changes = dice_changes_of(game).astype(np.float64)
    others = changes.sum(axis=-1, keepdims=True) - changes
    return np.ascontiguousarray(changes - others / (game.seats - 1))


def round_key(game: Game) -> str:
    """Equal for two games if they have the same hands, legal moves and outcomes, so that one solution serves both.

    It is made from the tables that a solve reads. Rules that matter only between rounds, or that do not apply at this
    table, leave no trace in those.
    """
    bidding = bidding_of(game)
    endings = 2 if bidding.may_exact.any() else 1
    tables = [bidding.next_state, bidding.standing, bidding.count_row, bidding.may_exact]
    tables += [dice_changes_of(game)[:, :endings], *(deal_of(game, seat).matches for seat in range(game.seats))]
    digest = hashlib.sha256(repr((game.dice, game.faces, [table.shape for table in tables])).encode())
    for table in tables:
        digest.update(table.tobytes())
    return digest.hexdigest()


def trace(game: Game, history: History, state: int = 0) -> tuple[list[int], int]:
    """Check the bids of a round that is still open, from `state` on. Returns their ids and the state after them."""
    bidding = bidding_of(game)
    ids: list[int] = []
    for move in _canonical(game, history):
        number = bidding.ids.get(move, bidding.bids)
        following = bidding.next_state.item(state, number) if number < bidding.bids else -1
        if following < 0:
            move_id(game, state, move)  # raises unless the move is a legal ending
            raise DudoError(f"the round has already ended: move {len(ids) + 1} of the history is '{move}'")
        ids.append(number)
        state = following
    return ids, state


def move_id(game: Game, state: int, move: str) -> int:
    """The id of a bid, call or exact, after checking that it is legal in a bidding state."""
    bidding = bidding_of(game)
    move = parse_move(move)
    number = bidding.ids.get(move, -1)
    if move.is_bid:
        legal = number >= 0 and bidding.next_state[state, number] >= 0
    else:
        legal = state > 0 and (number == bidding.bids or bidding.may_exact[state])
    if not legal:
        raise DudoError(why_illegal(bidding, game.rules, game.dice, game.palifico, state, move))
    return number


def hand_index(game: Game, seat: int, hand: Hand) -> int:
    """The row of a hand in `seat`'s tables, after checking that the seat can hold it."""
    index = deal_of(game, seat).index
    faces = parse_hand(hand, game.dice[seat], game.faces)
    if faces in index:
        return index[faces]
    shown = ",".join(map(str, faces[:MOST_DICE])) or "given"
    if len(faces) != game.dice[seat]:
        raise DudoError(
            f"the hand {shown} has {describe_dice(len(faces))}, but seat {seat} holds {describe_dice(game.dice[seat])}"
        )
    stray = next(face for face in faces if not 1 <= face <= game.faces)
    raise DudoError(f"the hand {shown} shows a {stray}, but the dice have faces 1 to {game.faces}")


def _canonical(game: Game, history: History) -> Sequence[str]:
    """The history's moves, skipping the parser when they are in canonical form already."""
    words = history.split() if isinstance(history, str) else history
    ids = bidding_of(game).ids
    if isinstance(words, list | tuple) and all(isinstance(word, str) and word in ids for word in words):
        return words
    return parse_history(history)


def game_from_dict(stored: Mapping[str, Any]) -> Game:
    """The game that `Game.to_dict` stored."""
    if not isinstance(stored, Mapping) or not {"dice", "rules", "faces", "palifico"} <= stored.keys():
        raise DudoError("a stored game needs its dice, rules, faces and palifico")
    return Game(stored["dice"], rules_from_dict(stored["rules"]), stored["faces"], stored["palifico"])


def _check_table(dice: tuple[int, ...], faces: int) -> None:
    if not dice:
        raise DudoError("no dice were given: give one count a seat, as in 5,5")
    if len(dice) == 1:
        raise DudoError(f"a game needs at least two players, but the dice name one seat ({dice[0]}): try 5,5")
    if len(dice) > MOST_SEATS:
        raise DudoError(f"a table seats at most {MOST_SEATS} players, not {len(dice)}: the dice name too many seats")
    for seat, count in enumerate(dice):
        if count < 1:
            raise DudoError(f"seat {seat} has {count} dice, but a player needs at least one: a seat with none is out")
    if sum(dice) > MOST_DICE:
        raise DudoError(f"a table holds at most {MOST_DICE} dice, not {sum(dice)}")
    if (hands := count_hands(max(dice), faces)) > MOST_HANDS:
        raise DudoError(
            f"{max(dice)} dice with {faces} faces make {hands:,} different hands, "
            f"but the limit is {MOST_HANDS:,} a seat"
        )


def _check_palifico(dice: tuple[int, ...], rules: Rules) -> None:
    if not rules.palifico:
        raise DudoError(f"the {rules.name} rules have no palifico round: use perudo, or set palifico in house rules")
    if len(dice) < 3 and not rules.palifico_with_two:
        raise DudoError("a palifico round needs three or more players, unless palifico_with_two is set in house rules")
    # Not "seat 0": someone who remembers only the last bids lists the dice from their own seat on.
    if 1 not in dice:
        raise DudoError("a palifico round is opened by a player who has dropped to one die, but no seat has one die")
