"""The servers and the browser for the tests of the web page."""

import functools
import json
import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from browser import chromium
from dudo._solve.driver import warm_up
from dudo._web.answers import ROUTES
from served import Served

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def server():
    warm_up()
    with Served() as served:
        yield served


@pytest.fixture
def app(server):
    """A server of the test's own, which keeps nothing yet."""
    with Served() as served:
        yield served


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def tabs(browser):
    """A tab for each kind of device, each with its own storage. Opening one costs more than most tests."""
    return functools.cache(
        lambda options: browser.new_context(reduced_motion="reduce", **json.loads(options)).new_page()
    )


@pytest.fixture
def visit(tabs, monkeypatch):
    """Opens a page. A script's error, or a request to anywhere but the page's own address, fails the test."""
    monkeypatch.setitem(ROUTES, "ahead", lambda *_: [])  # Duels solved ahead would take time from later tests.
    faults = []
    with ExitStack() as stack:

        def visit(address, **options):
            page = tabs(json.dumps(options))
            own = (re.split("[#?]|no-page", address)[0], "data:", "blob:")
            for event, listener in {
                "request": lambda request: request.url.startswith(own) or faults.append(request.url),
                "pageerror": lambda error: faults.append(error),
                "console": lambda note: "Content Security Policy" in note.text and faults.append(note.text),
            }.items():
                page.on(event, listener)
                stack.callback(page.remove_listener, event, listener)
            stack.callback(page.goto, "about:blank")
            stack.callback(page.context.set_offline, False)
            stack.callback(page.unroute_all, behavior="ignoreErrors")
            page.goto(address)
            stack.callback(page.evaluate, "localStorage.clear()")
            return page

        yield visit
    assert not faults
