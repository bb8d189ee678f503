"""Bring a duel's sheet close to the tablebase's play."""

from dataclasses import replace

import numpy as np

from dudo._game.game import bidding_of
from dudo._game.odds import best_faces
from dudo._policy.average_play import AveragePlay, average_play, weigh_calls
from dudo._sheet.sheet import Sheet, is_unaided, unseen_dice
from dudo._storage.tablebase import tablebase

# A move that perfect play makes this often is sound. A sheet that took only its commonest move would lose to people.
_SOUND_SHARE = 0.2
_TOO_RARE = 1e-5  # of rounds: where perfect play comes less often than this, it changes no number


def closer_to_perfect(sheet: Sheet) -> Sheet:
    """The sheet, with each opening and each number for calling changed as far as it must be to be sound."""
    play = average_play(tablebase(sheet.game).strategy)
    call_from = {dice: _sound_calls(play, sheet, dice) for dice in sheet.call_from}
    return replace(sheet, openings=_sound_openings(play, sheet), call_from=call_from)


def _sound_openings(play: AveragePlay, sheet: Sheet) -> np.ndarray:
    """`[best face, dice held]`: the commonest sound bid on that face or, if there is none, the commonest bid."""
    game, bidding = sheet.game, bidding_of(sheet.game)
    weights, (faces, held) = np.zeros((*sheet.openings.shape, bidding.bids)), best_faces(game, 0)
    for bid, made in play[0, 0].items():
        # No hand of a kind may disprove its bid, and one of them may hold none of another face.
        possible = bidding.quantity[bid] <= unseen_dice(game, 0) + held * (faces == bidding.face[bid])
        np.add.at(weights[..., bid], (faces, held), made * possible)
    on_best_face = np.arange(game.faces + 1)[:, None, None] == bidding.face
    is_sound = weights > _SOUND_SHARE * weights.sum(axis=-1, keepdims=True)
    return np.where(weights.any(axis=-1), (weights + (on_best_face & is_sound)).argmax(axis=-1), sheet.openings)


def _sound_calls(play: AveragePlay, sheet: Sheet, dice: int) -> np.ndarray:
    """`[is_unaided, dice held]`: the quantity to call from that is least unsound, and then nearest the sheet's."""
    game, by_state = sheet.game, weigh_calls(sheet.game, play, dice)
    weights = np.zeros((2, 2, dice + 1, sum(game.dice) + 1))  # [is a call, is_unaided, held, quantity]
    for state, standing in enumerate(bidding_of(game).standings):
        weights[:, int(is_unaided(game, state)), :, standing.quantity] += by_state[:, state]
    unsound_raise, unsound_call = (_SOUND_SHARE * weights.sum(axis=0) - weights).clip(0)
    cost = np.cumsum(unsound_raise - unsound_call, axis=-1)  # of raising up to each quantity, and calling above it
    lines, held = np.arange(1, cost.shape[-1] + 1), np.arange(dice + 1)
    best = lines[(cost + _TOO_RARE * abs(lines - sheet.call_from[dice][..., None])).argmin(axis=-1)]
    # A reader never calls a bid that its own dice prove, and always one that they refute.
    return np.maximum.accumulate(best.clip(held + 1, held + sum(game.dice) - dice + 1), axis=-1)
