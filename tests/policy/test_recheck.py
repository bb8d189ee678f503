"""A bot whose answers change has no exact figures, and is refused."""

import itertools
import random

import numpy as np
import pytest

import dudo

GAMES = [dudo.Game((1, 1), faces=4), dudo.Game((2, 1), "pacos", faces=3)]


def own_generator(share=1.0, after=0):
    own = random.Random(0)

    def bot(game, hand, history, rng):
        moves = game.legal_moves(history)
        return own.choice(moves) if len(history) >= after and own.random() < share else moves[0]

    return bot


def alternating():
    turns = itertools.cycle([0, -1])
    return lambda game, hand, history, rng: game.legal_moves(history)[next(turns)]


def tiring():
    calls = itertools.count()
    return lambda game, hand, history, rng: game.legal_moves(history)[0 if next(calls) < 30 else -1]


class RandomTables:
    def __init__(self, game, markov=False):
        self.game, self.markov, self.rng = game, markov, np.random.default_rng(0)

    def table(self, history):
        hands, moves = self.game.hands(len(history) % 2), self.game.legal_moves(history)
        return dudo.Table(hands, moves, self.rng.dirichlet(np.ones(len(moves)), len(hands)))


def lowest_twice(markov):
    def bot(game, hand, history, rng):
        return "call" if len(history) >= 2 else game.legal_moves(history)[0]

    bot.markov = markov
    return bot


@pytest.mark.parametrize("game", GAMES, ids=str)
@pytest.mark.parametrize(
    "make",
    [
        lambda game: own_generator(),
        lambda game: own_generator(share=0.1, after=2),
        lambda game: alternating(),
        lambda game: tiring(),
        RandomTables,
        lambda game: RandomTables(game, markov=True),
    ],
)
def test_a_bot_that_draws_or_keeps_state_is_refused(game, make):
    with pytest.raises(dudo.DudoError, match=r"gave two answers holding .* return \{move: probability\}"):
        dudo.evaluate(game, make(game))


@pytest.mark.parametrize(
    "use",
    [
        lambda bot: dudo.evaluate(dudo.Game((5, 5)), bot, queries=20),
        lambda bot: dudo.evaluate(GAMES[0], [bot, "odds"], head_to_head=True),
        lambda bot: dudo.counter(GAMES[0], bot, seconds=0),
        lambda bot: dudo.write_strategy(bot, "never.csv", game=GAMES[0]),
    ],
)
def test_everything_that_gives_figures_refuses_it(use, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(dudo.DudoError, match="gave two answers"):
        use(own_generator())


def test_it_may_still_play():
    assert dudo.arena(GAMES[0], [own_generator(), RandomTables(GAMES[0])], matches=2).matches == 2


@pytest.mark.parametrize(
    "use",
    [
        dudo.evaluate,
        lambda game, bot: dudo.evaluate(game, bot, queries=100),
        lambda game, bot: dudo.evaluate(game, ["people", bot], head_to_head=True),
        lambda game, bot: dudo.counter(game, bot, seconds=0),
    ],
)
def test_a_false_markov_is_refused(use):
    with pytest.raises(dudo.DudoError, match="remove markov = True"):
        use(dudo.Game((2, 2), faces=3), lowest_twice(markov=True))


def test_without_the_mark_it_gets_its_figure():
    assert max(dudo.evaluate(dudo.Game((2, 2), faces=3), lowest_twice(markov=False)).gains) == pytest.approx(38 / 27)


def test_a_true_markov_and_a_bot_that_remembers_its_draws_pass():
    def lowest(game, hand, history, rng):
        return game.legal_moves(history)[0]

    plain = dudo.evaluate(GAMES[1], lowest).gains
    lowest.markov = True
    assert dudo.evaluate(GAMES[1], lowest).gains == plain
    drawn, draw = {}, own_generator()
    assert dudo.evaluate(GAMES[0], lambda *asked: drawn.setdefault(asked[1:3], draw(*asked))).exact
