"""The cases of `make bench`: the race with other solvers, small games, and how long a user waits."""

from functools import partial

import dudo
from benchmarks import advice, engine, evening, pages, peers, tablebase, waits
from benchmarks.case import GB, Case, solve_case

CASES = [
    *tablebase.CASES,
    Case("peers", "peers", peers.race),
    *(
        Case(f"peers-{dice}x{faces}", "other-peers", partial(peers.race, dice, faces))
        for dice, faces in ((1, 4), (1, 5), (2, 3))
    ),
    *engine.SPEED_CASES,
    *(
        Case(f"1v1-{rules}", "small-games", partial(solve_case, dudo.Game((1, 1), rules), 1e-6, 3, GB))
        for rules in ("dudo", "pacos", "openspiel")
    ),
    Case("2v1", "small-games", partial(solve_case, dudo.Game((2, 1)), 1e-3, 30, GB)),
    Case("commands", "waits", waits.commands),
    *(Case(f"arena-wait-{n}", "waits", partial(waits.arena, n, limit)) for n, limit in ((3, 60), (6, 300))),
    Case("first-answer", "waits", waits.first_answer),
    Case("stored-answers", "waits", waits.stored_answers),
    *advice.SPEED_CASES,
    Case("play", "waits", waits.play),
    Case("tap-to-advice", "waits", pages.tap_to_advice),
    Case("offline-page", "waits", pages.offline_page),
    *(Case(f"review-{players}", "waits", partial(evening.review, players)) for players in (2, 3, 6)),
    *(Case(f"advice-{players}-players", "waits", partial(evening.advice, players)) for players in (7, 8)),
]
