"""Parameters, lifecycle transitions, services and refusals."""

import subprocess
import sys

import pytest
from brick_msgs.msg import ActuatorCommand
from brick_msgs.srv import ClaimPart, NamedBin, SetBeltSpeed
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import DescribeParameters, SetParameters
from rclpy.parameter import Parameter


def test_a_lifecycle_manager_can_run_the_conveyor(launch, probe, line_file, tmp_path):
    parameters = tmp_path / "parameters.yaml"
    parameters.write_text("/**:\n  ros__parameters:\n    autostart: false\n    ledgr: x\n")
    line = launch("conveyor", line=tmp_path / "missing.yaml", params_file=parameters)
    manager = probe(line)
    commands = manager.collect("sim/actuators", ActuatorCommand)

    def change(label):
        return manager.call("conveyor/change_state", ChangeState, transition=Transition(label=label)).success

    def set_parameter(name, value):
        parameter = Parameter(name, value=value).to_parameter_msg()
        return manager.call("conveyor/set_parameters", SetParameters, parameters=[parameter]).results[0]

    assert manager.call("conveyor/get_state", GetState).current_state.label == "unconfigured"
    assert "There is no parameter 'ledgr'" in line.log
    described = manager.call("conveyor/describe_parameters", DescribeParameters, names=["line"]).descriptors
    assert described[0].description == "The line file."
    assert not change("configure")
    assert "missing.yaml" in line.log
    assert "'sim'" in set_parameter("driver", "simm").reason
    assert set_parameter("line", str(line_file)).successful
    assert change("configure")
    assert not set_parameter("driver", "sim").successful
    assert not commands, "nothing is commanded before the node is active"

    for _ in range(2):
        assert change("activate")
        manager.state("idle")
        assert manager.call("start").success
        manager.state("waiting", "has not been heard from")
        assert manager.call("pause").success
        assert manager.call("set_belt_speed", SetBeltSpeed, speed=0.1).success
        assert "m/s" in manager.call("set_belt_speed", SetBeltSpeed, speed=9.0).message
        assert manager.call("bin_emptied", NamedBin, bin="pins").success
        assert not manager.call("bin_emptied", NamedBin, bin="pens").success
        assert (
            "not on the belt" in manager.call("claim_part", ClaimPart, detection_id=7, claimant="arm").message
        )
        assert manager.call("stop").success
        assert manager.state("stopped").set_speed == 0.1
        assert manager.call("test_gate", NamedBin, bin="pins").success
        manager.until(lambda: list(commands[-1].open_gates) == [2])
        assert change("deactivate")
        manager.until(lambda: not commands[-1].enabled)
    assert change("cleanup")
    assert change("shutdown")
    assert line.interrupt() == 0
    assert "Traceback" not in line.log


REFUSALS = {
    "no line file": ("sorter", {}, "Give line:=PATH"),
    "an unknown argument": ("replay", {"expct": "x"}, "expct"),
    "a flag that is no flag": ("perception", {"camera": "maybe"}, "camera is true or false"),
    "a missing bag": ("replay", {"bag": "no such bag"}, "no such bag"),
    "a missing video": ("perception", {"source": "a: b.mp4", "motion": False, "detector": False}, "a: b.mp4"),
    "a missing model": ("perception", {"model": "nowhere", "camera": False, "motion": False}, "nowhere"),
    "a bad parameter": ("sim", {"parts": -1}, "parts: Input should be greater than or equal to 0"),
}


@pytest.mark.parametrize(("plan", "arguments", "words"), REFUSALS.values(), ids=REFUSALS)
def test_bad_input_ends_the_launch_with_one_message(launch, plan, arguments, words):
    line = launch(plan, **arguments)
    assert line.wait() == 2
    assert line.log.count(words) == 1, line.log
    assert "Traceback" not in line.log


def test_the_controller_needs_no_opencv_onnx_runtime_or_torch():
    modules = "brick_conveyor.nodes.conveyor, brick_conveyor.nodes.starter, brick_bringup.launcher"
    script = f"import sys; sys.modules.update(cv2=None, onnxruntime=None, torch=None); import {modules}"
    subprocess.run([sys.executable, "-c", script], check=True)
