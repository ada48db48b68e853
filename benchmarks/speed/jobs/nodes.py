"""A long bag and a crowded scene, through ROS."""

from benchmarks.speed.jobs.films import looped_bag
from benchmarks.speed.jobs.running import Cost, command, peak_mb
from benchmarks.speed.measuring import cpu_so_far_s
from benchmarks.speed.tabletop import table_photo
from brick_msgs.msg import DetectionArray
from sensor_msgs.msg import Image
from tests.system.launching import Launch
from tests.system.probe import Probe

from brick_core.nodes.geometry import header, image_to_message


def replay(seconds, folder):
    return command("python", "-m", "brick_bringup", "replay", f"bag:={looped_bag(seconds, folder)}")


def scene(parts, folder):
    """The detector node's work on one frame, without its start."""
    with Launch("perception", folder, camera=False, mode="scene") as launch, Probe(launch) as probe:
        answers, publisher = probe.collect("detections", DetectionArray), probe.publisher("image_raw", Image)
        # The other end of a new connection may learn of it later.
        probe.spin(2)
        node = launch.node("detector")
        before_s = cpu_so_far_s([node])
        publisher.publish(image_to_message(table_photo(parts, 1920), header(1, "camera")))
        probe.until(lambda: answers)
        return Cost(cpu_so_far_s([node]) - before_s, peak_mb(node))
