"""Who may see and work the page. It moves a machine, so no other site and no stranger may."""

import ipaddress
import re
import secrets
import socket
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from brick_core.atomic import atomic_file
from brick_core.errors import InputError

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; "
    "base-uri 'none'; form-action 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_COOKIE_AGE_S = 365 * 24 * 3600


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def kept_token(folder: Path) -> str:
    """Made once, so that a tablet still has its Stop button after the server has restarted."""
    path = folder / "token"
    if not path.exists():
        with atomic_file(path) as partial:
            partial.touch(0o600)
            partial.write_text(secrets.token_urlsafe(18), "ascii")
    token = path.read_text("ascii", "replace").strip()
    if not re.fullmatch(r"[\w-]{24,128}", token, re.ASCII):
        raise InputError(f"{path} does not hold a token. Remove it, and a new one is made.")
    return token


def guard(host: str, token: str | None) -> Middleware:
    names = {"localhost", "127.0.0.1", "::1", host.lower()}
    if token:
        machine = socket.gethostname().lower()
        names |= {machine, f"{machine.partition('.')[0]}.local"}

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        address, port = request.get_extra_info("sockname", ("", 0))[:2]
        asked = request.headers.get("Host", "").lower()
        # Any port will do, as through an SSH tunnel: a rebound name is what gives a foreign page away.
        if re.sub(r":\d+$", "", asked).strip("[]") not in {*names, address}:
            raise web.HTTPForbidden(text="This page is not served under that name.")
        reading = request.method in ("GET", "HEAD")
        origins = (None, f"http://{asked}", f"https://{asked}")
        foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        if request.headers.get("Origin") not in origins or (
            foreign and not (reading and request.path == "/")
        ):
            raise web.HTTPForbidden(text="Another site may not use this page.")
        # A browser sends JSON to another site only after asking leave, which is never given.
        if not reading and request.content_type != "application/json":
            raise web.HTTPUnsupportedMediaType(text="Send JSON.")
        if token:
            _check_token(request, token, f"brick-sorter-{port}")
        return await handler(request)

    return check


def _check_token(request: web.Request, token: str, cookie: str) -> None:
    def matches(given: str) -> bool:
        return given.isascii() and secrets.compare_digest(given, token)

    if request.path == "/" and matches(request.query.get("token", "")):
        # Sent on, so that the token leaves the address bar.
        welcome = web.HTTPSeeOther("/")
        welcome.set_cookie(cookie, token, max_age=_COOKIE_AGE_S, httponly=True, samesite="Lax")
        raise welcome
    if not matches(request.cookies.get(cookie, "")):
        raise web.HTTPForbidden(text="Scan the QR code that the line showed when it started.")
