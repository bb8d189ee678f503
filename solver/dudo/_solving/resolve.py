"""Solving the rest of a round from one spot, given what each seat is assumed to hold."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from dudo._engine.board import Round
from dudo._engine.respond import Judge
from dudo._game.game import Game
from dudo._game.moves import Move
from dudo._solving.forest import Forest
from dudo._solving.limits import Limits
from dudo._solving.note_taking import judge_of_safety, own_game, take_notes
from dudo._solving.run import Run
from dudo._solving.setup import choose_setup
from dudo._strategy.spot import Spot

_CLOSE_ENOUGH = 2e-4  # in a lone round's payoffs
_ANY_HAND = 1e-3  # share of a fair roll in the mover's own range, so that every hand's play gets worked out


def resolve(
    game: Game,
    history: Iterable[Move | str] | str,
    beliefs: Sequence[np.ndarray],
    *,
    work: float,
    payoffs: np.ndarray | None = None,
    to_move: int | None = None,
) -> tuple[Spot, float]:
    """The decision after `history`, and the exploitability of what follows it under these beliefs. Repeatable."""
    bids, state = game._trace(history)
    seat = len(bids) % game.seats if to_move is None else to_move
    priors = [belief / belief.sum() for belief in beliefs]
    priors[seat] = (1 - _ANY_HAND) * priors[seat] + _ANY_HAND * game._deal(seat).prior
    round_ = Round(game, payoffs, priors, state, seat)

    run = Run(Forest(round_, choose_setup(game, tree="grown")))
    run.go(Limits(target=_CLOSE_ENOUGH * round_.payoff_scale, work=work))
    assert run.best is not None
    plans = own_game(run.best.plans, run.sparring, seat)
    outlook = Judge(round_, plans)
    notebook = take_notes(round_, seat, np.zeros(1, np.int64), [(outlook, np.ones(1, np.bool_))])
    spot = notebook.spot(game, payoffs, seat, state, plans[seat], 0)
    assert spot is not None

    def by_hand(judge: Judge) -> tuple[np.ndarray, ...]:
        return tuple(judge.hand_values(each)[: len(prior)] for each, prior in enumerate(priors))

    safety = judge_of_safety(round_, outlook)
    own_reach = np.ones(len(priors[seat]))
    return replace(spot, own_reach=own_reach, outlook=by_hand(outlook), safety=by_hand(safety)), run.best.exploitability
