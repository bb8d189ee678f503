"""Matches among bots, for tests."""

import numpy as np

import dudo
from dudo._play.players import Player


def at_random(game, hand, history, rng):
    legal = game.legal_moves(history)
    near = legal[:3] + [move for move in legal[3:] if not move.is_bid]
    return near[rng.integers(len(near))]


def play_out(game, bots, seed=0, names=None):
    """The referee, after a whole match with one bot in each chair."""
    referee, rng = dudo.Referee(game, names, seed), np.random.default_rng([seed, 1])
    players = {name: Player(game, bot) for name, bot in zip(referee.dice, bots, strict=True)}
    while referee.winner is None:
        referee.move(players[referee.turn].move(referee, rng))
    return referee
