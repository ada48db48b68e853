"""Fixtures that tests of every package share."""

import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# A shell's background job ignores Ctrl-C, and would pass that on to the programs that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

# No test may fail because the machine is busy.
settings.register_profile("untimed", deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("untimed")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real photos, videos and bags, which are not ours to ship."""
    folder = os.environ.get("BRICK_DATA")
    if not folder:
        pytest.skip("set BRICK_DATA to the folder of real photos, videos and bags")
    return Path(folder)


@pytest.fixture(scope="session")
def blenderproc():
    from brick_training.blender.environment import is_ready

    if not is_ready():
        pytest.skip("BlenderProc is not set up; run `brick-train setup-blender`")
