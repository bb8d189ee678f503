"""The advice that a user gets: how exploitable it is, what it wins from people, and how long it takes."""

from __future__ import annotations

import json
import math
import os
import statistics
import subprocess
import sys
from collections import Counter
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np

import dudo
from benchmarks import waits
from benchmarks.case import Case, Result, Row, compile_kernels, dice_name, scientific, time_row, timed
from benchmarks.people import HABITS, LISTENERS, Line, Listener, Opponent, meet, opponent, round_payoff, sampled
from benchmarks.release import release_source

_ROUNDS = 1200  # against each opponent
_LISTENING = "bluffs=0.1+calls=0.38+believes=0.4"
_SMALL_DUELS = [((1, 1), 3), ((1, 1), 6), ((2, 1), 3), ((1, 2), 3), ((2, 2), 3)]
_STORED = {"tight": {"target": 1e-4}, "rough": {"iterations": 40}}


def guarantee(rules: str) -> Result:
    """The `solver` player draws from these same tables."""
    rows = []
    for (dice, faces), (kind, limits), risk in product(_SMALL_DUELS, _STORED.items(), (0, 0.05)):
        game = dudo.Game(dice, rules, faces)
        stored = dudo.solve(game, **limits)
        advisor = dudo.Advisor(game, stored, risk=risk)
        exploitability, ceiling = dudo.evaluate(game, advisor).exploitability, advisor.worst_case
        what = f"`{rules}` {dice_name(dice)}, {faces} faces, {kind} ({scientific(stored.exploitability)}), risk {risk}"
        met = exploitability <= ceiling <= stored.exploitability + risk + 0.002
        rows.append(Row(what, f"at most {scientific(ceiling)}", scientific(exploitability), met))
    return Result(rows)


def worst_cases(rules: str) -> Result:
    """The proved ceiling of the default advice, at the duel where it is highest."""
    ceilings = {dice: dudo.Advisor(dudo.Game(dice, rules)).worst_case for dice in product(range(1, 6), repeat=2)}
    dice = max(ceilings, key=ceilings.get)
    what = f"`{rules}`: the highest `worst_case` of the 25 tables ({dice_name(dice)})"
    return Result([Row(what, "at most 3.5e-3", scientific(ceilings[dice]), ceilings[dice] <= 3.5e-3)])


def strength(seats: int, risk: float, mean: float, worst: float | None, rounds: int = _ROUNDS) -> Result:
    game = dudo.Game((5,) * seats)
    advisor = dudo.Advisor(game, risk=risk)
    found = {name: round_payoff(game, advisor, Opponent(game, name), rounds) for name in HABITS}
    what, least = f"{dice_name(game.dice)}{f', risk {risk}' * bool(risk)}", min(found.values())[0]
    rows = [_mean_row(f"{what}: mean payoff", mean, found)]
    if worst is not None:
        rows.append(Row(f"{what}: worst style", f"{worst}", f"{least:.3f}", least >= worst))
    return Result(rows)


def among_listeners(seats: int, targets: tuple[float, float], rounds: int = _ROUNDS) -> Result:
    """An agent's payoff among each kind of listener: at first sight, and after playing 60 rounds with them."""
    game, rows = dudo.Game((5,) * seats), []
    for met, target in zip((0, 60), targets, strict=True):
        found = []
        for name in LISTENERS:
            meet(agent := dudo.Agent(0), game, Listener(game, name), met)
            found.append(round_payoff(game, agent, Listener(game, name), rounds))
        what = f"{dice_name(game.dice)} among listeners, {f'after {met} rounds' if met else 'at first sight'}"
        rows.append(_mean_row(what, target, dict(zip(LISTENERS, found, strict=True))))
    return Result(rows)


def _mean_row(what: str, target: float, by_opponent: dict[str, tuple[float, float]]) -> Row:
    payoffs, errors = np.array(list(by_opponent.values())).T
    each = ", ".join(f"{name} {payoff:.3f}" for name, payoff in zip(by_opponent, payoffs, strict=True))
    measured = f"{payoffs.mean():.3f} ± {np.linalg.norm(errors) / len(errors):.3f} ({each})"
    return Row(what, f"{target}", measured, bool(payoffs.mean() >= target))


def _wins(start: dudo.Game, own: Any, others: Any, number: int, learn: bool = True) -> bool:
    """Whether `own` wins a match in which `others` fills the other chairs. The number fixes the dice and the draws."""
    dice, draws = np.random.default_rng(number).spawn(2)
    referee = dudo.Referee(start, map(str, range(start.seats)), dice, opener=str(number % start.seats))
    while referee.winner is None and referee.dice["0"]:
        player, hand = own if referee.turn == "0" else others, referee.hands[referee.turn]
        played = referee.move(player.move(referee.game, hand, referee.history, referee.names, rng=draws))
        for observer in (own, others) if played and learn else ():
            observer.observe(played.game, played.history, played.hands, played.names)
    return referee.winner == "0"


# Run on the release. Its solver kept what it learned for one match, and had no interface for another referee.
_RELEASED_SOLVER = """
import json, sys, numpy, dudo
from dudo._game.notation import parse_history
from dudo._play.solver import SolverPlayer

rng = numpy.random.default_rng(0)
for task, dice, history, hands, names in map(json.loads, sys.stdin):
    game, reply = dudo.Game(dice), None
    moves = parse_history(history)
    if task == "sit":
        solver = SolverPlayer(0.01)
    elif task == "observe":
        solver._impressions.note(game, moves, hands, names)
    else:
        solver._chairs, solver._advisor = names, None
        reply = solver(game, hands, moves, rng)
    print(json.dumps(reply), flush=True)
"""


class _ReleasedSolver:
    """The release's `solver`, as its arena ran it, in a process of its own."""

    def __init__(self, process: Any) -> None:
        self._process = process

    def ask(self, task: str, game: dudo.Game, history: Any = (), hands: Any = (), names: Any = ()) -> Any:
        print(json.dumps([task, game.dice, history, hands, names]), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def move(self, game: dudo.Game, hand: Any, history: Any, names: Any, rng: Any) -> str:
        return self.ask("move", game, history, hand, names)

    def observe(self, *played: Any) -> None:
        self.ask("observe", *played)


def among_released_solvers(seats: int, matches: int) -> Result:
    game, agent, won = dudo.Game((5,) * seats), dudo.Agent(seconds=0.01), 0
    command, env = [sys.executable, "-c", _RELEASED_SOLVER], os.environ | {"PYTHONPATH": str(release_source())}
    with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        released = _ReleasedSolver(process)
        for number in range(matches):
            released.ask("sit", game)
            won += _wins(game, agent, released, number)
    share, error = won / matches, math.sqrt(won * (matches - won) / matches**3)
    what = f"One `Agent` among the release's solvers, {seats} seats: share of {matches} matches"
    return Result([Row(what, f"over {1 / seats:.1%}", f"{share:.1%} ± {error:.1%}", share - 2 * error > 1 / seats)])


def playing_for_the_match(rules: str, matches: int) -> Result:
    """Each match is played twice with the same dice, among agents who play for the round. Nobody learns."""
    game, for_round, for_match = dudo.Game((3, 3, 3), rules), dudo.Agent(for_match=False), dudo.Agent(for_match=True)
    won = np.array([[_wins(game, own, for_round, n, False) for own in (for_match, for_round)] for n in range(matches)])
    gains = won @ [1, -1]
    what = f"`{rules}` 3v3v3: share of {matches} matches, playing for the match and for the round"
    measured = (
        "{:.1%} and {:.1%}".format(*won.mean(axis=0)) + f": {gains.mean():+.1%} ± {gains.std() / matches**0.5:.1%}"
    )
    return Result([Row(what, "", measured, None)])


def match_among_people(dice: int, rules: str, others: str, lines: int) -> Result:
    """The share of matches that an endless arena would show, from each round's chances. No dice are rolled."""
    start = dudo.Game((dice,) * 3, rules)
    shares = (_match_share(start, for_match, others, lines) for for_match in (True, False))
    what = (
        f"`{rules}` {dice_name(start.dice)} among {others}: chance of winning, playing for the match and for the round"
    )
    return Result([Row(what, "", "{:.1%} and {:.1%}".format(*shares), None)])


def _match_share(start: dudo.Game, for_match: bool, others: str, lines: int) -> float:
    """Value iteration over the tables of three. Both ways of playing treat a duel alike, so the formula values it."""
    from dudo._advice.match_value import match_chances
    from dudo._game.position import Position, rules_as_played

    rules, firsts = rules_as_played(start), [Position(start.dice, opener) for opener in range(3)]
    endings = cache(lambda game, me: _endings(dudo.Advisor(game, for_match=for_match), me, others, lines))
    leads_to, waiting, values = {}, list(firsts), {}
    while waiting:
        if (at := waiting.pop()) not in values:
            values[at] = match_chances(np.array(at.dice), np.zeros(3))[0]
            if all(at.dice):
                ways = endings(at.game(rules, start.faces), at.chairs.index(0))
                leads_to[at] = [(at.after(rules, *way), chance) for way, chance in ways.items()]
                waiting += [later for later, _ in leads_to[at]]
    for _ in range(30):
        values |= {at: sum(chance * values[later] for later, chance in ways) for at, ways in leads_to.items()}
    return statistics.mean(values[at] for at in firsts)


def _endings(advisor: dudo.Advisor, me: int, others: str, lines: int) -> dict[tuple[int, int, int], float]:
    """The chance of each bidder, ending and surplus, under any rules, with the advisor in the seat `me`."""
    from dudo._game.game import bidding_of, trace
    from dudo._game.odds import count_distribution
    from dudo._opponents.style import person_at

    game, rng, found = advisor.game, np.random.default_rng(0), Counter()
    others = person_at(game, dudo.Style(others)) if "=" in others else opponent(game, others)
    going = [Line(1.0, (), [game.prior(seat) for seat in range(game.seats)])]
    while going:
        mover, longer = len(going[0].bids) % game.seats, []
        for chance, bids, ranges in sampled(going, 1 / lines, rng, lambda line: line.bids[::-1]):
            table = (advisor if mover == me else others).table(bids)
            for move, part in zip(map(dudo.Move, table.moves), ranges[mover] * table.probabilities.T, strict=True):
                share = part.sum()
                after = [*ranges[:mover], part / (share or 1), *ranges[mover + 1 :]]
                if share and move.is_bid:
                    longer.append(Line(chance * share, (*bids, move), after))
                elif share:
                    counts = count_distribution(
                        game, row=bidding_of(game).count_row[trace(game, bids)[1]], beliefs=after
                    )
                    for surplus, each in enumerate(counts, -bids[-1].quantity):
                        found[(mover - 1) % game.seats, int(move == "exact"), surplus] += chance * share * each
        going = longer
    return {way: chance / found.total() for way, chance in found.items()}


def match_formula() -> Result:
    """Fit the two numbers of the formula for the chance of winning a match, and give the error of those in use."""
    from dudo._advice.match_value import match_chances
    from dudo._match.match import entries_of
    from dudo._match.shipped import list_tables

    solved = {(t.dice, False): (t.match_win, 1 - t.match_win) for t in list_tables(dudo.Rules())}
    for game in dudo.Game((3, 3, 3)), dudo.Game((2, 2, 1, 1)), dudo.Game((2, 2, 1), "perudo"):
        entries = entries_of(dudo.solve_match(game, iterations=100))
        solved = {table[:2]: entry.win for table, entry in entries.items() if not table.recovered} | solved

    def error(chances: Any) -> float:
        gaps = [
            chances(np.array(dice), np.eye(len(dice))[0] * palifico) - win for (dice, palifico), win in solved.items()
        ]
        return float(np.sqrt(np.mean(np.concatenate(gaps) ** 2)))

    def formula(weights: tuple[float, float], dice: np.ndarray, opens_palifico: np.ndarray) -> np.ndarray:
        strength = np.exp(weights[0] * dice**0.25 + weights[1] * opens_palifico)
        return strength / strength.sum()

    best = min(product(np.arange(7, 10, 0.1), np.arange(0, 1.2, 0.1)), key=lambda each: error(partial(formula, each)))
    in_use, fitted = error(match_chances), error(partial(formula, best))
    measured = f"{in_use:.3f}; the best fit, {best[0]:.1f} and {best[1]:.1f}, has {fitted:.3f}"
    return Result(
        [Row(f"The match formula's root mean square error over {len(solved)} solved tables", "", measured, None)]
    )


def agent_waits(rules: str) -> Result:
    """An agent's slowest move and slowest `observe`, along rounds that people bid at the largest table."""
    compile_kernels()
    game, agent = dudo.Game((5,) * 8, rules), dudo.Agent(0)
    agent.move(game, "13356")
    moves, observes = [], []
    for history in _histories(game):
        moves.append(timed(partial(agent.move, game, "13356", history)))
        observes.append(timed(partial(agent.observe, game, (*history, "call"), ["13356"] * 8)))
    return Result(
        [
            time_row(
                f"`Agent.{name}`, `{rules}`, 8 seats: slowest (median {statistics.median(times):.3f} s)",
                max(times),
                limit,
            )
            for name, times, limit in (("move", moves, 0.1), ("observe", observes, 0.02))
        ]
    )


def among_others() -> Result:
    game = dudo.Game((5, 5, 5))
    others = {"stored equilibrium strategies": dudo.solve(game, target=2e-3, seconds=30).strategy}
    others["`odds` players"] = dudo.baseline(game, "odds")
    payoffs = {name: round_payoff(game, dudo.Advisor(game), policy, _ROUNDS) for name, policy in others.items()}
    return Result(
        [Row(f"5v5v5 among {name}", "", "{:.3f} ± {:.3f}".format(*each), None) for name, each in payoffs.items()]
    )


def new_spots(rules: str) -> Result:
    """The slowest new spot, and the median one, along rounds that a person bids. The first wait is left out."""
    from dudo._advice.advisor import prepare  # A release, which may import this module, lacks it.

    compile_kernels()
    rows = []
    for seats, limit in ((2, 0.5), (3, 0.3), (6, 0.3)):
        game = dudo.Game((5,) * seats, rules)
        advisor, times = dudo.Advisor(game), []
        prepare(advisor)
        for history in _histories(game):
            seconds = timed(partial(advisor.table, history))
            times += [seconds] * (advisor.table(history).source == "re-solved")
        what = f"the slowest of {len(times)} new spots, `{rules}` {dice_name(game.dice)}"
        rows.append(time_row(f"{what} (median {statistics.median(times):.2f} s)", max(times), limit))
    return Result(rows)


def _histories(game: dudo.Game, rounds: int = 12) -> list[tuple[Any, ...]]:
    rng, found = np.random.default_rng(0), {}
    for number in range(rounds):
        opponent, history = Opponent(game, list(HABITS)[number % len(HABITS)]), ()
        while "call" not in history:
            found[history] = None
            table = opponent.table(history)
            history += (table.moves[rng.choice(len(table.moves), p=rng.choice(table.probabilities))],)
    return list(found)[1:]


SPEED_CASES = [
    Case("first-solve", "waits", waits.solve_beside_release),
    Case("full-table-answers", "waits", waits.full_table_answers),
    *(Case(f"new-spots-{rules}", "waits", partial(new_spots, rules)) for rules in ("dudo", "pacos")),
    *(Case(f"agent-waits-{rules}", "waits", partial(agent_waits, rules)) for rules in ("dudo", "pacos")),
]
SCALE_CASES = [
    *(Case(f"guarantee-{rules}", "guarantee", partial(guarantee, rules)) for rules in ("dudo", "pacos")),
    *(Case(f"worst-cases-{rules}", "guarantee", partial(worst_cases, rules)) for rules in ("dudo", "pacos")),
    Case("people-2", "people", partial(strength, 2, 0.0, 0.12, None)),
    Case("people-2-small-risk", "people", partial(strength, 2, 0.01, 0.14, None)),
    Case("people-2-risk", "people", partial(strength, 2, 0.1, 0.26, None)),
    Case("people-3", "people", partial(strength, 3, 0.0, 0.169, 0.143)),
    Case("people-6", "people", partial(strength, 6, 0.0, 0.071, 0.04)),
    Case("listeners-3", "people", partial(among_listeners, 3, (0.14, 0.17))),
    Case("listeners-6", "people", partial(among_listeners, 6, (0.075, 0.09))),
    *(Case(f"released-solvers-{n}", "people", partial(among_released_solvers, n, 450)) for n in (3, 5)),
    *(Case(f"for-match-{r}", "people", partial(playing_for_the_match, r, 3000)) for r in ("dudo", "perudo")),
    *(Case(f"for-match-{n}", "people", partial(match_among_people, 2, "dudo", n, 200)) for n in ("regular", "counter")),
    Case("for-match-style", "people", partial(match_among_people, 3, "perudo", _LISTENING, 80)),
    Case("match-formula", "people", match_formula),
    Case("among-others", "people", among_others),
]
