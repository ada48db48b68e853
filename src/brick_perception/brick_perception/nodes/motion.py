"""The motion node: frames in, `tracks` and `crops` out."""

import time
from dataclasses import replace

from brick_core.errors import InputError
from brick_core.nodes import topics
from brick_core.nodes.lock_step import Step
from brick_core.nodes.perception_messages import crop_to_message, tracks_to_message
from brick_core.nodes.process import run_node
from brick_core.nodes.stage_node import HEARTBEAT_PERIOD_S, StageNode, StepSettings
from brick_core.nodes.view_settings import ViewSettings
from brick_core.tracks import Frame, TrackUpdate
from brick_perception.motion import MotionSettings, Tracker
from brick_perception.nodes.annotation import Annotation
from brick_perception.nodes.handover import Handover
from brick_perception.nodes.image_input import ImageInput
from brick_perception.nodes.preview import Preview


class MotionNodeSettings(StepSettings, ViewSettings, MotionSettings):
    pass


class MotionNode(StageNode[MotionNodeSettings]):
    place = "motion"
    upstream = "source"

    def __init__(self, handover: Handover | None = None) -> None:
        super().__init__("motion", MotionNodeSettings)
        self._handover = handover

    def configure(self) -> None:
        calibration, decision_line_m = self.settings.read_view()
        self._tracker = Tracker(self.settings, calibration, decision_line_m, self.first_id(), self.warn)
        self._finished = True
        self._stamp_ns = 0

    def connect(self) -> None:
        self._tracks = self.outlet(topics.TRACKS)
        self._crops = self.outlet(topics.CROPS)
        self._annotation = Annotation(self)
        self._preview = Preview(self)
        self._input = ImageInput(self, self._on_frame, handover=self._handover)
        self.every(HEARTBEAT_PERIOD_S, self.heartbeat())

    def check(self) -> None:
        self._input.check()
        if self._input.silent and not self._finished and not self.steps:
            self._finish()

    def on_step(self, step: Step) -> None:
        if step.drained and self._finished:
            self._publish(TrackUpdate(step.stamp_ns))
        elif step.drained:
            self._finish()
        super().on_step(replace(step, stamp_ns=self._stamp_ns))

    def _on_frame(self, frame: Frame) -> None:
        began_s = time.perf_counter()
        try:
            update = self._tracker.update(frame)
        except InputError as error:
            if self.steps:
                raise
            # A camera may yet be set to the calibration's size. Until then the conveyor hears no tracks.
            self.diagnostics.trouble("size", str(error))
            return
        self._finished = False
        self._publish(update)
        self._annotation.publish(frame, update)
        self._preview.publish(frame)
        self.diagnostics.trouble("size", "")
        self.diagnostics.time("work on a frame", time.perf_counter() - began_s)

    def _finish(self) -> None:
        """A part that is in view in the last frame gets its last crop."""
        self._finished = True
        self._publish(replace(self._tracker.finish(), stamp_ns=self._stamp_ns))

    def _publish(self, update: TrackUpdate) -> None:
        self._stamp_ns = update.stamp_ns
        self._tracks.publish(tracks_to_message(update, self.belt_frame))
        for crop in update.crops:
            self._crops.publish(crop_to_message(crop, self.belt_frame))
        self.diagnostics.counts["crops"] += len(update.crops)


def main() -> None:
    run_node(MotionNode)
