"""The advisor's answer for every hand at one history, in the form that round.js reads."""

from __future__ import annotations

from typing import Any

import numpy as np

from dudo._advice.advisor import Advisor, spot_of
from dudo._advice.choices import ties
from dudo._game.notation import History


def spot_fields(advisor: Advisor, history: History, scale: int) -> dict[str, Any]:
    """Play, values and chances of losing no die as `[move, hand]`, in whole numbers of 1 / `scale`."""
    spot = spot_of(advisor, history)
    # Where every round costs just one player one die, the page works `wins` out from `values`. That halves a file.
    seats = advisor.game.seats
    implied = np.allclose(spot.wins, (spot.values + 1) * (seats - 1) / seats, rtol=0, atol=0.5 / scale)
    return {
        "source": spot.source,
        "worst_case": advisor.worst_case,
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
