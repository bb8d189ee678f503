"""A round's rules and its spots as the tables that the page reads, so that the page states no rule of its own."""

from typing import Any

import numpy as np

from dudo._advice.advisor import Advisor, spot_of
from dudo._advice.choices import stake, ties
from dudo._game.explain import explain_rules
from dudo._game.game import Game, bidding_of, deal_of, dice_changes_of, payoffs_of, wild_of
from dudo._game.notation import History
from dudo._game.odds import Floats
from dudo._game.situation import Situation


def describe_units(game: Game, payoffs: Floats | None = None) -> str:
    """What values measure, given the payoff table that they are in."""
    if payoffs is None:
        return "Losing a die is worth −1, and " + ("taking one +1." if game.seats == 2 else "the others share +1.")
    if payoffs.min() < 0:
        return "The outcome that is better for the match is worth +1, and the other −1."
    return "Values are chances of winning the match."


def round_tables(game: Game) -> dict[str, Any]:
    """For round.js: what is legal, which dice count and who loses, as in `Bidding`, `Deal` and `payoffs_of`."""
    bidding, deals = bidding_of(game), {count: deal_of(game, seat) for seat, count in enumerate(game.dice)}
    last_moves = (bidding.legal(state)[-2:] for state in range(len(bidding.next_state)))
    return {
        "game": game.to_dict(),
        "dice": game.dice,
        "faces": game.faces,
        "wild": wild_of(game),
        "bids": bidding.moves[: bidding.bids],
        "next_state": bidding.next_state,
        "count_row": bidding.count_row,
        "endings": [[bidding.moves[move] for move in moves if move >= bidding.bids] for moves in last_moves],
        "may_exact": [right.exact for right in bidding.raising.rights * game.seats][: game.seats],
        "deals": {count: {"hands": of.hands, "prior": of.prior, "matches": of.matches} for count, of in deals.items()},
        "changes": dice_changes_of(game),
        "payoffs": payoffs_of(game),
        "stake": stake(Situation.after(game, ())),
        "units": describe_units(game),
        "explained": explain_rules(game.rules, game.faces),
    }


def spot_fields(advisor: Advisor, history: History, scale: int) -> dict[str, Any]:
    """For spots.js: play, values and chances of losing no die as `[move, hand]`, in whole numbers of 1 / `scale`."""
    spot, seats = spot_of(advisor, history), advisor.game.seats
    # Where every round costs just one player one die, the page works `wins` out from `values`. That halves a file.
    implied = np.allclose(spot.wins, (spot.values + 1) * (seats - 1) / seats, rtol=0, atol=0.5 / scale)
    return {
        "source": spot.source,
        "worst_case": advisor.worst_case,
        "units": describe_units(advisor.game, advisor.payoffs),
        "scale": scale,
        "moves": spot.moves,
        "estimated": spot.estimated,
        "play": np.rint(spot.probabilities.T * scale).astype(int),
        "values": np.rint(spot.values.T * scale).astype(int),
        "ties": ties(spot).T.astype(int),
        "wins": None if implied else np.rint(spot.wins.T * scale).astype(int),
        # Against the likeliest hand. Rounded up, so that zero is kept for hands that never come here.
        "ranges": [np.ceil(each * 10 * scale / (each.max() or 1)).astype(int) for each in spot.beliefs],
    }
