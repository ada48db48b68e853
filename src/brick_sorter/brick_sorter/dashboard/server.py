"""Serves the page from a thread of its own, for as long as the line runs."""

import asyncio
import ipaddress
import os
import socket
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple

import psutil
import segno
from aiohttp import web

from brick_core.errors import InputError
from brick_core.inventory import read_inventory
from brick_core.line_file import Line
from brick_sorter.dashboard.desk import Desk
from brick_sorter.dashboard.guard import HEADERS, guard, is_loopback, kept_token
from brick_sorter.dashboard.journal import Journal
from brick_sorter.dashboard.link import Link
from brick_sorter.dashboard.routes import Routes
from brick_sorter.dashboard.settings import DashboardSettings
from brick_sorter.dashboard.store import Store
from brick_sorter.dashboard.teacher import Shelf, Teacher

MAX_BODY_BYTES = 64 * 1024


class Dashboard(NamedTuple):
    journal: Journal
    """The observer that the line must tell what happens."""
    url: str


@contextmanager
def open_dashboard(
    settings: DashboardSettings, shelf: Shelf, link: Link, line: Line | None
) -> Iterator[Dashboard]:
    """`line` is None where parts are only named. The line must be using `shelf.current`."""
    if settings.kit and not line:
        raise InputError(
            "A kit is counted as its parts reach their bins, so it needs a line with a conveyor."
        )
    kit = read_inventory(settings.kit) if settings.kit else ()
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(settings.host, settings.port))
        store = stack.enter_context(closing(Store(shelf.home, settings.quota_mb * 1e6)))
        token = None if is_loopback(settings.host) else kept_token(shelf.home)
        journal = stack.enter_context(Journal(store, line is not None, link.now_ns))
        routes = Routes(
            Desk(link, journal, store, line, shelf.catalogue, kit),
            Teacher(shelf, link, settings.catalogue),
            stack.enter_context(ThreadPoolExecutor(2)),
        )
        app = web.Application(
            middlewares=[guard(settings.host, token), routes.refusals], client_max_size=MAX_BODY_BYTES
        )
        app.add_routes(routes.table())
        app.on_response_prepare.append(_add_headers)
        stack.enter_context(_serving(app, listener))
        urls = _urls(listener, token)
        _announce(urls, bool(token), shelf)
        yield Dashboard(journal, urls[0])


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (
            os.strerror(error.errno)
            if error.errno and error.errno > 0
            else "It is not an address of this host"
        )
        raise InputError(f"The page cannot be served on {host}, port {port}. {cause}.") from None


async def _add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")


@contextmanager
def _serving(app: web.Application, listener: socket.socket) -> Iterator[None]:
    with closing(asyncio.new_event_loop()) as loop:
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.2)
        thread = threading.Thread(target=loop.run_forever, name="dashboard", daemon=True)
        thread.start()
        try:
            asyncio.run_coroutine_threadsafe(_begin(runner, listener), loop).result()
            yield
        finally:
            asyncio.run_coroutine_threadsafe(_end(runner), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()


async def _begin(runner: web.AppRunner, listener: socket.socket) -> None:
    await runner.setup()
    await web.SockSite(runner, listener).start()


async def _end(runner: web.AppRunner) -> None:
    await runner.cleanup()
    # A lesson goes on when its page has gone, so it may be running still.
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)


def _urls(listener: socket.socket, token: str | None) -> list[str]:
    address, port = listener.getsockname()[:2]
    hosts = [address]
    if ipaddress.ip_address(address).is_unspecified:
        up = {name for name, link in psutil.net_if_stats().items() if link.isup}
        own = [each for name, found in psutil.net_if_addrs().items() if name in up for each in found]
        hosts = [each.address for each in own if each.family == listener.family and "%" not in each.address]
        hosts = [host for host in hosts if not is_loopback(host)] or ["localhost"]
    query = f"?token={token}" if token else ""
    return [f"http://{f'[{host}]' if ':' in host else host}:{port}/{query}" for host in hosts]


def _announce(urls: list[str], with_codes: bool, shelf: Shelf) -> None:
    """Straight to the terminal: a ROS log would hand the token to the whole network."""
    for url in urls:
        print(f"The operator's page: {url}", file=sys.stderr)
        if with_codes:
            segno.make_qr(url).terminal(sys.stderr, compact=True, border=2)
    print(f"Crops and corrections are kept in {shelf.home}.", file=sys.stderr)
    if shelf.choice.current:
        print(f"The line uses the bundle that was taught on the page: {shelf.current}", file=sys.stderr)
    sys.stderr.flush()
