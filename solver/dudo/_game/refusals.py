"""Why a move is illegal, in one line that names the rule and says what would be legal."""

from __future__ import annotations

from dataclasses import replace

from dudo._game.bidding import Bidding
from dudo._game.moves import CALL, Move
from dudo._game.notation import describe_dice
from dudo._game.raising import starting_total
from dudo._game.rules import Rules


def own_name(rules: Rules) -> str:
    """What the players call their rules. A match writes its starting dice into them, which makes no house rules."""
    return replace(rules, starting_dice=Rules.starting_dice, starting_total=Rules.starting_total).name


def why_illegal(bidding: Bidding, rules: Rules, dice: tuple[int, ...], palifico: bool, state: int, move: Move) -> str:
    """The message for a move that is not allowed in bidding state `state`."""
    where = f"after {bidding.moves[bidding.standing[state]]}" if state else "as an opening"
    if move.is_bid:
        reason = _why_not_bid(bidding, rules, state, move)
    elif move == CALL or (bidding.allows_exact and not state):
        reason = "the opener must bid"
    else:
        reason = _why_not_exact(rules, dice, palifico)
    return f"{move} is illegal {where}: {reason}; {_lowest_legal(bidding, state)}"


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


def _lowest_legal(bidding: Bidding, state: int) -> str:
    lowest = bidding.lowest_on_each_face(state)
    if not lowest:
        return "no higher bid is left, so the round must end here"
    return f"the lowest legal {'bid is' if len(lowest) == 1 else 'bids are'} {', '.join(lowest)}"
