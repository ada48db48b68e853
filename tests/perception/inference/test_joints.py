import pytest

from brick_core.tracks import Box
from brick_perception.inference.instances import Instance
from brick_perception.inference.joints import jointed


@pytest.mark.parametrize(
    ("boxes", "expected"),
    [
        pytest.param([(0, 0, 160, 30), (130, 25, 30, 90)], True, id="arms that share a corner"),
        pytest.param([(0, 0, 160, 30), (130, 30, 30, 90)], False, id="beams that touch at an angle"),
        pytest.param([(0, 0, 128, 64), (0, 58, 128, 64)], False, id="bricks that lie flush"),
    ],
)
def test_jointed(boxes, expected):
    assert jointed([Instance(Box(*box), 1.0) for box in boxes]) == expected
