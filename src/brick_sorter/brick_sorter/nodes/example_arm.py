"""An arm that picks from the simulated belt. It uses only public topics and services, so copy it."""

import contextlib

import rclpy
from brick_msgs.msg import BeltPartArray, DetectionArray
from brick_msgs.srv import ClaimPart, FinishClaim, Pick
from cv_bridge import CvBridge
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node

REACH_FROM_M = 0.2
MIN_MASK_PIXELS = 100


class Arm(Node):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("arm")
        self.category = self.declare_parameter("category", "gears").value  # "all" takes every part
        self.wanted: set[int] = set()
        self.claim = self.create_client(ClaimPart, "claim_part")
        self.finish = self.create_client(FinishClaim, "finish_claim")
        self.gripper = self.create_client(Pick, "sim/pick")  # Your robot's motion goes in its place
        self.create_subscription(DetectionArray, "detections", self.on_detections, 100)
        # In a group of its own, so that responses arrive while it waits for them.
        group = MutuallyExclusiveCallbackGroup()
        self.create_subscription(BeltPartArray, "belt_parts", self.on_parts, 1, callback_group=group)

    def on_detections(self, message: DetectionArray) -> None:
        if len(message.detections) != 1:  # Parts that touch leave no room for fingers
            return
        part = message.detections[0]
        if part.has_grasp and self.category in ("all", part.category):
            mask = CvBridge().imgmsg_to_cv2(part.mask, "passthrough")
            if (mask > 0).sum() >= MIN_MASK_PIXELS:
                self.wanted.add(part.id)

    async def on_parts(self, message: BeltPartArray) -> None:
        for part in message.parts:
            if part.detection_id in self.wanted and part.x > REACH_FROM_M:
                self.wanted.remove(part.detection_id)
                ticket = {"detection_id": part.detection_id, "claimant": self.get_name()}
                if (await self.claim.call_async(ClaimPart.Request(**ticket, hold=2.0))).success:
                    pick = Pick.Request(stamp=message.header.stamp, grasp=part.grasp)
                    picked = (await self.gripper.call_async(pick)).success
                    await self.finish.call_async(FinishClaim.Request(**ticket, picked=picked))
                    self.get_logger().info(f"{'Picked' if picked else 'Missed'} {part.part}")


def main() -> None:
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Arm())
