"""Plot our CFR+ beside OpenSpiel's, and let OpenSpiel measure our strategy. Needs the `openspiel` extra."""

import time

import numpy as np
import pyspiel
from open_spiel.python.algorithms.exploitability import exploitability

import dudo

MEASURE_AT = [1, 2, 4, 8, 16, 32, 64]

game = dudo.Game(dice=(1, 1), rules="openspiel", faces=4)
ours = dudo.solve(game, algorithm="cfr+", iterations=MEASURE_AT[-1], measure_at=MEASURE_AT)

their_game = dudo.openspiel.to_game(game)
solver, points, start = pyspiel.CFRPlusSolver(their_game), [], time.perf_counter()
for iteration in range(1, MEASURE_AT[-1] + 1):
    solver.evaluate_and_update_policy()
    if iteration in MEASURE_AT:
        figure = pyspiel.exploitability(their_game, solver.average_policy())
        points.append((iteration, time.perf_counter() - start, figure))
theirs = dudo.Curve(*map(np.array, zip(*points, strict=True)))

ax = dudo.plot_convergence([ours, theirs], labels=["dudo", "OpenSpiel"], x="seconds")
ax.figure.savefig("against_openspiel.png")

print(f"largest gap between the curves: {np.abs(ours.curve.exploitability - theirs.exploitability).max():.3e}")
print(f"exploitability by dudo:         {ours.exploitability:.12f}")
print(f"exploitability by OpenSpiel:    {exploitability(their_game, dudo.openspiel.to_policy(ours.strategy)):.12f}")
