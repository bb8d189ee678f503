"""The cases of `make bench-scale`: full-size tables, whole matches and the arena, all with default settings."""

import random
from collections.abc import Iterator
from functools import partial
from itertools import product

import dudo
from benchmarks import advice, engine, exact, matches, research, sheet
from benchmarks.case import Case, dice_name, solve_case

# Dice, exploitability, seconds.
_DUELS = [((2, 1), 1e-5, 10), ((2, 2), 5e-5, 60), ((3, 3), 2e-3, 60), ((5, 5), 6e-3, 60)]
_TABLES = [
    ((1, 1, 1), 1e-3, 30),
    ((2, 1, 1), 1e-3, 30),
    ((2, 2, 2), 2e-3, 60),
    ((5, 5, 5), 1.5e-2, 60),
    ((5, 5, 5), 1e-2, 600),
    ((5,) * 6, 5e-3, 60),
    ((5,) * 6, 1e-3, 600),
    ((5,) * 7, 5e-3, 60),
    ((5,) * 8, 5e-3, 60),
]
_SAMPLE_SIZE = 20
_ARENA_MATCHES = 120


def _round(group: str, game: dudo.Game, target: float, seconds: float) -> Case:
    name = f"{game.rules.name}-{dice_name(game.dice)}{'-long' if seconds > 60 else ''}"
    return Case(name, group, partial(solve_case, game, target, seconds))


def _other_duels() -> Iterator[dudo.Game]:
    listed = {dudo.Game(dice) for dice, _, _ in _DUELS}
    for dice, rules in product(product(range(1, 6), repeat=2), ("dudo", "pacos")):
        if (game := dudo.Game(dice, rules)) not in listed:
            yield game
    yield dudo.Game((5, 5), "openspiel")


def _sampled_tables() -> Iterator[dudo.Game]:
    """Random dice, with every pairing of a rule set and a number of players."""
    rng = random.Random(0)
    for number in range(_SAMPLE_SIZE):
        dice = [rng.randint(1, 5) for _ in range(3 + number % 4)]
        yield dudo.Game(dice, ("dudo", "pacos", "perudo")[number % 3])


CASES = [
    *advice.SCALE_CASES,
    *engine.SCALE_CASES,
    *exact.CASES,
    *research.CASES,
    *sheet.CASES,
    *(_round("duels", dudo.Game(dice), target, seconds) for dice, target, seconds in _DUELS),
    Case("dudo-5v5-long", "duels", partial(solve_case, dudo.Game((5, 5)), 1e-3, 35 * 60)),
    *(_round("other-duels", game, 1e-2, 60) for game in _other_duels()),
    *(_round("tables", dudo.Game(dice), target, seconds) for dice, target, seconds in _TABLES),
    *(_round("sampled-tables", game, 2e-2, 60) for game in _sampled_tables()),
    *(
        Case(f"match-{rules}", "matches", partial(matches.whole_match, dudo.Game((5, 5), rules), 0.003, 1200))
        for rules in ("dudo", "pacos")
    ),
    Case("match-5,5,5", "matches", partial(matches.match_for_three, dudo.Game((5, 5, 5)), 1e-3, 600)),
    *(
        Case(f"match-bluff-{dice_name(dice)}", "matches", partial(matches.bluff_match, dice, 300))
        for dice in matches.PUBLISHED_BLUFF
    ),
    *(
        Case(f"arena-{n}", "arena", partial(matches.solver_among_odds_players, dudo.Game((5,) * n), _ARENA_MATCHES))
        for n in (3, 6)
    ),
]
