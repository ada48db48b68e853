"""The camera and motion nodes in one process, and in two."""

import pytest
from brick_msgs.msg import TrackArray
from sensor_msgs.msg import Image


@pytest.mark.parametrize(
    ("compose", "processes"), [(True, {"camera_motion"}), (False, {"camera", "motion"})], ids=["one", "two"]
)
def test_the_graph_is_the_same_either_way(launch, probe, long_film, line_file, tmp_path, compose, processes):
    params_file = tmp_path / "params.yaml"
    params_file.write_text("/**/motion:\n  ros__parameters:\n    max_crop: 2\n")
    given = {"source": long_film, "line": line_file, "params_file": params_file, "use_sim_time": True}
    line = launch("perception", compose=compose, **given)
    watcher = probe(line)
    watcher.run_clock()
    tracks = watcher.collect("tracks", TrackArray)
    watcher.until(lambda: any(track.extent.x_max for message in tracks for track in message.tracks))
    images = watcher.collect("image_raw", Image, 5)
    watcher.until(lambda: images and images[-1].header.stamp in [each.header.stamp for each in tracks])
    assert (images[-1].width, images[-1].height) == (640, 360)
    assert {"camera", "motion"} <= set(watcher.node.get_node_names())
    assert set(line.nodes()) == {*processes, "detector"}
    assert line.log.count("There is no parameter") == line.log.count("no parameter 'max_crop'") == 1
    assert line.interrupt() == 0


def test_a_source_that_the_camera_refuses_ends_both_nodes(launch):
    line = launch("perception", source="nowhere.mp4", detector=False)
    assert line.wait() == 2
    assert "nowhere.mp4" in line.log
