"""The web page: how soon a tap brings advice, and how many turns the offline page can answer."""

from __future__ import annotations

import itertools
import os
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

import numpy as np

import dudo
from benchmarks.case import Result, Row, time_row, timed
from benchmarks.people import HABITS, Opponent
from benchmarks.waits import fresh_shell

_PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
_HAND = "13356"
_PAUSE_MS = 700  # between taps, as at a brisk table. Much less would make double taps


@contextmanager
def _phone() -> Iterator[Any]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(**_PHONE)
        page.set_default_timeout(120_000)
        yield page
        browser.close()


@contextmanager
def _serving(*options: str) -> Iterator[str]:
    """The address of a server that keeps its evening in a folder of its own."""
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, DUDO_DATA_DIR=folder),
        fresh_shell() as shell,
        shell.start("serve", "--port", "0", *options) as server,
    ):
        try:
            assert server.stdout
            yield server.stdout.readline().split()[1].decode()
        finally:
            server.terminate()


def _rounds(game: dudo.Game, count: int) -> Iterator[list[str]]:
    """The bids of rounds among the test opponents, each seat's drawn at random."""
    rng, opponents = np.random.default_rng(0), [Opponent(game, name) for name in HABITS]
    for _ in range(count):
        players = [opponents[style] for style in rng.integers(len(opponents), size=game.seats)]
        hands = [tuple(sorted(rng.integers(1, game.faces + 1, dice).tolist())) for dice in game.dice]
        bids: list[str] = []
        for player, hand in itertools.cycle(zip(players, hands, strict=True)):
            table = player.table(bids)
            move = table.moves[rng.choice(len(table.moves), p=table.probabilities[table.hands.index(hand)])]
            if move == "call":
                break
            bids.append(move)
        yield bids


def tap_to_advice(rounds: int = 5) -> Result:
    """In Evening, from the tap that makes it the user's turn until the advice is on the screen."""
    with _phone() as page:
        tables = [((5, 5), "dudo"), ((5, 5), "pacos"), ((5,) * 3, "dudo"), ((5,) * 6, "pacos"), ((5,) * 8, "dudo")]
        return Result([_taps_at(page, dudo.Game(*table), rounds) for table in tables])


def _taps_at(page: Any, game: dudo.Game, rounds: int) -> Row:
    dice = ",".join(map(str, game.dice))
    waits = []
    with _serving("--dice", dice, "--rules", game.rules.name) as address:
        for bids in _rounds(game, rounds):
            page.goto(f"{address}#screen=evening&form=new")
            page.locator("#opener").select_option("1")
            page.get_by_text("Start the evening").tap()
            for face in _HAND:
                page.wait_for_timeout(_PAUSE_MS)
                page.locator(f"#face-{face}").tap()
            for made, bid in enumerate(bids, start=1):
                page.wait_for_timeout(_PAUSE_MS)
                if not (tile := page.locator(f'.tile[data-move="{bid}"]')).count():
                    page.get_by_text("Show every legal bid").tap()
                    page.wait_for_timeout(_PAUSE_MS)
                start = time.perf_counter()
                tile.tap()
                if made % game.seats == game.seats - 1:
                    page.evaluate(_ADVICE_SHOWN)
                    waits.append(time.perf_counter() - start)
    what = f"from a tap to the advice, `{game.rules.name}` {dice}: the longest of {len(waits)}"
    return time_row(what, max(waits), 0.5)


# Playwright's own waits look only now and then.
_ADVICE_SHOWN = """() => new Promise((done, fail) => {
  const look = () => document.querySelector("#advised.primary") ? done()
    : document.querySelector(".problem") ? fail(document.querySelector(".problem").textContent) : setTimeout(look, 5);
  look();
})"""
_CAVEAT_AFTER = """(bids) => new Promise((done) => {
  location.hash = `bids=${bids}`;
  const look = () => document.body.dataset.bids === bids.join(" ")
    ? done(document.querySelector("#caveat")?.textContent ?? "") : setTimeout(look, 1);
  look();
})"""


def offline_page(rules: str = "dudo", rounds: int = 200, options: tuple[str, ...] = ()) -> Result:
    """Write the 5v5 page as a user would, and read off what it says at each turn of rounds among the test opponents."""
    with fresh_shell() as shell, _phone() as page:
        writing = timed(lambda: shell.run("explore", "--dice", "5,5", "--rules", rules, "--out", "page.html", *options))
        path = shell.folder / "page.html"
        opening = timed(lambda: (page.goto(path.as_uri()), page.evaluate(_CAVEAT_AFTER, [])))
        turns = [bids[:made] for bids in _rounds(dudo.Game((5, 5), rules), rounds) for made in range(len(bids) + 1)]
        caveats = {bids: page.evaluate(_CAVEAT_AFTER, list(bids)) for bids in dict.fromkeys(map(tuple, turns))}
        said = Counter(caveats[tuple(bids)] for bids in turns)
        size = path.stat().st_size / 1e6
    own, alike = said[""] / len(turns), said["Solved for similar bids"] / len(turns)
    name = f"the offline `{rules}` 5v5 page"
    return Result(
        [
            Row(f"{name}: turns solved for those very bids", "90%", f"{own:.1%} of {len(turns):,}", own >= 0.9),
            Row(f"{name}: and with those solved for similar bids", "", f"{own + alike:.1%}", None),
            Row(f"{name}: size", "20 MB", f"{size:.1f} MB", size <= 20),
            time_row(f"{name}: writing it", writing, 20),
            time_row(f"{name}: opening it", opening, 2),
        ]
    )
