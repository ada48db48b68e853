import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from brick_core.detections import Detection
from brick_core.tracks import Box
from brick_perception.coco_results import run_lengths


@settings(derandomize=True, max_examples=100, deadline=None)
@given(arrays(bool, st.tuples(st.integers(1, 4), st.integers(1, 4))), st.tuples(*[st.integers(0, 1)] * 4))
def test_runs_spell_the_mask_in_its_picture(mask, margins):
    top, bottom, left, right = margins
    picture = np.pad(mask, ((top, bottom), (left, right)))
    detection = Detection("", "", "", "", 1, 1, False, (), Box(left, top, *mask.shape[::-1]), mask)
    runs = run_lengths(detection, *picture.shape)
    assert np.repeat(np.arange(len(runs)) % 2, runs).tolist() == picture.ravel("F").tolist()
