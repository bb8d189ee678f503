"""Mistakes that other solvers have shipped, and ways in which a bound could be blind."""

import numpy as np
import pytest

import dudo
import reference
from dudo._evaluate.tabulate import tabulate
from dudo._game.game import trace
from dudo._policy.tree import NONE
from small_games import game_of, name_of


def starting_strategy(game):
    """The complete tree before any learning: uniform over whatever moves the engine believes in."""
    return dudo.Solver(game, algorithm="cfr").current


class Spoiled:
    """A strategy with one decision replaced by a single move."""

    def __init__(self, strategy, history, move):
        self._strategy, self._history, self._move = strategy, history, move

    def table(self, history=()):
        table = self._strategy.table(history)
        if [str(bid) for bid in history] != self._history:
            return table
        return dudo.Table(table.hands, [self._move], np.ones((len(table.hands), 1)))


class SeatBySeat:
    """One strategy for each seat."""

    def __init__(self, strategies):
        self._strategies = strategies

    def table(self, history=()):
        return self._strategies[len(history) % len(self._strategies)].table(history)


def test_a_higher_quantity_on_a_lower_face_is_a_raise():
    assert "2x2" in starting_strategy(dudo.Game((1, 1), "dudo")).table(["1x5"]).moves


@pytest.mark.parametrize(
    ("rules", "bid", "smallest"), [("dudo", "1x4", "1x5"), ("dudo", "1x6", "2x2"), ("openspiel", "1x6", "2x1")]
)
def test_the_smallest_raise_is_there(rules, bid, smallest):
    assert smallest in starting_strategy(dudo.Game((1, 1), rules)).table([bid]).moves


@pytest.mark.parametrize("preset", reference.PRESETS)
def test_the_complete_tree_holds_every_move_at_every_history(preset):
    round_ = reference.Round((1, 1), preset, 3)
    strategy = starting_strategy(game_of(round_))
    for bids in round_.histories():
        table = strategy.table([reference.text(bid) for bid in bids])
        assert table.reached
        assert sorted(table.moves) == sorted(map(reference.text, round_.moves(bids)))


def test_wild_ones_count_once_for_a_bid_on_ones():
    script = [(1, 2), (2, 1), "call"]
    round_ = reference.Round((1, 1), "dudo", 6)

    def follow_the_script(hand, bids, moves):
        wanted = script[len(bids)] if list(bids) == script[: len(bids)] else "call"
        return [move == wanted for move in moves]

    report = dudo.evaluate(game_of(round_), reference.ByRule(round_, follow_the_script))
    # Two ones come up once in 36 rolls. Counted twice, a single one would do, and that is 11 in 36.
    assert report.values[0] == pytest.approx(35 / 36 - 1 / 36)


@pytest.mark.parametrize(
    "round_", [reference.Round((1, 1), "dudo", 4), reference.Round((1, 1, 1), "pacos", 2)], ids=name_of
)
def test_best_responses_tell_apart_histories_that_end_in_the_same_bid(round_):
    strategy = reference.random_strategy(round_, seed=7)
    best = reference.judge(round_, strategy).best
    report = dudo.evaluate(game_of(round_), strategy)
    for seat, response in enumerate(report.best_responses):
        seated = SeatBySeat([response if other == seat else strategy for other in range(round_.seats)])
        assert report.values[seat] + report.gains[seat] == pytest.approx(best[seat], abs=1e-9)
        assert reference.judge(round_, seated).values[seat] == pytest.approx(best[seat], abs=1e-9)


def test_a_strategy_that_avoids_most_of_the_tree_is_still_punished():
    round_ = reference.Round((1, 1), "openspiel", 4)
    top_bid_then_call = reference.ByRule(round_, lambda hand, bids, moves: [move == moves[-1] for move in moves])
    report = dudo.evaluate(game_of(round_), top_bid_then_call)
    # Two 4s hold once in 16. An opener who knows that every bid is called names its own die, and always wins.
    assert report.values[0] == pytest.approx(-14 / 16)
    assert report.gains == pytest.approx([1 + 14 / 16, 0])


@pytest.mark.parametrize("tree", ["complete", "grown"])
def test_the_forced_call_after_the_top_bid_has_a_row(tree):
    strategy = dudo.solve(dudo.Game((1, 1), "openspiel", 3), tree=tree, iterations=20).strategy
    for history in (["2x3"], ["1x1", "2x3"]):
        table = strategy.table(history)
        assert (list(table.moves), table.probabilities.tolist()) == (["call"], [[1.0]] * 3)


def test_settings_survive_saving_and_loading(tmp_path):
    game = dudo.Game((1, 2, 1), dudo.Rules.preset("perudo", wild="highest", starting_dice=3), 3, palifico=True)
    solution = dudo.solve(game, algorithm="lcfr", tree="complete", iterations=7)
    solution.save(tmp_path / "solution.npz")
    loaded = dudo.load(tmp_path / "solution.npz")
    assert loaded.game == game
    assert loaded.settings == solution.settings
    assert "lcfr" in str(loaded.settings["algorithm"])
    assert dudo.evaluate(loaded.game, loaded.strategy).exploitability == pytest.approx(
        solution.exploitability, abs=1e-12
    )


@pytest.mark.slow
@pytest.mark.parametrize(("dice", "faces"), [((2, 2), 3), ((1, 1, 1), 3)])
def test_spoiling_one_reached_decision_raises_the_figure(dice, faces):
    game = dudo.Game(dice, faces=faces)
    solution = dudo.solve(game, tree="grown", target=5e-3, iterations=20_000)
    opening = solution.strategy.table([])
    favourite = str(opening.moves[opening.probabilities.sum(axis=0).argmax()])
    assert solution.strategy.table([favourite]).reached

    spoiled = Spoiled(solution.strategy, [favourite], f"{sum(dice)}x1")
    figure = dudo.evaluate(game, spoiled).exploitability
    assert figure > solution.exploitability + 0.05
    assert figure == pytest.approx(reference.judge(reference.Round(dice, "dudo", faces), spoiled).exploitability)


@pytest.mark.parametrize("seats", [2, 3])
def test_a_responder_may_raise_where_its_own_strategy_has_no_node(seats):
    """Everyone bids the least they can until the last seat, which calls and so needs no node of its own."""
    round_ = reference.Round((1,) * seats, "plain", 3)
    last = seats - 1

    def creep_then_call(hand, bids, moves):
        return [move == (moves[0] if len(bids) < last else "call") for move in moves]

    game = game_of(round_)
    *bidders, caller = tabulate(game, reference.ByRule(round_, creep_then_call))._policies
    bare = caller._replace(child=np.full_like(caller.child, NONE))
    assert bare.locate(trace(game, ["1x1", "1x2"][:last])[0]) == NONE

    strategy = dudo.Strategy(game, [*bidders, bare])
    verdict = reference.judge(round_, strategy)
    # The last seat is the only one to call, so all that it gains comes from raising.
    assert verdict.gains[last] > 0.1
    assert dudo.evaluate(game, strategy).gains == pytest.approx(verdict.gains, abs=1e-9)
