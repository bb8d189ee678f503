"""A round's rules as tables for round.js, so that the page states no rule of its own."""

from __future__ import annotations

from typing import Any

from dudo._advice.choices import stake
from dudo._game.explain import explain_rules
from dudo._game.game import Game, bidding_of, deal_of, dice_changes_of, game_to_dict, payoffs_of, wild_of
from dudo._game.situation import Situation


def round_tables(game: Game) -> dict[str, Any]:
    """What is legal, which dice count and who loses. The arrays are those of `Bidding`, `Deal` and `payoffs_of`."""
    bidding = bidding_of(game)
    rights = bidding.raising.rights
    deals = {count: deal_of(game, seat) for seat, count in enumerate(game.dice)}
    return {
        "game": game_to_dict(game),
        "dice": game.dice,
        "faces": game.faces,
        "wild": wild_of(game),
        "bids": bidding.moves[: bidding.bids],
        "next_state": bidding.next_state,
        "count_row": bidding.count_row,
        "endings": [
            [bidding.moves[move] for move in bidding.legal(state)[-2:] if move >= bidding.bids]
            for state in range(len(bidding.next_state))
        ],
        "may_exact": [rights[seat % len(rights)].exact for seat in range(game.seats)],
        "deals": {
            count: {"hands": deal.hands, "prior": deal.prior, "matches": deal.matches} for count, deal in deals.items()
        },
        "changes": dice_changes_of(game),
        "payoffs": payoffs_of(game),
        "stake": stake(Situation.after(game, ())),
        "units": "Losing a die is worth −1, and " + ("taking one +1." if game.seats == 2 else "the others share +1."),
        "explained": explain_rules(game.rules, game.faces),
    }
