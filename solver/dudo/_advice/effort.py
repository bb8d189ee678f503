"""How much solving an answer gets. Effort is counted in work, about a second a unit, so that answers repeat."""

from dudo._errors import DudoError
from dudo._game.game import Game
from dudo._solve.limits import check_amount

# A round is solved once and kept. At a full table the dice change before it is asked about again.
_DUEL_WORK = 10.0
_FULL_TABLE_WORK = 4.0
_SPOT_WORK, _LEAST_SPOT_WORK = 0.15, 0.004  # More is closer in a duel, but keeps a player waiting.
_SMALL_RISK, _LEAST_SHARE = 0.01, 0.35  # A larger risk gets less of a round's work, down to this share.
ROUND_TARGET = 1e-4  # Small rounds get this close long before their work is used up.


def round_work(game: Game) -> float:
    """The default effort for solving a whole round."""
    return _DUEL_WORK if game.seats == 2 else _FULL_TABLE_WORK


def counter_work(round_work: float, risk: float) -> float:
    """The effort for one seat's counter-strategy. A small risk needs a closer solve, or its error would use it up."""
    return round_work * min(max(_SMALL_RISK / risk, _LEAST_SHARE), 1.0)


def spot_work(seconds: float | None) -> float:
    """The effort for one spot, which is less than the default only if the user asks for less."""
    return min(max(seconds or _SPOT_WORK, _LEAST_SPOT_WORK), _SPOT_WORK)


def check_thinking_time(seconds: object) -> float:
    """A player's effort for one move."""
    work = check_amount("seconds", seconds)
    if not work:
        raise DudoError(f"the solver needs time to think: seconds must be above 0, not {seconds}")
    return work
