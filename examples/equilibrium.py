"""Compute an equilibrium of two dice against one, and see what is proved about it."""

import dudo

for rules in ("dudo", "pacos"):
    game = dudo.Game(dice=(2, 1), rules=rules)
    solution = dudo.solve(game, target=1e-3, seconds=60)
    low, high = solution.bounds
    print(f"{rules}: the opener's value is between {low:+.4f} and {high:+.4f}")
    print(f"  exploitability {solution.exploitability:.2e} after {solution.iterations} iterations")
    solution.save(f"2v1-{rules}.npz")
