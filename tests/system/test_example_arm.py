"""The example arm's own process, against services that come late and answers that get lost."""

from collections import defaultdict

import numpy as np
import pytest
from brick_bringup.launcher import command_line
from brick_bringup.programs import Program, Role, environment
from brick_msgs.msg import BeltPart, BeltPartArray, Detection, DetectionArray
from brick_msgs.srv import ClaimPart, FinishClaim, Pick
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from tests.system.launching import Running, new_namespace

from brick_core.nodes.geometry import header, image_to_message

SERVICES = {"claim_part": ClaimPart, "sim/pick": Pick, "finish_claim": FinishClaim}


class Line:
    """Offers the arm one new part after another."""

    def __init__(self, probe):
        self.probe = probe
        self.asked = defaultdict(list)
        self.losing = set()
        """Services that will leave their next request unanswered."""
        self._detections = probe.publisher("detections", DetectionArray)
        self._parts = probe.publisher("belt_parts", BeltPartArray)
        self._last_id = 0
        probe.node.create_timer(0.1, self._offer)

    def serve(self, name):
        async def respond(request, response):
            self.asked[name].append(request)
            if name in self.losing:
                self.losing.remove(name)
                await Future()
            response.success = True
            return response

        self.probe.node.create_service(SERVICES[name], name, respond, callback_group=ReentrantCallbackGroup())

    def wait_for_a_pick_after(self, request):
        reports = self.asked["finish_claim"]
        self.probe.until(lambda: any(r.picked and r.detection_id > request.detection_id for r in reports))

    def lose(self, name):
        """What the arm reported of the part that it was after, once it has picked a later one."""
        self.losing.add(name)
        self.probe.until(lambda: not self.losing)
        claim = self.asked["claim_part"][-1]
        self.wait_for_a_pick_after(claim)
        return [each.picked for each in self.asked["finish_claim"] if each.detection_id == claim.detection_id]

    def _offer(self):
        self._parts.publish(BeltPartArray(parts=[BeltPart(detection_id=self._last_id, x=0.3)]))
        self._last_id += 1
        mask = image_to_message(np.full((20, 20), 255, np.uint8), header(0, "lens"))
        gear = Detection(id=self._last_id, category="gears", has_grasp=True, mask=mask)
        self._detections.publish(DetectionArray(detections=[gear]))


@pytest.fixture
def arm(tmp_path):
    values = {"namespace": new_namespace(), "params_file": ""}
    command = command_line(Program("brick_sorter", "example_arm", Role.LEADS), values)
    with Running(command, tmp_path, values["namespace"], environment("loopback")) as running:
        yield running


def test_it_claims_nothing_without_its_gripper_and_outlives_every_lost_answer(arm, probe):
    line = Line(probe(arm))
    line.serve("claim_part")
    line.serve("finish_claim")
    line.probe.spin(1)
    assert not line.asked["claim_part"]
    line.serve("sim/pick")
    line.wait_for_a_pick_after(ClaimPart.Request())

    assert line.lose("claim_part") == [], "it does not reach for a part that may not be its own"
    assert set(line.lose("sim/pick")) == {False}, "the part is given back to the line"
    assert line.lose("finish_claim")[:2] == [True, True], "the report is sent again"
    assert all(f"{name} did not answer" in arm.log for name in SERVICES)
    assert "Traceback" not in arm.log
