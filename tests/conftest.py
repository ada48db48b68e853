"""Fixtures that tests of every package share."""

import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder of real photos, videos and bags, which are not ours to ship."""
    folder = os.environ.get("BRICK_DATA")
    if not folder:
        pytest.skip("set BRICK_DATA to the folder of real photos, videos and bags")
    return Path(folder)
