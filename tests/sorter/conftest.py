"""Lines whose names come from the simulator's truth, so that no test here depends on a model."""

import itertools
import time

import pytest

from brick_core.detections import Answer, Detection
from brick_sorter.sim.score import identity


class TrueNames:
    """Stands in for the Fuser. Naming a track takes `naming_s` of real time."""

    def __init__(self, scorer, naming_s=0.0):
        self._scorer, self._naming_s, self._ids = scorer, naming_s, itertools.count(1)

    def add(self, crop):
        if not crop.last:
            return None
        time.sleep(self._naming_s)
        part = self._scorer.match(crop.box, crop.stamp_ns)
        if part is None:
            return Answer(crop.track_id, crop.stamp_ns, ())
        where = {"box": crop.box, "id": next(self._ids), "track_id": crop.track_id, "stamp_ns": crop.stamp_ns}
        return Answer(crop.track_id, crop.stamp_ns, (Detection(*identity(part), 1, 1, False, (), **where),))

    def skip(self, crop):
        return None


@pytest.fixture
def true_names():
    return TrueNames
