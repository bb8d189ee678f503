"""The real web app on a loopback port, and ways to read its page."""

import http.client
import json
import math
import re
import tempfile
import threading
import time
from pathlib import Path

import pytest
import uvicorn
from playwright.sync_api import expect

import dudo
from dudo._cli.main import main
from dudo._web.access import LOOPBACK, access_to, listen
from dudo._web.server import build_app, page_settings
from dudo._web.store import Store

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
SMALL_PHONE = PHONE | {"viewport": {"width": 375, "height": 553}}
SMALL_TABLE = dudo.Game((2, 2, 1), faces=4)


class Served:
    """Serves in a thread, so that it shares the tests' compiled kernels. With no data folder, it makes its own."""

    def __init__(self, host=LOOPBACK, port=0, folder=None, game=SMALL_TABLE):
        self._temporary, self.said = tempfile.TemporaryDirectory(), []
        self.store = Store(folder or Path(self._temporary.name), self.said.append)
        self._listener = listen(host, port)
        self.access = access_to(host, *self._listener.getsockname()[:2], self.store.token)
        self.url = self.access.links[0]
        app = build_app(self.access, page_settings(game, ["people"], 0.0), self.store)
        config = uvicorn.Config(app, log_level="warning", lifespan="off", ws="none", timeout_graceful_shutdown=1)
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([self._listener],))

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._server.should_exit = True
        self._thread.join()
        self._temporary.cleanup()

    def send(self, path, body=None, headers=None):
        """The status and text of one request."""
        connection = http.client.HTTPConnection(LOOPBACK, self.access.port)
        try:
            content = json.dumps(body) if isinstance(body, dict) else body
            connection.request("GET" if body is None else "POST", path, content, headers or {})
            response = connection.getresponse()
            return response.status, response.read().decode()
        finally:
            connection.close()

    def kept(self, name):
        """The value of one of the server's records, if it has that."""
        return self.store.records().get(name, {}).get("value")

    def moves_kept(self):
        return [entry["move"] for entry in self.kept("evening") or [] if "move" in entry]

    def ask(self, route, question):
        """As the page asks: again, for as long as the server is working."""
        while (reply := self.send(f"/api/{route}", question))[0] == 202:
            pass
        return reply


def advised(capsys, *arguments):
    """What `dudo advise --json` prints."""
    capsys.readouterr()
    assert main(["advise", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def tile(page, move):
    return page.locator(f'.tile[data-move="{move}"]')


_last_tap = {"time": 0.0, "place": (0, 0)}


def middle(control):
    """Where a control is on the screen, once it is in view."""
    return control.evaluate(
        """(control) => {
            control.scrollIntoViewIfNeeded();
            const box = control.getBoundingClientRect();
            return [box.x + box.width / 2, box.y + box.height / 2];
        }"""
    )


def press(control, touch=True):
    """Tap or click as a person does, who needs a moment between two taps at one place that are not a double tap."""
    if math.dist(place := middle(control), _last_tap["place"]) < 60:
        time.sleep(max(0, _last_tap["time"] + 0.36 - time.monotonic()))
    control.tap() if touch else control.click()
    _last_tap.update(time=time.monotonic(), place=place)


def tap(page, hand="", moves=""):
    for face in hand:
        page.locator(f"#face-{face}").tap()
    for move in moves.split():
        press(tile(page, move))


def fill_form(page, names, dice, rules="dudo", house=()):
    """The form starts with the server's three players."""
    for _ in range(3, len(dice)):
        page.get_by_text("Add a player").tap()  # who gets the first player's dice
    for chair, name in enumerate(names, start=2):
        page.get_by_label(f"Name of player {chair}").fill(name)
    page.get_by_label("Dice of player 3").select_option(str(dice[2]))
    page.locator('[data-key="rules"]').select_option(rules)
    if house:
        page.get_by_text("House rules").tap()
    for field, choice in house:
        page.locator(f'[data-key="{field}"]').select_option(label=choice)


def begin(page):
    press(page.get_by_text("Start the evening"))
    expect(page.locator(".board")).to_be_visible()


def expect_table(page, dice, to_move):
    expect(page.locator(".seating small")).to_have_text([{0: "out", 1: "1 die"}.get(n, f"{n} dice") for n in dice])
    expect(page.locator(".seating [aria-current] b")).to_have_text(to_move)


def expect_said(page, moves):
    expect(page.locator(".said li:not(.none)")).to_have_count(moves)


def eventually(look):
    """What `look()` gives, once that is anything."""
    for _ in range(1500):
        if found := look():
            return found
        time.sleep(0.02)
    pytest.fail("it never came")


def legal_tiles(page):
    """The moves on the board, once it shows them all."""
    if (more := page.get_by_text("Show every legal bid")).count():
        press(more, touch=False)
    return set(page.locator("button.tile").evaluate_all("(tiles) => tiles.map((tile) => tile.dataset.move)"))


def number(text):
    return float(re.sub("[%<>≈]", "", text).replace("−", "-"))


def expect_bids(page, bids):
    expect(page.locator("body")).to_have_attribute("data-bids", " ".join(bids))


def expect_figures(page, advice, rounding=0.0):
    """The page's list of moves must be the advice's, to the digits shown and the `rounding` of a stored spot."""
    expect(page.locator(".moves")).to_be_visible()
    if (more := page.get_by_role("button", name=re.compile(r"Show \d+ more bid"))).count():
        press(more, touch=False)
    read = "(rows) => rows.map((row) => [row.dataset.move, [...row.cells].slice(1).map((cell) => cell.textContent)])"
    shown = dict(page.locator(".moves tbody tr").evaluate_all(read))
    assert shown.keys() == {row["move"] for row in advice["moves"]}
    for row in advice["moves"]:
        often, win, value, cost = map(number, shown[row["move"]])
        assert [often, win] == pytest.approx([100 * row["probability"], 100 * row["win"]], abs=1)  # "<1%" reads as 1
        assert [value, cost] == pytest.approx([row["value"], row["loss"]], abs=0.00051 + rounding)


def expect_to_fit(page):
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def tab_to(page, selector):
    """Press Tab until the focus is on or in `selector`."""
    for _ in range(60):
        if page.evaluate("(selector) => Boolean(document.activeElement.closest(selector))", selector):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {selector}")
