import pytest
from tests.perception.rig import random_rig, track

from brick_perception.motion.background import Background


@pytest.mark.parametrize("seed", [0, 1, 2, 4, 5])
def test_passing_over_bare_frames_changes_no_confirmed_track(seed, monkeypatch):
    def confirmed():
        return [[each.box for each in update.tracks if each.confirmed] for update in track(film)]

    film = list(random_rig(seed).film())
    quick = confirmed()
    monkeypatch.setattr(Background, "passes_over", lambda *_: False)
    assert any(quick)
    assert quick == confirmed()
