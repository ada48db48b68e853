"""The detector node: `crops` in, or whole frames in scene mode; `detections` out."""

import itertools
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Literal

from brick_msgs import msg, srv
from pydantic import Field

from brick_core.detections import Answer
from brick_core.errors import InputError
from brick_core.nodes import topics
from brick_core.nodes.geometry import header, image_to_message
from brick_core.nodes.perception_messages import answer_to_message, crop_from_message
from brick_core.nodes.process import run_node
from brick_core.nodes.stage_node import HEARTBEAT_PERIOD_S, StageNode, StepSettings
from brick_core.nodes.view_settings import ViewSettings
from brick_core.tracks import Crop, Frame
from brick_perception.backlog import Backlog
from brick_perception.bundle import read_bundle
from brick_perception.drawing import draw_detections
from brick_perception.fusion import Fuser
from brick_perception.inference.detector import Detector
from brick_perception.nodes.image_input import ImageInput


class DetectorSettings(StepSettings, ViewSettings):
    mode: Literal["belt", "scene"] = Field(
        "belt", description="`belt` names the tracks in `crops`; `scene` finds every part in `image_raw`."
    )
    model: Path | None = Field(None, description="A model bundle's folder, in place of the shipped one.")
    catalogue: str = Field(
        "all", description="The parts to expect: technic, system, paper, all, or a list's path."
    )
    threads: int = Field(1, ge=1, le=64, description="CPU threads for each network.")


class DetectorNode(StageNode[DetectorSettings]):
    place = "detector"
    upstream = "motion"

    def __init__(self) -> None:
        super().__init__("detector", DetectorSettings)

    def configure(self) -> None:
        if self.settings.mode == "scene" and self.settings.lock_step:
            raise InputError("Scene mode has no lock-step. For a recording's frames, use `brick detect`.")
        self._calibration = self.settings.read_view()[0] if self.settings.mode == "scene" else None
        self._fuser = Fuser(self._load(self.settings.model), self.first_id())

    def connect(self) -> None:
        self._detections = self.outlet(topics.DETECTIONS)
        self._input: ImageInput | None = None
        self._worker: Future[None] | None = None
        self.serve("load_model", srv.LoadModel, self._on_load_model, slow=True)
        if self.settings.mode == "scene":
            self._ids = itertools.count(self.first_id())
            self._annotated = self.outlet(topics.ANNOTATED_IMAGE)
            self._input = ImageInput(self, self._on_scene, depth=1)
            self.every(HEARTBEAT_PERIOD_S, self.heartbeat())
        elif self.steps:
            self.listen(topics.CROPS, lambda message: self._name(crop_from_message(message), look=True))
        else:
            self._start_worker()
            self.listen(topics.CROPS, self._on_crop)

    def check(self) -> None:
        if self._input:
            self._input.check()
        if self._worker:
            if self._worker.done():
                self._worker.result()
            skipped = self._backlog.skipped - self.diagnostics.counts["crops skipped"]
            self.diagnostics.counts["crops skipped"] += skipped
            behind = "Parts come faster than they can be named, so views are skipped."
            self.diagnostics.trouble("backlog", behind if skipped else "")

    def _load(self, folder: Path | None) -> Detector:
        detector = Detector(read_bundle(folder), self.settings.catalogue, self.settings.threads)
        self.get_logger().info(f"Loaded {folder or 'the shipped model'}, on {detector.provider}.")
        return detector

    def _on_load_model(self, request: srv.LoadModel.Request) -> None:
        self._fuser.detector = self._load(Path(request.path) if request.path else None)

    def _start_worker(self) -> None:
        """Crops are taken off the wire while one is being named, so that the backlog sees how late it is."""
        self._backlog = Backlog()
        beat, stopping = self.heartbeat(), threading.Event()

        def work() -> None:
            # No beat before simulated time begins: a line would start on it, and then stop.
            beats = 0
            while not stopping.is_set():
                if beats != (due := self.now_ns() // round(HEARTBEAT_PERIOD_S * 1e9)):
                    beats = due
                    beat()
                if taken := self._backlog.take(HEARTBEAT_PERIOD_S / 2):
                    self._name(*taken)

        self._worker = self.while_active.enter_context(ThreadPoolExecutor(1)).submit(work)
        self.while_active.callback(stopping.set)

    def _on_crop(self, message: msg.Crop) -> None:
        self._backlog.put(crop_from_message(message))

    def _name(self, crop: Crop, look: bool) -> None:
        began_s = time.perf_counter()
        if answer := self._fuser.add(crop) if look else self._fuser.skip(crop):
            self._publish(answer)
        self.diagnostics.counts["crops"] += 1
        self.diagnostics.time("work on a crop", time.perf_counter() - began_s)

    def _on_scene(self, frame: Frame) -> None:
        began_s = time.perf_counter()
        found = self._fuser.detector.detect(frame.image, self._calibration)
        found = [replace(each, id=next(self._ids), stamp_ns=frame.stamp_ns) for each in found]
        self._publish(Answer(0, frame.stamp_ns, tuple(found)))
        if self._annotated.watched:
            head = header(frame.stamp_ns, self.camera_frame)
            self._annotated.publish(image_to_message(draw_detections(frame.image, found), head))
        self.diagnostics.time("work on a frame", time.perf_counter() - began_s)

    def _publish(self, answer: Answer) -> None:
        self._detections.publish(answer_to_message(answer, self.belt_frame))
        self.diagnostics.counts["detections"] += len(answer.detections)


def main() -> None:
    run_node(DetectorNode)
