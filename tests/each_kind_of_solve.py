"""Solve a complete tree, a grown duel and three seats, which between them compile the whole engine.

`make test-oldest` runs this on the oldest Numba, and project/test_install.py in an installed package.
"""

import numba

import dudo

if __name__ == "__main__":
    known = [(dudo.Game((1, 1), "openspiel"), "complete", -7 / 258), (dudo.Game((2, 1), faces=3), "grown", 1 / 27)]
    for game, tree, value in known:
        duel = dudo.solve(game, target=1e-3, iterations=5000, tree=tree, threads=2)
        assert duel.converged and duel.bounds[0] <= value <= duel.bounds[1], duel

    three = dudo.solve(dudo.Game((1, 1, 1), faces=3), target=1e-2, iterations=5000, tree="grown", threads=2)
    assert three.converged and three.exploitability < three.curve.exploitability[0], three
    print(f"Numba {numba.__version__}: {duel}, {three}")
