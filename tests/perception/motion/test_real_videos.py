import numpy as np
import pytest
from tests.perception.recordings import rough_messages, write_bag
from tests.perception.rig import count

from brick_core.tracks import Frame
from brick_perception.sources import open_source

VIDEOS = {"one-grey-part.avi": 1, "one-white-part.avi": 1, "two-parts.mp4": 2, "empty-belt-colour-drift": 0}
ENCODINGS = ["rgb8", "mono8", "yuyv", "nv21", "bayer_grbg8", "jpeg"]


@pytest.mark.parametrize("name", VIDEOS)
def test_counts(real_data, name):
    with open_source(real_data / "videos" / name) as source:
        assert count(source) == VIDEOS[name]


@pytest.mark.parametrize(("seed", "encoding"), list(enumerate(ENCODINGS)))
@pytest.mark.parametrize("name", VIDEOS)
def test_counts_from_a_bag_with_padding_flicker_and_lost_frames(real_data, tmp_path, name, seed, encoding):
    with open_source(real_data / "videos" / name) as source:
        bag = write_bag(tmp_path / "run", rough_messages(source, encoding, seed))
    with open_source(bag) as source:
        assert count(source) == VIDEOS[name]
    (bag / "run.mcap").unlink()


@pytest.mark.parametrize(
    ("first", "window"),
    [(3, np.s_[:]), (10, np.s_[:]), (0, np.s_[27:-27, 48:-48]), (0, np.s_[:, 192:]), (0, np.s_[:, :-192])],
    ids=["3 frames late", "10 frames late", "cropped all round", "entry cropped", "exit cropped"],
)
def test_glints_are_no_part_wherever_the_video_begins(real_data, first, window):
    with open_source(real_data / "videos" / "two-parts.mp4") as source:
        frames = list(source)[first:]
    assert count(Frame(frame.image[window].copy(), frame.stamp_ns) for frame in frames) == 2
