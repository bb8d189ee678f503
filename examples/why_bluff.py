"""Why bluff? Two players who never do, beside the equilibrium: against someone who has studied them, and head to head.

Every figure is exact: a share of rounds won, with each side opening half of the time.
"""

import matplotlib.pyplot as plt

import dudo

game = dudo.Game(dice=(2, 2), faces=3)
players = {
    "beginner": dudo.baseline(game, "beginner"),  # bids what they hold
    "odds only": dudo.baseline(game, "odds"),  # makes the move most likely to be right, by their own dice
    "equilibrium": dudo.solve(game, target=1e-3).strategy,  # bluffs, and reads bids
}


def rounds_won(value):
    """Two players play a round for +1 or -1."""
    return (1 + value) / 2


def head_to_head(player, opponent):
    as_opener = dudo.evaluate(game, [player, opponent]).values[0]
    as_second = dudo.evaluate(game, [opponent, player]).values[1]
    return rounds_won((as_opener + as_second) / 2)


# A best response knows the player's strategy, but not their dice. Over both seats, it wins the exploitability.
results = {
    name: {"best response": rounds_won(-dudo.evaluate(game, player).exploitability)}
    | {other: head_to_head(player, opponent) for other, opponent in players.items() if other != name}
    for name, player in players.items()
}

figure, axes = plt.subplots(1, len(players), figsize=(10, 3.8), sharey=True, layout="constrained")
for ax, (name, against) in zip(axes, results.items(), strict=True):
    for opponent, share in against.items():
        print(f"{name} against {opponent}: wins {share:.1%}")
    percents = [100 * share for share in against.values()]
    bars = ax.bar(list(against), percents, color=["#D55E00", "#0072B2", "#0072B2"])
    ax.bar_label(bars, fmt="%.1f%%", label_type="center", color="white")
    ax.axhline(50, color="grey", linestyle="--", linewidth=1)
    ax.set(title=name.capitalize(), xlabel="against")
axes[0].set_ylabel("rounds won (%)")
figure.suptitle("A player who never bluffs can be read: two dice each, three faces")
figure.savefig("why_bluff.png", dpi=130)
