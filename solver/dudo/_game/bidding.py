"""The bidding rules as an automaton in flat arrays, which is how the kernels get them, and why it refuses a move."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from dudo._errors import DudoError
from dudo._game.moves import CALL, ENDINGS, Move
from dudo._game.notation import describe_dice
from dudo._game.raising import BiddingState, Raising, Rights, starting_total
from dudo._game.rules import Rules, own_name

_MOST_TRANSITIONS = 10_000_000


@dataclass(frozen=True, eq=False)
class Bidding:
    """Which bid may follow which. Shared between equal games, so never write to the arrays.

    A bid's id is ``(quantity - 1) * faces + face - 1``. The move ids `bids` and `bids + 1` are call and exact.
    State 0 is the opening, and a bid always leads to a later state. Every state is reachable, except that rules
    which differ by seat also have the states of a round that another seat opened, for `Situation.after_last`.
    """

    bids: int
    moves: tuple[Move, ...]  # by id
    ids: dict[str, int]  # by canonical text
    quantity: NDArray[np.int32]  # [bid]
    face: NDArray[np.int32]  # [bid], from 1
    next_state: NDArray[np.int32]  # [state, bid], -1 where the bid is illegal
    standing: NDArray[np.int32]  # [state], the id of the standing bid, -1 at the opening
    count_row: NDArray[np.int32]  # [state], the row of `Deal.matches` that counts the standing bid
    may_exact: NDArray[np.bool_]  # [state], whether exact is legal
    raising: Raising
    standings: tuple[BiddingState, ...]  # [state], as `raising` knows it

    @property
    def allows_exact(self) -> bool:
        """Whether exact is legal for any seat."""
        return any(rights.exact for rights in self.raising.rights)

    def legal(self, state: int) -> list[int]:
        """The ids of the legal moves: bids, then call and exact."""
        endings = [] if state == 0 else [self.bids, self.bids + 1] if self.may_exact[state] else [self.bids]
        return [*np.flatnonzero(self.next_state[state] >= 0).tolist(), *endings]

    def lowest_on_each_face(self, state: int) -> list[Move]:
        """The lowest legal bid on each face that has one. Any higher quantity of those faces is legal too."""
        lowest: dict[int, Move] = {}
        for bid in np.flatnonzero(self.next_state[state] >= 0).tolist():
            lowest.setdefault(self.moves[bid].face, self.moves[bid])
        return list(lowest.values())

    def count_histories(self) -> int:
        """How many sequences of bids there are, the empty one included."""
        from_state = [1] * len(self.next_state)
        for state in reversed(range(len(from_state))):
            from_state[state] += sum(from_state[later] for later in self.next_state[state].tolist() if later >= 0)
        return from_state[0]


@lru_cache(maxsize=256)
def build_bidding(rules: Rules, total_dice: int, faces: int, palifico: bool, rights: tuple[Rights, ...]) -> Bidding:
    """The automaton for a round with `total_dice`, whose seats have these `rights`."""
    bids = tuple(Move(quantity, face) for quantity in range(1, total_dice + 1) for face in range(1, faces + 1))
    quantity = np.array([bid.quantity for bid in bids], dtype=np.int32)
    face = np.array([bid.face for bid in bids], dtype=np.int32)
    raising = Raising(rules, total_dice, faces, palifico, rights)

    standings, successors = _explore(raising, bids, quantity, faces)
    order = _earliest_first(successors)
    renumbered = np.full(len(standings) + 1, -1, dtype=np.int32)  # the spare last entry keeps -1 at -1
    renumbered[order] = np.arange(len(order))
    ordered = tuple(standings[state] for state in order)
    standing = [(state.quantity - 1) * faces + state.face - 1 if state.quantity else -1 for state in ordered]

    moves = bids + ENDINGS
    return Bidding(
        bids=len(bids),
        moves=moves,
        ids={move: number for number, move in enumerate(moves)},
        quantity=quantity,
        face=face,
        next_state=renumbered[np.array([successors[state] for state in order])],
        standing=np.array(standing, dtype=np.int32),
        count_row=np.array([max(state.face - 1, 0) + faces * state.wild_is_off for state in ordered], dtype=np.int32),
        may_exact=np.array([state.quantity > 0 and rights[state.mover].exact for state in ordered]),
        raising=raising,
        standings=ordered,
    )


def _explore(
    raising: Raising, bids: tuple[Move, ...], quantity: NDArray[np.int32], faces: int
) -> tuple[list[BiddingState], list[NDArray[np.int32]]]:
    """Every reachable standing, and for each the number of the standing that each bid leads to."""
    standings = [BiddingState()]
    if len(raising.rights) > 1:
        possible = [bid for bid in bids if raising.demand(BiddingState(), bid.face).field != "wild_bids"]
        for seat, first in product(range(len(raising.rights)), possible):
            standings.append(raising.after(BiddingState(mover=seat), first.quantity, first.face))
    numbers = {standing: number for number, standing in enumerate(standings)}
    successors = []
    # Where a bid leads does not depend on the bid before it, so most of the work is shared.
    known_targets: dict[BiddingState, NDArray[np.int32]] = {}
    by_face = quantity.reshape(-1, faces)
    for standing in standings:  # grows as standings are found
        lowest = [raising.demand(standing, face).lowest or len(bids) for face in range(1, faces + 1)]
        legal = (by_face >= lowest).ravel()
        memory = standing._replace(quantity=0, face=0)
        if memory not in known_targets:
            known_targets[memory] = np.full(len(bids), -1, dtype=np.int32)
        targets = known_targets[memory]
        for bid in np.flatnonzero(legal & (targets < 0)).tolist():
            target = raising.after(standing, bids[bid].quantity, bids[bid].face)
            if target not in numbers:
                numbers[target] = len(standings)
                standings.append(target)
            targets[bid] = numbers[target]
        if len(standings) * len(bids) > _MOST_TRANSITIONS:
            raise DudoError("these house rules remember too much for a table this large: use fewer dice or faces")
        successors.append(np.where(legal, targets, np.int32(-1)))
    return standings, successors


def _earliest_first(successors: list[NDArray[np.int32]]) -> list[int]:
    """The states in an order in which every bid moves forward. `Rules` has already refused loops."""
    following = [row[row >= 0] for row in successors]
    waiting_for = np.bincount(np.concatenate(following), minlength=len(successors))
    order = np.flatnonzero(waiting_for == 0).tolist()
    for state in order:  # grows as states become free
        targets = following[state]
        waiting_for[targets] -= 1
        order.extend(targets[waiting_for[targets] == 0].tolist())
    return order


def why_illegal(bidding: Bidding, rules: Rules, dice: tuple[int, ...], palifico: bool, state: int, move: Move) -> str:
    """The message for a move that `state` does not allow. It names the rule, and says what would be legal."""
    where = f"after {bidding.moves[bidding.standing[state]]}" if state else "as an opening"
    if move.is_bid:
        reason = _why_not_bid(bidding, rules, state, move)
    elif move == CALL or (bidding.allows_exact and not state):
        reason = "the opener must bid"
    else:
        reason = _why_not_exact(rules, dice, palifico)
    instead = "no higher bid is left, so the round must end here"
    if lowest := bidding.lowest_on_each_face(state):
        instead = f"the lowest legal {'bid is' if len(lowest) == 1 else 'bids are'} {', '.join(lowest)}"
    return f"{move} is illegal {where}: {reason}; {instead}"


def _why_not_bid(bidding: Bidding, rules: Rules, state: int, bid: Move) -> str:
    highest = bidding.moves[bidding.bids - 1]
    if not 1 <= bid.face <= highest.face:
        return f"the dice have faces 1 to {highest.face}"
    if bid.quantity > highest.quantity:
        return f"there are only {describe_dice(highest.quantity)} on the table"
    demand = bidding.raising.demand(bidding.standings[state], bid.face)
    return f"{demand.reason} ({_cite(rules, demand.field)})"


def _why_not_exact(rules: Rules, dice: tuple[int, ...], palifico: bool) -> str:
    if not rules.calza:
        return f"the {own_name(rules)} rules have no calza"
    if palifico:
        return "calza is not allowed in a palifico round"
    if len(dice) == 2 and not rules.calza_with_two:
        return f"calza is not allowed with two players left ({_cite(rules, 'calza_with_two')})"
    return (
        f"with under half of the {starting_total(rules, dice)} starting dice in play, only a player with one die "
        f"may say calza ({_cite(rules, 'calza_needs_half')})"
    )


def _cite(rules: Rules, field: str) -> str:
    """Only someone who wrote house rules knows their fields."""
    name = own_name(rules)
    return f"house rules, field {field}" if name == "house" else f"{name} rules"
