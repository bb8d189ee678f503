"""Cleaning: tiny probabilities go, nothing else changes, and the figures are those of what is left."""

import csv
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dudo
import reference
from dudo._cli.main import main
from dudo._policy.check import check_policy_tree
from small_games import game_of, rounds, stored_decisions


@settings(max_examples=10)
@given(rounds(), st.sampled_from(["complete", "grown"]), st.sampled_from([0, 1e-3, 0.2, 1]))
@pytest.mark.slow
def test_a_cleaned_strategy_is_the_old_one_less_its_tiny_moves(round_, tree, below):
    solution = dudo.solve(game_of(round_), iterations=30, tree=tree)
    cleaned = dudo.clean(solution, below)
    judged = reference.judge(round_, cleaned.strategy)
    assert cleaned.values == pytest.approx(judged.values, abs=1e-6)
    assert cleaned.exploitability == pytest.approx(judged.exploitability, abs=1e-6)
    for seat, policy in enumerate(cleaned.strategy._policies):
        check_policy_tree(cleaned.game, seat, policy)
        for history, table, _ in stored_decisions(cleaned.strategy, seat):
            old = solution.strategy.table(history)
            likeliest = old.probabilities.max(axis=1, keepdims=True)
            kept = old.probabilities * (old.probabilities >= np.minimum(below, likeliest))
            columns = [old.moves.index(move) for move in table.moves]
            np.testing.assert_allclose(table.probabilities, (kept / kept.sum(axis=1)[:, None])[:, columns], atol=1e-6)


def test_bids_that_share_a_node_still_do():
    solution = dudo.solve(dudo.Game((5, 5)), iterations=20)
    same = dudo.clean(solution, 0)
    assert same.exploitability == pytest.approx(solution.exploitability, abs=1e-6)
    children = [policy.child[policy.child >= 0].tolist() for policy in same.strategy._policies]
    assert any(len(set(each)) < len(each) for each in children)


@pytest.mark.slow
def test_the_command_writes_no_tiny_probability(tmp_path, capsys):
    command = ["solve", "--dice", "1,1", "--faces", "4", "--tree", "complete", "--iterations", "300", "--json"]
    assert main([*command, "--clean", "--out", str(tmp_path)]) == 0
    reported = json.loads(capsys.readouterr().out)["exploitability"]
    with open(tmp_path / "strategy.csv", encoding="utf-8-sig") as file:
        assert min(float(row["probability"]) for row in csv.DictReader(file)) >= 1e-3
    from_file = dudo.evaluate(dudo.Game((1, 1), faces=4), tmp_path / "strategy.csv")
    assert from_file.exploitability == pytest.approx(reported, abs=1e-9)


@pytest.mark.parametrize("below", [-0.1, 2, float("nan"), "0.1", True])
def test_a_threshold_must_be_a_probability(below):
    with pytest.raises(dudo.DudoError, match="from 0 to 1"):
        dudo.clean(dudo.solve(dudo.Game((1, 1), faces=2), iterations=1), below)
