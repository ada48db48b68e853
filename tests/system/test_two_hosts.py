"""Camera, motion and conveyor on one host, and the detector on another whose clock is ahead."""

from types import SimpleNamespace

import pytest
from brick_msgs.msg import ActuatorCommand, SortEvent
from tests.system import far_host
from tests.system.probe import Probe


@pytest.fixture
def far():
    if reason := far_host.why_not():
        pytest.skip(reason)
    # Fast DDS tells hosts apart by their addresses, which a process reads once. Read with the cable in place,
    # they would cost later tests their shared memory.
    with Probe(SimpleNamespace(namespace="")):
        pass
    with far_host.FarHost() as host:
        yield host


def test_a_cut_link_stops_the_line_and_a_reset_recovers_it(
    far, launch, probe, long_film, small_line, tmp_path
):
    # The belt's host is on simulated time, which a busy machine cannot upset, so the clocks are years apart.
    # benchmarks/accept/two_hosts.py times the stop on wall clocks.
    # That time cannot wait for a detector that the probe does not reach, so the watchdog does.
    line_file, patient = tmp_path / "line.json", small_line.timing.model_copy(update={"watchdog_s": 3})
    line_file.write_text(small_line.model_copy(update={"timing": patient}).model_dump_json())
    at_the_belt = {"source": long_film, "detector": False, "start": True, "use_sim_time": True}
    near = launch("sorter", line=line_file, network="lan", **at_the_belt)
    alone = {"camera": False, "motion": False, "network": "lan"}
    detector = launch("perception", prefix=far.prefix, namespace=near.namespace, **alone)
    detector.wait_for_log("Loaded")
    operator = probe(near)
    events, commands = (
        operator.collect("sort_events", SortEvent),
        operator.collect("sim/actuators", ActuatorCommand),
    )
    operator.run_clock()
    operator.until(lambda: any(event.detection_id for event in events))
    assert operator.state().state == "running"
    assert "detector" not in near.nodes()
    assert detector.node("detector").environ()["FAKETIME"] == f"+{far_host.CLOCK_OFFSET_S}"

    far.plug(False)
    operator.state("stopped", "The detector has been silent")
    operator.until(lambda: (commands[-1].belt_speed, commands[-1].feeder) == (0, 0))
    far.plug(True)
    operator.spin(1)
    assert operator.state().state == "stopped", "a stop latches"

    assert operator.call("reset").success
    assert operator.call("start").success
    operator.state("running")
    events.clear()
    operator.until(lambda: any(event.detection_id and event.reason == "sorted" for event in events))
