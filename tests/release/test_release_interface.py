"""A program written against a release keeps working. Names, arguments, flags, routes and keys may only be added."""

import observe
import pytest


def broken_calls(then, now):
    """Why some call that fitted the parameters `then` would fail or mean something else with those `now`."""
    problems, by_name = [], {name: (place, kind, default) for place, (name, kind, default) in enumerate(now)}
    for place, (name, kind, default) in enumerate(then):
        if name not in by_name:
            problems.append(f"{name} is gone")
            continue
        new_place, new_kind, new_default = by_name.pop(name)
        if kind == "POSITIONAL_OR_KEYWORD" and (new_place, new_kind) != (place, kind):
            problems.append(f"{name} has moved")
        if default is not None and new_default != default:
            problems.append(f"the default of {name} was {default}, and is {new_default}")
    required = [name for name, (_, kind, default) in by_name.items() if default is None and "VAR" not in kind]
    return problems + [f"{name} is new and required" for name in required]


@pytest.mark.parametrize(
    ("changed", "fits"),
    [
        (lambda game, seed=0, more=1: None, True),
        (lambda game, more=1, seed=0: None, False),
        (lambda game, seed=1: None, False),
        (lambda game, *, seed=0: None, False),
        (lambda game, seed=0, *, more: None, False),
        (lambda table, seed=0: None, False),
    ],
)
def test_the_comparison_allows_additions_alone(changed, fits):
    then = observe.parameters(lambda game, seed=0: None)
    assert (broken_calls(then, observe.parameters(changed)) == []) == fits


@pytest.mark.slow
def test_names_and_signatures_hold(release, seen):
    problems = []
    for kind, thing in observe.public_objects(release).items():
        for name, then in seen["interface"][kind].items():
            if name not in observe.public_names(thing):
                problems.append(f"{kind}.{name} is gone")
            elif then is not None:
                now = observe.parameters(getattr(thing, name))
                problems += [f"{kind}.{name}: {problem}" for problem in broken_calls(then, now)]
    assert problems == [], "\n".join(problems)


def test_flags_hold(seen):
    now = observe.flags()
    assert [(name, flag) for name, then in seen["flags"].items() for flag in then if flag not in now[name]] == []


def broken_keys(then, now):
    """Which fields are null depends on the answer, so a type is compared only where both versions gave one."""
    return [
        (asked, key)
        for asked, keys in now.items()
        for key, kind in then[asked].items()
        if (key not in keys or (kind and keys[key] and keys[key] != kind))
        and not (kind is None and any(inner.startswith(f"{key}.") for inner in keys))
    ]


@pytest.mark.usefixtures("in_release_files")
@pytest.mark.slow
def test_json_keys_hold(seen):
    assert broken_keys(seen["json_keys"], observe.json_keys(seen["json_keys"])) == []


@pytest.mark.parametrize("release", ["0.2.0"], indirect=True)
@pytest.mark.slow
def test_the_web_apps_routes_hold(seen):
    now, review = observe.route_keys(seen["questions"]), seen["questions"]["review"]
    # Which moves are mistakes may change with the advice. Calling a bid that one's own die makes true always is one.
    blunder = "faces: 3\nplayers: Ana 1, Ben 1, Cy 1\nBen: one 2\nCy: dudo\ndice: Ana 3, Ben 2, Cy 2\n"
    now["review"] = observe.route_keys({"review": review | {"notes": blunder}})["review"] | now["review"]
    assert broken_keys(seen["route_keys"], now) == []
