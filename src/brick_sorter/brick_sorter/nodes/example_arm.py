"""An arm that picks from the simulated belt. It uses only public topics and services, so copy it."""

import signal
import threading

import rclpy
from brick_msgs.msg import BeltPartArray, DetectionArray
from brick_msgs.srv import ClaimPart, FinishClaim, Pick
from cv_bridge import CvBridge
from rclpy.client import Client
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

REACH_FROM_M = 0.2
MIN_MASK_PIXELS = 100
PATIENCE_S = 3.0  # DDS can lose a request or its answer, above all between nodes that have only just met


class Arm(Node):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("arm")
        self.category = self.declare_parameter("category", "gears").value  # "all" takes every part
        self.wanted: set[int] = set()
        self.belt = BeltPartArray()
        self.claim = self.create_client(ClaimPart, "claim_part")
        self.finish = self.create_client(FinishClaim, "finish_claim")
        self.gripper = self.create_client(Pick, "sim/pick")  # Your robot's motion goes in its place
        self.create_subscription(DetectionArray, "detections", self.on_detections, 100)
        self.create_subscription(BeltPartArray, "belt_parts", lambda belt: setattr(self, "belt", belt), 1)

    def on_detections(self, message: DetectionArray) -> None:
        if len(message.detections) != 1:  # Parts that touch leave no room for fingers
            return
        part = message.detections[0]
        if part.has_grasp and self.category in ("all", part.category):
            mask = CvBridge().imgmsg_to_cv2(part.mask, "passthrough")
            if (mask > 0).sum() >= MIN_MASK_PIXELS:
                self.wanted.add(part.id)

    def pick_next(self) -> None:
        belt = self.belt
        due = [part for part in belt.parts if part.detection_id in self.wanted and part.x > REACH_FROM_M]
        if not due or not all(each.service_is_ready() for each in (self.claim, self.finish, self.gripper)):
            return
        self.wanted.remove(due[0].detection_id)
        ticket = {"detection_id": due[0].detection_id, "claimant": self.get_name()}
        if self.ask(self.claim, ClaimPart.Request(**ticket, hold=2.0)):
            picked = self.ask(self.gripper, Pick.Request(stamp=belt.header.stamp, grasp=due[0].grasp))
            # An unheard claim only lapses, but an unheard report would count a picked part in a bin.
            any(self.ask(self.finish, FinishClaim.Request(**ticket, picked=picked)) for _ in range(3))
            self.get_logger().info(f"{'Picked' if picked else 'Missed'} {due[0].part}")

    def ask(self, client: Client, request: object) -> bool:
        answer = client.call_async(request)
        rclpy.spin_until_future_complete(self, answer, timeout_sec=PATIENCE_S)
        if not answer.done():
            client.remove_pending_request(answer)
            self.get_logger().warning(f"{client.srv_name} did not answer.")
        return bool(answer.done() and answer.result().success)


def main() -> None:
    interrupted = threading.Event()
    signal.signal(signal.SIGINT, lambda *_: interrupted.set())  # The pick in hand is finished first
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    arm = Arm()
    while not interrupted.is_set():
        rclpy.spin_once(arm, timeout_sec=0.2)
        arm.pick_next()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # A launcher may repeat it
