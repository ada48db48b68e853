"""Real pages in headless Chromium, on a real `brick sort`."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

TIMEOUT_S = 240
"""Far more than anything takes: a test that passes never waits for it."""
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def chromium_path():
    return shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


@contextmanager
def chromium():
    with (
        sync_playwright() as driver,
        driver.chromium.launch(executable_path=chromium_path(), args=_QUIET) as launched,
    ):
        yield launched


@pytest.fixture(scope="module")
def browser():
    if not chromium_path():
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=TIMEOUT_S * 1000)
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """A tablet's. A script error, or a request to any other host, fails the test."""
    faults = []
    with browser.new_context(viewport={"width": 1024, "height": 768}) as context:
        context.set_default_timeout(TIMEOUT_S * 1000)
        opened = context.new_page()
        opened.on("pageerror", faults.append)
        opened.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        opened.on(
            "request", lambda ask: re.match(r"http://127\.0\.0\.1:|data:", ask.url) or faults.append(ask.url)
        )
        yield opened
    assert not faults


def announced_url(read_log):
    deadline_s = time.monotonic() + TIMEOUT_S
    while not (found := re.search(r"The operator's page: (\S+)\n", log := read_log())):
        assert time.monotonic() < deadline_s, log
        assert "Error" not in log, log
        time.sleep(0.1)
    return found[1]


class Sort:
    """`brick sort` with its page. Use it in `with`, which leaves no process behind."""

    def __init__(self, folder, *words):
        self._log = Path(folder, f"sort-{time.monotonic_ns()}.log")
        page = ["--dashboard", 0, "--corrections", Path(folder, "kept")]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [Path(sys.executable).with_name("brick"), "sort", *map(str, [*words, *page])],
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                stdout=log,
                stderr=log,
            )

    @property
    def log(self):
        return self._log.read_text()

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(TIMEOUT_S)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
