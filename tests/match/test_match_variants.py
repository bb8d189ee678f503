"""Matches under the optional rules, against value iteration over the slow reference's linear programs."""

import itertools

import pytest

import dudo
import reference
from dudo import Game, Rules

FACES = 2


def reference_chances(most, house):
    """The opener's chance at each (dice, palifico) of a duel. With calza, tables lead to each other, so iterate."""
    with_palifico = dict(house).get("palifico_with_two", False)
    tables = [(dice, False) for dice in itertools.product(range(1, most + 1), repeat=2)]
    tables += [((1, other), True) for other in range(1, most + 1) if with_palifico]
    chances = dict.fromkeys(tables, 0.5)

    def value(dice, palifico):
        round_ = reference.Round(dice, "perudo", FACES, palifico, house)

        def opener_wins(deal, bids, ending):
            changes = round_.dice_changes(deal, bids, ending, most)
            after = (dice[0] + changes[0], dice[1] + changes[1])
            if 0 in after:
                return float(after[1] == 0)
            drops = with_palifico and min(changes) < 0 and after[changes.index(-1)] == 1
            opener = len(bids) % 2 if ending == "exact" and not drops else changes.index(-1)
            return 1 - chances[after[::-1], drops] if opener else chances[after, drops]

        return reference.game_value(round_, opener_wins)

    change = 1
    while change > 1e-5:
        change = 0
        for table in tables:
            old, chances[table] = chances[table], value(*table)
            change = max(change, abs(old - chances[table]))
    return chances


@pytest.mark.parametrize(
    ("most", "house"),
    [
        (1, {}),
        (2, {}),
        (2, {"calza_reward": "others-lose", "palifico_with_two": True, "palifico_change_face": "one-die"}),
    ],
    ids=["same-table", "die-back", "others-lose"],
)
@pytest.mark.slow
def test_intervals_stay_proved_with_calza_between_two(most, house):
    house = {"calza_with_two": True, **house}
    game = Game((most, most), Rules.preset("perudo", **house), FACES)
    hasty, careful = dudo.solve_match(game, iterations=2), dudo.solve_match(game, target=1e-3, seconds=60)
    assert careful.converged
    for (dice, palifico), exact in reference_chances(most, tuple(house.items())).items():
        for match in (hasty, careful):
            low, high = match.win_bounds(dice, palifico=palifico)
            assert low - 1e-5 <= exact <= high + 1e-5
        assert high - low <= 2e-3


@pytest.mark.slow
def test_calza_needs_half_of_the_dice_that_the_match_began_with():
    rules = Rules.preset("perudo", calza_needs_half=True, calza_with_two=True, palifico=False)
    match = dudo.solve_match(Game((3, 3, 1), rules, FACES), iterations=1)
    assert "exact" in match.strategy((2, 2)).game.legal_moves("1x2")
    assert "exact" in match.strategy((2, 1)).game.legal_moves("1x2")
    assert "exact" not in match.strategy((1, 2)).game.legal_moves("1x2")
    for dice, allowed in [((2, 2), True), ((1, 2), False)]:
        advice = dudo.advise(Game(dice, rules, FACES), "22", "1x2", solution=match)
        assert ("exact" in [each.move for each in advice.moves]) == allowed
