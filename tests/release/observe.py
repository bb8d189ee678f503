"""What a user can see of the package, as JSON data. Only public names are used, so this runs on any version."""

import contextlib
import inspect
import io
import json
import math
import re
import runpy
import sys
from pathlib import Path
from unittest import mock

import dudo

FILES = Path(__file__).with_name("files")
RELEASES = {"0.1.0": "5635f88", "0.2.0": "38e4f0d"}  # version: commit

# Each is solved for ITERATIONS, saved with its checkpoint, and resumed to RESUMED_ITERATIONS.
SAVED_ROUNDS = {
    "complete": ({"dice": (1, 1), "faces": 3}, {"algorithm": "cfr+"}),
    "dudo": ({"dice": (2, 1), "faces": 3}, {}),
    "pacos": ({"dice": (1, 1), "faces": 4, "rules": "pacos"}, {}),
    "perudo": ({"dice": (1, 1, 1), "faces": 3, "rules": "perudo"}, {}),
}
SAVED_MATCHES = {
    "match-pacos": {"dice": (2, 1), "faces": 2, "rules": "pacos"},
    "match-three": {"dice": (1, 1, 1), "faces": 3},
}
ITERATIONS, RESUMED_ITERATIONS = 40, 80

COMPLETE_SOLVES = {
    **{
        name: ({"dice": (1, 1), "faces": 4}, {"algorithm": name})
        for name in ("cfr", "cfr+", "lcfr", "dcfr", "dcfr+", "pcfr+")
    },
    "default": ({"dice": (1, 1)}, {"tree": "complete"}),
    "pacos": ({"dice": (2, 1), "faces": 3, "rules": "pacos"}, {"algorithm": "dcfr"}),
    "bluff": ({"dice": (2, 1), "faces": 3, "rules": "bluff"}, {"algorithm": "dcfr"}),
    "three-dudo": ({"dice": (1, 1, 1), "faces": 3}, {"algorithm": "dcfr"}),
    "three-perudo": ({"dice": (1, 1, 1), "faces": 3, "rules": "perudo"}, {"algorithm": "cfr+"}),
}
GROWN_SOLVES = {
    "dudo": ({"dice": (2, 2)}, {}),
    "pacos": ({"dice": (2, 2), "rules": "pacos"}, {}),
    "named": ({"dice": (2, 1)}, {"algorithm": "cfr+", "tree": "grown"}),
    "three-dudo": ({"dice": (2, 1, 1)}, {}),
    "three-pacos": ({"dice": (1, 1, 1), "rules": "pacos"}, {}),
}

# Run in this order, in a copy of a release's files.
JSON_COMMANDS = [
    "solve --dice 1,1 --faces 3 --iterations 10 --out two",
    "evaluate dudo.csv --dice 2,1 --faces 3",
    "evaluate perudo.csv --dice 1,1,1 --faces 3 --rules perudo",
    "match --dice 1,1 --faces 3 --iterations 10 --out duel",
    "advise --from dudo.npz --hand 23",
    "advise --from pacos.npz --hand 3 --bids 1x3",
    "advise --from match-pacos.npz --hand 12",
    "advise --dice 2,2 --hand 23 --last-bids 2x3 --seconds 0",
    "advise --dice 1,1 --faces 3 --hand 2 --bids 1x3 --seconds 0.01",
    "arena --dice 1,1 --players odds,beginner --matches 2",
    "rules pacos",
    "cache",
    "cache clear",
]
JSON_COMMANDS_SINCE_0_2 = [
    "evaluate beginner --dice 2,1 --faces 3 --rules pacos",
    "evaluate odds --dice 2,2 --faces 3 --queries 20",
    "evaluate odds --dice 1,1 --faces 3 --seat 0",
    "evaluate odds --dice 1,1 --faces 3 --head-to-head",
    "advise --dice 1,1,1 --faces 3 --hand 2 --bids 1x3 --move 2x2 --seconds 0",
    "advise --dice 1,1 --faces 3 --hand 2 --against beginner --risk 0.1 --seconds 0.01",
    "review notes.txt --seconds 0",
]


def recorded(release):
    return json.loads((FILES / release / "seen.json").read_text(encoding="utf-8"))


def solve(case, iterations=ITERATIONS, **options):
    game, method = case
    return dudo.solve(dudo.Game(**game), iterations=iterations, **method, **options)


def figures(result):
    """The values and gains of a solution or a report, then its exploitability."""
    return [*result.values, *result.gains, result.exploitability]


def play(strategy):
    """Every hand's moves at the opening and after each first bid."""
    histories = [[], *([bid] for bid in strategy.game.legal_moves([]))]
    return {
        f"{' '.join(history)}|{''.join(map(str, hand))}|{move}": round(float(chance), 10)
        for history in histories
        for hand in strategy.game.hands(len(history))
        for move, chance in strategy.probabilities(hand, history).items()
        if chance > 1e-9
    }


def match_figures(match):
    """For each table, the chances of winning, then the bounds if two players are left."""
    return {
        "v".join(map(str, dice)): [*match.win(dice), *(match.win_bounds(dice) if len(dice) == 2 else ())]
        for dice in match.tables
    }


def command(*arguments):
    """What `python -m dudo` prints. It runs in this process, and must succeed."""
    printed = io.StringIO()
    with mock.patch.object(sys, "argv", ["dudo", *arguments]), contextlib.redirect_stdout(printed):
        try:
            runpy.run_module("dudo", run_name="__main__")
        except SystemExit as stop:
            assert not stop.code, f"dudo {' '.join(arguments)} ended with status {stop.code}"
    return printed.getvalue()


def flags():
    """Each command's options, as its help lists them."""
    names = re.findall(r"^    (\w+) ", command("--help"), re.MULTILINE)
    return {name: re.findall(r"^  (?:-\w, )?(--[\w-]+)", command(name, "--help"), re.MULTILINE) for name in names}


def key_types(value, path=""):
    """Every key in JSON data, as `.outer.inner`, with the type of what it holds, or None for null."""
    if isinstance(value, dict):
        return {p: kind for key, inner in value.items() for p, kind in key_types(inner, f"{path}.{key}").items()}
    if isinstance(value, list):
        inside = {p: kind for inner in reversed(value) for p, kind in key_types(inner, f"{path}[]").items()}
        return {path: "list", **inside}
    return {path: None if value is None else {bool: "boolean", str: "text"}.get(type(value), "number")}


def json_keys(lines):
    """The keys that each command prints, run in the current folder."""
    return {line: key_types(json.loads(command(*line.split(), "--json"))) for line in lines}


def route_keys(questions):
    """The keys of the web app's answer to each route's question."""
    from served import Served

    with Served() as server:
        assert server.send("/")[0] == 200
        replies = {route: server.ask(route, question) for route, question in questions.items()}
    assert {route: text for route, (status, text) in replies.items() if status != 200} == {}
    return {route: key_types(json.loads(text)) for route, (_, text) in replies.items()}


def reading(path):
    """What a review takes a file of notes to say. The figures that it gives the moves may improve."""
    found = dudo.review(path, seconds=0).to_dict()
    fields = ("round", "player", "move", "dice", "hand", "history")
    moves = [[move[field] for field in fields] for move in found["moves"]]
    names = [player["name"] for player in found["players"]]
    return json.loads(json.dumps([names, found["rounds"], found["unpriced"], moves]))


def public_objects(release):
    """One of each kind of object that a user of this release can get hold of, and the modules."""
    solution = dudo.load(FILES / release / "dudo.npz")
    game, news, match_news = solution.game, [], []
    small = dudo.Game((1, 1), faces=3)
    dudo.solve(small, iterations=2, progress=news.append)
    dudo.solve_match(small, iterations=2, progress=match_news.append)
    report = dudo.evaluate(game, solution.strategy)
    standings = dudo.arena(small, ["odds", "beginner"], matches=2)
    objects = {
        "dudo": dudo,
        "dudo.openspiel": dudo.openspiel,
        "algorithm": dudo.Algorithm("dcfr"),
        "baseline": dudo.baseline(game, "odds"),
        "best_response": report.best_responses[0],
        "curve": solution.curve,
        "game": game,
        "match": dudo.load(FILES / release / "match-pacos.npz"),
        "match_progress": match_news[-1],
        "move": game.legal_moves([])[0],
        "progress": news[-1],
        "report": report,
        "rules": game.rules,
        "solution": solution,
        "solver": dudo.Solver(small),
        "standing": standings.players[0],
        "standings": standings,
        "strategy": solution.strategy,
        "table": solution.strategy.table([]),
    }
    if release == "0.1.0":
        return objects
    advisor = dudo.Advisor(small, seconds=0)
    return objects | {
        "advice": advisor.advise((2,), []),
        "advisor": advisor,
        "counter_strategy": dudo.counter(small, "beginner", risk=math.inf),
        "leak": dudo.evaluate(small, "beginner").leaks[0],
        "review": dudo.review(FILES / release / "notes.txt", seconds=0),
        "style": dudo.Style(),
    }


def public_names(thing):
    if inspect.ismodule(thing):
        return sorted(thing.__all__)
    inherited = {name for base in (str, tuple, dict) if isinstance(thing, base) for name in dir(base)}
    return [name for name in dir(thing) if not name.startswith("_") and name not in inherited]


def parameters(function):
    """[name, kind, default as text or None] for each public parameter."""
    return [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)]
        for p in inspect.signature(function).parameters.values()
        if not p.name.startswith("_")
    ]
