"""Train OpenSpiel's Q-learner by self-play, and plot its exact exploitability beside CFR's.

Q-learning looks for one best move, but good play here mixes its moves. So an opponent who knows the learner's policy
keeps beating it, while CFR's exploitability goes to zero. Needs the `openspiel` extra.
"""

import time

import numpy as np
from open_spiel.python import rl_environment
from open_spiel.python.algorithms.tabular_qlearner import QLearner
from open_spiel.python.rl_agent_policy import JointRLAgentPolicy

import dudo

MEASURE_AT = [1, 3, 10, 30, 100, 300, 1000, 3000]

game = dudo.Game(dice=(1, 1), faces=4)
their_game = dudo.openspiel.to_game(game)
environment = rl_environment.Environment(their_game)
environment.seed(0)
np.random.seed(0)  # QLearner draws from NumPy's global generator.
learners = {seat: QLearner(seat, their_game.num_distinct_actions()) for seat in range(game.seats)}
policy = JointRLAgentPolicy(their_game, learners, use_observation=False)

points, start = [], time.perf_counter()
for episode in range(1, MEASURE_AT[-1] + 1):
    step = environment.reset()
    while not step.last():
        step = environment.step([learners[step.observations["current_player"]].step(step).action])
    for learner in learners.values():
        learner.step(step)  # The last step holds the reward.
    if episode in MEASURE_AT:
        points.append((episode, time.perf_counter() - start, dudo.evaluate(game, policy).exploitability))
learned = dudo.Curve(*map(np.array, zip(*points, strict=True)))
cfr = dudo.solve(game, algorithm="cfr", iterations=MEASURE_AT[-1], measure_at=MEASURE_AT)

ax = dudo.plot_convergence([learned, cfr], labels=["Q-learning", "CFR"])
ax.set(title="One die each, four faces", xlabel="rounds of self-play (Q-learning), or iterations (CFR)")
ax.figure.savefig("train_an_agent.png")

print(f"Q-learning: exploitability {learned.exploitability[-1]:.4f}")
print(f"CFR:        exploitability {cfr.exploitability:.4f}")
