"""Results show their numbers and go into pandas, and what is printed can be read back."""

import json
import pickle

import numpy as np
import pandas
import pytest

import dudo

GAME = dudo.Game((2, 1), faces=3)


@pytest.fixture(scope="module")
def solution():
    return dudo.solve(GAME, iterations=20)


def test_a_table_prints_and_goes_into_pandas(solution):
    table = dudo.evaluate(GAME, solution).action_values(["1x2"])
    header, _, *lines = str(table).splitlines()
    assert header.split() == ["hand", *table.moves]
    assert np.loadtxt(lines)[:, 1:] == pytest.approx(table.probabilities, abs=5.1e-4)
    assert table._repr_html_().count("<td") == table.probabilities.size + len(table.hands)
    frame = pandas.DataFrame(table.rows()).pivot(index="hand", columns="move")
    assert (frame.probability[list(table.moves)].to_numpy() == table.probabilities).all()
    assert (frame.value[list(table.moves)].to_numpy() == table.values).all()


def test_a_curve_prints_and_goes_into_pandas(solution):
    curve = solution.curve
    assert np.loadtxt(str(curve).splitlines()[2:])[:, 2] == pytest.approx(curve.exploitability, rel=1e-3)
    assert pandas.DataFrame(curve.rows()).to_dict("list") == {name: list(array) for name, array in vars(curve).items()}


def test_a_long_table_is_shortened_in_a_notebook_and_its_text_stays_text():
    table = dudo.Table([(row,) for row in range(100)], ["<b>"], np.ones((100, 1)))
    assert (len(str(table).splitlines()), table._repr_html_().count("<tr>")) == (102, 62)
    assert "<b>" not in table._repr_html_()


@pytest.mark.parametrize(
    "game",
    [GAME, dudo.Game((1, 2, 3), "perudo", 8, True), dudo.Game((5, 5), dudo.Rules.preset("pacos", least_opening=2))],
)
def test_a_game_and_its_rules_go_to_json_and_back(game):
    fields = json.loads(json.dumps(game.to_dict()))
    assert dudo.Game(**fields) == game
    assert dudo.Rules(**fields["rules"]) == game.rules == dudo.Rules(**json.loads(json.dumps(game.rules.to_dict())))


def test_a_style_and_a_move_read_their_own_text():
    for style in (dudo.Style(bluffs=0.8, calls=0.35), dudo.Style(bluffs=0, stays=0)):
        assert dudo.Style(str(style)) == style == pickle.loads(pickle.dumps(style))
    assert dudo.Style("bluffs=0.8+calls=0.35") == dudo.Style(bluffs=0.8, calls=0.35)
    for move in [*dudo.Game((5, 5, 5), "perudo", 12).legal_moves(["1x2"])]:
        assert vars(dudo.Move(str(move))) == vars(move) and dudo.Move(str(move)) == move


@pytest.mark.parametrize(
    "make",
    [
        lambda: dudo.Move("0x3"),
        lambda: dudo.Move(2),
        lambda: dudo.Style(0.5),
        lambda: dudo.Style("wild", calls=0.5),
        lambda: dudo.Rules(version=2),
    ],
)
def test_other_forms_are_refused(make):
    with pytest.raises(dudo.DudoError):
        make()
