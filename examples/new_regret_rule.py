"""Try a regret rule of your own, and race it against plain CFR. Numba compiles the rule into the solver."""

import dudo


def forgiving(regret, instant_regret, iteration):
    """Keep positive regret, but forget most of the negative at every iteration."""
    regret += instant_regret
    return regret if regret > 0 else 0.25 * regret


game = dudo.Game(dice=(1, 1))
algorithms = {"cfr": "cfr", "forgiving": dudo.Algorithm(update=forgiving)}
solutions = {name: dudo.solve(game, algorithm=algorithm, iterations=300) for name, algorithm in algorithms.items()}

for name, solution in solutions.items():
    print(f"{name}: exploitability {solution.exploitability:.2e}")
dudo.plot_convergence(solutions.values(), labels=list(solutions)).figure.savefig("new_regret_rule.png")
