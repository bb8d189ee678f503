"""Write `files/VERSION/` with one of `observe.RELEASES`. The tests beside this script hold later versions to it.

git worktree add ../release 38e4f0d
PYTHONPATH=../release/solver:../release/tests python tests/release/record.py
"""

import contextlib
import inspect
import json
import os
import shutil
import tempfile

import observe

import dudo

RELEASE = dudo.__version__
FILES = observe.FILES / RELEASE

# Only the package makes these, so their constructors are not held.
RESULTS = {"Advice", "CounterStrategy", "DudoError", "Fields", "Match", "Review", "Solution", "Strategy"}
HOUSE_RULES = 'version = 1\npreset = "pacos"\nopen_on_wild = true\nleave_wild_extra = 1\n'
NOTES = {
    "notes.txt": """Friday night
faces: 3
players: Ana 2, Ben 1, Cy 1
Round 1
1. Ana: two 3s  # a bluff
2. Ben: 3x3
3. Cy: dudo
dice: Ana 12, Ben 2, Cy 3
Cy: one 2
Ana: two 2s
Cy: call
dice: Ana 23
lost: Ana
Ana: one 3
dice: Ana 3
""",
    "notes-pacos.txt": """rules: pacos, least_opening=1
faces: 3
players: Ana 1, Ben 1, Cy 1
Ben: one 2
Cy: one 1
Ana: dudo
dice: Ben 2, Cy 3
count: 0
""",
}


def record_round(name, case):
    checkpoint = FILES / f"{name}-checkpoint.npz"
    solution = observe.solve(case, resume=checkpoint)
    solution.save(FILES / f"{name}.npz")
    for ending in ("csv", "json"):
        dudo.write_strategy(solution.strategy, FILES / f"{name}.{ending}")
    resumed = observe.solve(case, observe.RESUMED_ITERATIONS, resume=shutil.copy(checkpoint, "resumed.npz"))
    return {
        "figures": observe.figures(solution),
        "settings": solution.settings,
        "curve": solution.curve.exploitability.tolist(),
        "play": observe.play(solution.strategy),
        "resumed": observe.figures(resumed),
    }


def record_match(name, game):
    match = dudo.solve_match(dudo.Game(**game), iterations=observe.ITERATIONS, resume=FILES / f"{name}-checkpoint")
    match.save(FILES / f"{name}.npz")
    return {
        "figures": observe.match_figures(match),
        "largest_gain": match.largest_gain,
        "play": observe.play(match.strategy(game["dice"])),
    }


def record_rules():
    (FILES / "house.toml").write_text(HOUSE_RULES)
    (FILES / "perudo.toml").write_text(observe.command("rules", "perudo", "--toml"))
    paths = sorted(FILES.glob("*.toml"))
    return {path.name: json.loads(observe.command("rules", str(path), "--json"))["rules"] for path in paths}


def record_notes():
    for name, text in NOTES.items():
        (FILES / name).write_text(text)
    return {name: observe.reading(FILES / name) for name in NOTES}


def web_questions():
    """A question for each route of the web app."""
    game = json.loads((FILES / "perudo.json").read_text())["game"]
    spot = {"game": game, "against": "people", "risk": 0, "bids": ["1x2"]}
    table = {"dice": [1, 1, 1], "opener": 0}
    position = table | {"game": game, "had_palifico": [], "palifico": False, "starting_dice": 1}
    played = {"position": position, "moves": ["1x2", "call"], "hands": {"0": [2]}}
    return {
        "tables": {"game": game},
        "ready": spot,
        "spot": spot,
        "advice": spot | {"hand": [2], "move": None},
        "deal": {"game": game, "kind": "opening", "seed": 0},
        "start": table | {"start": game},
        "outcomes": played,
        "notes": {"names": ["Ana", "Ben", "Cy"], "rounds": [played]},
        "review": {"notes": NOTES["notes-pacos.txt"], "start": game, "styles": {}, "against": "people", "risk": 0},
    }


def record_interface():
    """For each object, its public names: with the parameters of those that can be called, else None."""

    def describe(thing, name):
        member = getattr(thing, name)
        callable_by_users = inspect.isroutine(member) or (inspect.isclass(member) and name not in RESULTS)
        return observe.parameters(member) if callable_by_users else None

    objects = observe.public_objects(RELEASE).items()
    return {kind: {name: describe(thing, name) for name in observe.public_names(thing)} for kind, thing in objects}


def main():
    assert RELEASE in observe.RELEASES, __doc__
    shutil.rmtree(FILES, ignore_errors=True)
    FILES.mkdir()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        os.environ["DUDO_CACHE_DIR"] = os.path.join(scratch, "cache")
        seen = {
            "rounds": {name: record_round(name, case) for name, case in observe.SAVED_ROUNDS.items()},
            "matches": {name: record_match(name, game) for name, game in observe.SAVED_MATCHES.items()},
            "rules": record_rules(),
            "complete": {name: observe.figures(observe.solve(case)) for name, case in observe.COMPLETE_SOLVES.items()},
            "flags": observe.flags(),
        }
        commands = observe.JSON_COMMANDS
        if RELEASE == "0.1.0":
            seen["grown"] = {name: observe.figures(observe.solve(case)) for name, case in observe.GROWN_SOLVES.items()}
        else:
            commands = observe.JSON_COMMANDS_SINCE_0_2 + commands
            seen |= {"notes": record_notes(), "questions": web_questions()}
            seen["route_keys"] = observe.route_keys(seen["questions"])
        seen["interface"] = record_interface()
        shutil.copytree(FILES, scratch, dirs_exist_ok=True)
        seen["json_keys"] = observe.json_keys(commands)
    parts = (
        f"{json.dumps(part)}: {{\n" + ",\n".join(f" {json.dumps(k)}: {json.dumps(v)}" for k, v in rows.items()) + "\n}"
        for part, rows in seen.items()
    )
    (FILES / "seen.json").write_text("{" + ",\n".join(parts) + "}\n")


if __name__ == "__main__":
    main()
