"""The solver as a player: it follows an `Advisor`, and learns the others' styles from the dice shown."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from dudo._advice.advisor import Advisor
from dudo._advice.effort import round_work
from dudo._advice.opponents import PEOPLE
from dudo._advice.sources import Progress, solved_round
from dudo._errors import DudoError
from dudo._game.game import Game, hand_index
from dudo._game.moves import Move
from dudo._opponents.kinds import Policy
from dudo._play.impressions import Impressions
from dudo._play.referee import Round
from dudo._solve.limits import check_amount

_MOVES_A_ROUND_SOLVE = 50  # a duel's round is solved once and kept, so it may take this many moves' time


class SolverPlayer:
    """Spends about `seconds` on a decision, or an `Advisor`'s default. One can fill several chairs of a match.

    `against` is as for an `Advisor`, but a list goes by chair. A chair left as "people" gets the style that its play
    has shown. `risk` applies once two players are left.
    """

    def __init__(
        self, seconds: float | None = None, against: Policy = PEOPLE, risk: float = 0.0, progress: Progress = False
    ) -> None:
        self._seconds, self._against, self._progress = seconds, against, progress
        self._risk = check_amount("risk", risk) or 0.0
        self._impressions = Impressions()
        self._chairs: Sequence[int] | None = None
        self._advisor: Advisor | None = None

    def sit(self, start: Game, chairs: Sequence[int]) -> None:
        """Begin a match from `start`, whose first round has these chairs in its seats. Bad options are refused now."""
        if self._risk and start.seats > 2:
            raise DudoError(f"risk is for two players: at a table of {start.seats} no advice has a proved worst case")
        Advisor(start, against=self._against)
        self._chairs, self._advisor = chairs, None

    def watch(self, played: Round) -> None:
        """Learn from a finished round of this match, whose dice everyone has now seen."""
        self._impressions.note(played.game, (*played.bids, played.ending), played.hands, played.before.chairs)
        self._chairs, self._advisor = played.after.chairs, None

    def advisor(self, game: Game) -> Advisor:
        """The advisor that it follows in the present round."""
        if self._advisor is None or self._advisor.game != game:
            chairs = self._chairs if self._chairs and len(self._chairs) == game.seats else range(game.seats)
            stored = None
            if game.seats == 2:
                work = min(round_work(game), _MOVES_A_ROUND_SOLVE * (self._seconds or np.inf))
                stored = solved_round(game, work, self._progress)
            against = [self._model_of(chair) for chair in chairs]
            self._advisor = Advisor(game, stored, against, self._risk, self._seconds, progress=self._progress)
        return self._advisor

    def __call__(self, game: Game, hand: Sequence[int], history: tuple[Move, ...], rng: np.random.Generator) -> Move:
        table = self.advisor(game).table(history)
        return table.moves[
            rng.choice(len(table.moves), p=table.probabilities[hand_index(game, game.to_move(history), hand)])
        ]

    def _model_of(self, chair: int) -> Policy:
        named = self._against[chair] if isinstance(self._against, list | tuple) else self._against
        return self._impressions.likeliest(chair) if isinstance(named, str) and named == PEOPLE else named
