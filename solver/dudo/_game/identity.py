"""When two games are the same round, whatever their rules are called."""

from __future__ import annotations

import hashlib

from dudo._game.game import Game, bidding_of, deal_of, dice_changes_of


def round_key(game: Game) -> str:
    """Equal for two games if they have the same hands, legal moves and outcomes, so that one solution serves both.

    It is made from the tables that a solve reads. Rules that matter only between rounds, or that do not apply at this
    table, leave no trace in those.
    """
    bidding = bidding_of(game)
    endings = 2 if bidding.may_exact.any() else 1
    tables = [bidding.next_state, bidding.standing, bidding.count_row, bidding.may_exact]
    tables += [dice_changes_of(game)[:, :endings], *(deal_of(game, seat).matches for seat in range(game.seats))]
    digest = hashlib.sha256(repr((game.dice, game.faces, [table.shape for table in tables])).encode())
    for table in tables:
        digest.update(table.tobytes())
    return digest.hexdigest()
