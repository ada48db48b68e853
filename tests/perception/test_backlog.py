import numpy as np
import pytest

from brick_core.tracks import Box, Crop
from brick_perception.backlog import MAX_WAITING_CROPS, Backlog


def crop(track_id, stamp_s):
    return Crop(
        track_id, round(stamp_s * 1e9), np.zeros((1, 1, 3), np.uint8), (0, 0), Box(0, 0, 1, 1), 1, False
    )


@pytest.mark.parametrize(
    ("crops", "looks"),
    [
        pytest.param([(1, 0), (1, 0.05), (2, 0.1)], [True, True, True], id="keeping up"),
        pytest.param([(1, 0), (1, 0.05), (2, 0.1), (2, 0.5)], [True, False, True, True], id="behind"),
        pytest.param([(1, 0), (2, 0.5), (3, 1.2)], [False, True, True], id="too late to be of use"),
    ],
)
def test_what_is_looked_at(crops, looks):
    backlog = Backlog()
    for each in crops:
        backlog.put(crop(*each))
    assert [look for _, look in iter(backlog.take, None)] == looks
    assert backlog.skipped == looks.count(False)


def test_it_is_bounded():
    backlog = Backlog()
    for track_id in range(MAX_WAITING_CROPS + 5):
        backlog.put(crop(track_id, 0))
    assert (len(backlog), backlog.skipped) == (MAX_WAITING_CROPS, 5)
