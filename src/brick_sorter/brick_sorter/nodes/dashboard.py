"""The dashboard node: serves the operator's page, from the line's public topics and services."""

import time
from pathlib import Path

from brick_msgs import msg
from pydantic import Field
from rclpy.task import Future

from brick_core.line_file import load_line
from brick_core.nodes import topics
from brick_core.nodes.perception_messages import answer_from_message, crop_from_message
from brick_core.nodes.process import run_node
from brick_core.nodes.sorting_messages import event_from_message
from brick_core.nodes.stage_node import NodeSettings, StageNode
from brick_core.tracks import TrackUpdate
from brick_sorter.dashboard.server import open_dashboard
from brick_sorter.dashboard.settings import DashboardSettings
from brick_sorter.dashboard.teacher import Shelf
from brick_sorter.nodes.graph_link import GraphLink

ASK_AGAIN_S = 5.0
"""A request is lost if it goes out before a detector that has started again is fully known."""


class DashboardNodeSettings(NodeSettings, DashboardSettings):
    line: Path = Field(description="The line file.")
    simulated: bool = Field(False, description="Keep the crops apart from those of the real line.")


class DashboardNode(StageNode[DashboardNodeSettings]):
    def __init__(self) -> None:
        super().__init__("dashboard", DashboardNodeSettings)

    def configure(self) -> None:
        settings = self.settings
        self._line = load_line(settings.line)
        name = f"{'sim' if settings.simulated else settings.line.stem}{self.get_namespace().rstrip('/')}"
        self._shelf = Shelf(settings.folder(name.replace("/", "-")), settings.model)

    def connect(self) -> None:
        self._link = link = GraphLink(self, self._line.read_calibration().frame_size)
        dashboard = open_dashboard(self.settings, self._shelf, link, self._line)
        self._journal = journal = self.while_active.enter_context(dashboard).journal
        self.listen(topics.DETECTIONS, lambda message: journal.on_answer(answer_from_message(message)))
        self.listen(topics.SORT_EVENTS, lambda message: journal.on_events([event_from_message(message)]))
        self._detector: list[bytes] = []
        self._taking_crops = False
        self._restoring: list[Future] = []
        self._asked_s = 0.0
        self.every(0.25, self._follow, real_time=True)

    def _follow(self) -> None:
        self._link.follow_audience()
        if not self._link.serves("load_model"):
            return
        if not self._taking_crops:
            # Not sooner: a recording starts to play once something subscribes to crops.
            self._taking_crops = True
            self.listen(topics.CROPS, self._on_crop)
        publishers = self.get_publishers_info_by_topic(self.resolve_topic_name(topics.DETECTIONS.name))
        detector = sorted(bytes(publisher.endpoint_gid) for publisher in publishers)
        if detector and detector != self._detector:
            # A detector that has just started, or started again, has the untaught bundle.
            self._detector = detector
            self._restoring = []
            if self._shelf.choice.current:
                self._restore()
        elif answer := next((each.result() for each in self._restoring if each.done()), None):
            self._restoring, self._link.model_trouble = [], answer.message
        elif self._restoring and time.monotonic() - self._asked_s > ASK_AGAIN_S * len(self._restoring):
            self._restore()

    def _restore(self) -> None:
        self._restoring.append(self._link.call("load_model", str(self._shelf.current or "")))
        self._asked_s = time.monotonic()

    def check(self) -> None:
        self.diagnostics.trouble("model", self._link.model_trouble)

    def _on_crop(self, message: msg.Crop) -> None:
        crop = crop_from_message(message)
        self._journal.on_tracks(TrackUpdate(crop.stamp_ns, crops=(crop,)))


def main() -> None:
    run_node(DashboardNode)
