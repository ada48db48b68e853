"""Fixtures that tests of every package share."""

import os
import signal
from pathlib import Path

import pytest

# A shell's background job ignores Ctrl-C, and would pass that on to the programs that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def real_data():
    """The folder of real photos, videos and bags, which are not ours to ship."""
    folder = os.environ.get("BRICK_DATA")
    if not folder:
        pytest.skip("set BRICK_DATA to the folder of real photos, videos and bags")
    return Path(folder)
