"""Games small enough for the slow reference, for Hypothesis and for parametrised tests."""

import numpy as np
from hypothesis import strategies as st

import dudo
import reference
from dudo._game.game import bidding_of

DUELS = [((1, 1), 2), ((1, 1), 3), ((1, 1), 4), ((2, 1), 2), ((1, 2), 2), ((2, 1), 3), ((2, 2), 2), ((1, 3), 2)]
TABLES = [((1, 1, 1), 2), ((1, 1, 1), 3), ((2, 1, 1), 2), ((1, 2, 1), 2), ((1, 1, 1, 1), 2)]


def game_of(round_):
    """The package's game for a `reference.Round`."""
    rules = dudo.Rules.preset(round_.rules, **dict(round_.house))
    return dudo.Game(round_.dice, rules, round_.faces, round_.palifico)


@st.composite
def rounds(draw, sizes=(*DUELS, *TABLES), presets=reference.PRESETS):
    dice, faces = draw(st.sampled_from(sizes))
    rules = draw(st.sampled_from(presets))
    palifico = rules == "perudo" and len(dice) > 2 and dice[0] == 1 and draw(st.booleans())
    return reference.Round(dice, rules, faces, palifico)


def houses():
    """Random values of the house rules that the reference knows, as `reference.Round` takes them."""
    often = st.sampled_from([True, True, False])
    fields = {
        "wild_until_bid": often,
        "least_opening": st.sampled_from([1, 2, 3, 100]),
        "palifico": often,
        "palifico_wild": st.booleans(),
        "palifico_change_face": st.sampled_from(["one-die", "never"]),
        "palifico_with_two": often,
        "calza": often,
        "calza_with_two": often,
        "calza_reward": st.sampled_from(["gain-die", "others-lose"]),
        "calza_needs_half": often,
        "starting_dice": st.sampled_from([5, 3, 2]),
    }
    return st.fixed_dictionaries(fields).map(lambda house: tuple(house.items()))


@st.composite
def house_rounds(draw, sizes=(*DUELS, *TABLES)):
    dice, faces = draw(st.sampled_from(sizes))
    preset, house = draw(st.sampled_from(reference.PRESETS)), draw(houses())
    rule = dict(house)
    possible = rule["palifico"] and 1 in dice and (len(dice) > 2 or rule["palifico_with_two"])
    return reference.Round(dice, preset, faces, possible and draw(st.booleans()), house)


def name_of(round_):
    """A test id."""
    return f"{round_.rules}-{'v'.join(map(str, round_.dice))}-d{round_.faces}{'-palifico' * round_.palifico}"


def stored_decisions(strategy, seat, history=(), node=0, reach=1.0):
    """Each decision in a seat's tree that its own play can lead to: the history, the table and each hand's reach."""
    policy, names = strategy._policies[seat], bidding_of(strategy.game).moves
    table = strategy.table(history) if len(history) % strategy.game.seats == seat else None
    if table:
        yield history, table, reach * np.ones(len(table.hands))
    for column, move in enumerate(policy.moves_at(node)):
        child = policy.child[policy.first[node] + column]
        onward = reach * table.probabilities[:, column] if table else reach
        if child >= 0 and np.any(onward):
            yield from stored_decisions(strategy, seat, (*history, names[move]), child, onward)
