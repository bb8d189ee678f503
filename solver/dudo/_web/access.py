"""Who may use the server: the socket that it listens on, the names that it answers to, and its token."""

from __future__ import annotations

import errno
import secrets
import socket
from collections.abc import Callable
from dataclasses import dataclass
from ipaddress import ip_address

import psutil
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dudo._errors import DudoError
from dudo._web.page import refusal_page

LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Access:
    hosts: tuple[str, ...]  # as an address spells them
    port: int
    token: str | None

    @property
    def links(self) -> list[str]:
        query = f"?token={self.token}" if self.token else ""
        return [f"http://{host}:{self.port}/{query}" for host in self.hosts]

    @property
    def allowed_hosts(self) -> list[str]:
        """What a request's Host may be. Any other name could be a web site's, pointed at this machine."""
        own_names = [name := socket.gethostname(), f"{name}.local"] if self.token else []
        return [*self.hosts, *own_names, LOOPBACK, "localhost", "[::1]"]


def listen(host: str, port: int) -> socket.socket:
    """A listening socket. Port 0 takes any free one."""
    if not 0 <= port <= 65535:
        raise DudoError(f"a port is a number from 0 to 65535, not {port}")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise DudoError(f"port {port} is in use: stop what is using it, or choose another with --port") from None
        raise DudoError(f"cannot listen on {host!r}, port {port}: {str(error).partition(' (while')[0]}") from None


def access_to(host: str, bound: str, port: int, token: Callable[[], str]) -> Access:
    """How to reach a socket that was asked for as `host`, and has the address `bound`. Only 127.0.0.1 has no token."""
    hosts = [host]
    if ip_address(bound).is_unspecified:
        family = socket.AF_INET6 if ":" in bound else socket.AF_INET
        found = [each.address for cards in psutil.net_if_addrs().values() for each in cards if each.family == family]
        hosts = sorted((each for each in found if "%" not in each), key=lambda each: ip_address(each).is_loopback)
    spelled = tuple(f"[{each}]" if ":" in each else each for each in hosts)
    return Access(spelled, port, None if host == LOOPBACK else token())


class OwnPageOnly:
    """Middleware that refuses a request from another site's page, or one without the token."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(Request(scope))
        await (PlainTextResponse(refusal, 403) if refusal else self._app)(scope, receive, send)

    def _refusal(self, request: Request) -> str | None:
        own = f"http://{request.headers['host']}"
        if request.headers.get("origin", own) != own:
            return "this server answers only its own page"
        given = request.query_params.get("token", "")
        if self._token and not secrets.compare_digest(given.encode(), self._token.encode()):
            return "this address lacks the server's token: scan the QR code that dudo serve shows, or open its link"
        return None


class ReadableRefusals:
    """Middleware that gives a browser that is refused the page a notice that it can read on a phone."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refused = False

        async def pass_on(message: Message) -> None:
            nonlocal refused
            if scope["path"] == "/" and message.get("status") in (400, 403):
                refused = True
                await HTMLResponse(refusal_page(), message["status"])(scope, receive, send)
            if not refused:
                await send(message)

        await self._app(scope, receive, pass_on)
