"""With an iteration limit, a complete tree gives the figures of every release: the textbook methods do not change."""

import observe
import pytest


@pytest.mark.parametrize("name", observe.COMPLETE_SOLVES)
def test_a_solve_gives_the_released_figures(name):
    figures = observe.figures(observe.solve(observe.COMPLETE_SOLVES[name]))
    for release in observe.RELEASES:
        assert figures == pytest.approx(observe.recorded(release)["complete"][name], abs=1e-9)


@pytest.mark.usefixtures("in_release_files")
def test_a_released_checkpoint_goes_on_as_it_would_have(seen):
    case = observe.SAVED_ROUNDS["complete"]
    solution = observe.solve(case, observe.RESUMED_ITERATIONS, resume="complete-checkpoint.npz")
    assert observe.figures(solution) == pytest.approx(seen["rounds"]["complete"]["resumed"], abs=1e-9)
