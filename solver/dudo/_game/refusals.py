"""Why a move is illegal, in one line that names the rule and says what would be legal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dudo._game.moves import CALL, Move
from dudo._game.text import describe_dice

if TYPE_CHECKING:
    from dudo._game.game import Game


def why_illegal(game: Game, state: int, move: Move) -> str:
    """The message for a move that `game` does not allow in bidding state `state`."""
    bidding = game._bidding
    where = f"after {bidding.moves[bidding.standing[state]]}" if state else "as an opening"
    reason = _why_not_bid(game, state, move) if move.is_bid else _why_not_ending(game, move)
    return f"{move} is illegal {where}: {reason}; {_lowest_legal(game, state)}"


def _why_not_bid(game: Game, state: int, bid: Move) -> str:
    if not 1 <= bid.face <= game.faces:
        return f"the dice have faces 1 to {game.faces}"
    if bid.quantity > sum(game.dice):
        return f"there are only {describe_dice(sum(game.dice))} on the table"
    bidding = game._bidding
    demand = bidding.raising.demand(bidding.standings[state], bid.face)
    return f"{demand.reason} ({game.rules.name} rules, field {demand.field})"


def _why_not_ending(game: Game, move: Move) -> str:
    if move == CALL or game._bidding.allows_exact:
        return "the opener must bid"
    if not game.rules.calza:
        return f"the {game.rules.name} rules have no calza"
    return "calza is not allowed " + ("in a palifico round" if game.palifico else "with two players left")


def _lowest_legal(game: Game, state: int) -> str:
    lowest = game._bidding.lowest_on_each_face(state)
    if not lowest:
        return "no higher bid is left, so the round must end here"
    return f"the lowest legal {'bid is' if len(lowest) == 1 else 'bids are'} {', '.join(lowest)}"
