"""One small booklet, and drawings of models that a test builds."""

import pytest

# Torch's LLVM crashes if Mesa's was loaded first, and other tests in this process import it late.
import torchvision  # noqa: F401

from brick_assembly.generating.booklet import make_booklet, write_booklet
from brick_assembly.reading.proposals import Proposals


@pytest.fixture(scope="session")
def booklet():
    return make_booklet(5, bricks=14)


@pytest.fixture(scope="session")
def generated(booklet, tmp_path_factory):
    folder = tmp_path_factory.mktemp("booklet")
    write_booklet(booklet, folder)
    return folder


@pytest.fixture(scope="session")
def propose():
    return Proposals()
