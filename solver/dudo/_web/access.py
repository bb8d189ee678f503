"""Who may use the server: the socket that it listens on, the names that it answers to, and its token."""

import errno
import re
import secrets
import socket
from collections.abc import Callable
from dataclasses import dataclass
from ipaddress import ip_address

import psutil
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from dudo._errors import DudoError
from dudo._web.page import static_file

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

    def refusal(self, request: Request) -> PlainTextResponse | None:
        """The reply to a request that is turned away. An unknown Host could be a web site's name, pointed here."""
        host, given = request.headers.get("host", ""), request.query_params.get("token", "")
        own_names = [name := socket.gethostname(), f"{name}.local"] if self.token else []
        if re.sub(r":\d+$", "", host) not in (*self.hosts, *own_names, LOOPBACK, "localhost", "[::1]"):
            return PlainTextResponse("this server does not answer to that name", 400)
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("this server answers only its own page", 403)
        if self.token and not secrets.compare_digest(given.encode(), self.token.encode()):
            return PlainTextResponse("this address lacks the token: scan the QR code that dudo serve shows", 403)
        return None

    def guard(self, app: ASGIApp) -> ASGIApp:
        """The app behind the refusals. A browser that is refused the page gets a notice that a phone can read."""

        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            if (refusal := self.refusal(Request(scope))) and scope["path"] == "/":
                return await HTMLResponse(static_file("refusal.html"), refusal.status_code)(scope, receive, send)
            await (refusal or app)(scope, receive, send)

        return guarded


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
