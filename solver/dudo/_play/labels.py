"""How hands and games are named to a reader."""

from __future__ import annotations

import numpy as np

from dudo._game.game import Game, deal_of, wild_of


def best_faces(game: Game, seat: int) -> tuple[np.ndarray, np.ndarray]:
    """`[hand]`: the ordinary face that most dice count for at the opening (the higher of equals), and how many do."""
    faces = np.array([face for face in range(game.faces, 0, -1) if face != wild_of(game)])
    matches = deal_of(game, seat).matches[faces - 1]
    return faces[matches.argmax(axis=0)], matches.max(axis=0)


def describe_game(game: Game) -> str:
    """Such as "5v5, dudo rules"."""
    listed = ",".join(map(str, game.dice))
    dice = f"{game.dice[0]}v{game.dice[1]}" if game.seats == 2 else f"{game.seats} players with {listed} dice"
    faces = "" if game.faces == 6 else f", {game.faces} faces"
    return f"{dice}, {game.rules.name} rules{faces}{', palifico' if game.palifico else ''}"
