"""Ask a solved strategy what to do: with one hand, with every hand, and for a single move."""

import numpy as np

import dudo

strategy = dudo.solve(dudo.Game(dice=(1, 1)), target=1e-5, seconds=60).strategy

print("Opening with a 5:")
for move, probability in strategy.probabilities(hand=(5,), history=[]).items():
    if probability >= 0.005:
        print(f"  {move}  {probability:.0%}")

print("The likeliest answer to one 4:")
table = strategy.table(["1x4"])
for hand, row in zip(table.hands, table.probabilities, strict=True):
    print(f"  holding {hand[0]}: {table.moves[row.argmax()]}")

print("One draw, holding a 2 against two 6s:", strategy.sample((2,), ["2x6"], np.random.default_rng(0)))
