"""Games small enough for the slow reference, for Hypothesis and for parametrised tests."""

from dataclasses import astuple

from hypothesis import strategies as st

import dudo
import reference

DUELS = [((1, 1), 2), ((1, 1), 3), ((1, 1), 4), ((2, 1), 2), ((1, 2), 2), ((2, 1), 3), ((2, 2), 2), ((1, 3), 2)]
TABLES = [((1, 1, 1), 2), ((1, 1, 1), 3), ((2, 1, 1), 2), ((1, 2, 1), 2), ((1, 1, 1, 1), 2)]


def game_of(round_):
    """The package's game for a `reference.Round`."""
    return dudo.Game(*astuple(round_))


@st.composite
def rounds(draw, sizes=(*DUELS, *TABLES), presets=reference.PRESETS):
    dice, faces = draw(st.sampled_from(sizes))
    rules = draw(st.sampled_from(presets))
    palifico = rules == "perudo" and len(dice) > 2 and dice[0] == 1 and draw(st.booleans())
    return reference.Round(dice, rules, faces, palifico)


def name_of(round_):
    """A test id."""
    return f"{round_.rules}-{'v'.join(map(str, round_.dice))}-d{round_.faces}{'-palifico' * round_.palifico}"
