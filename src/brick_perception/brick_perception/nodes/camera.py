"""The camera node: a V4L2 device, a video or an image folder on `image_raw`."""

from pydantic import Field

from brick_core.nodes.process import run_node
from brick_core.nodes.stage_node import NodeSettings, StageNode
from brick_core.tracks import Frame
from brick_perception.nodes.handover import Handover
from brick_perception.nodes.image_output import ImageOutput
from brick_perception.nodes.playback import SOON_NS, Playback
from brick_perception.sources import SourceSettings, open_source


class CameraSettings(NodeSettings, SourceSettings):
    source: str = Field("0", description="A V4L2 device or its number, a video, an image folder or a bag.")


class CameraNode(StageNode[CameraSettings]):
    def __init__(self, handover: Handover | None = None) -> None:
        super().__init__("camera", CameraSettings)
        self._handover = handover

    def configure(self) -> None:
        source = open_source(self.settings.source, self.settings, self.warn)
        self.source = self.while_configured.enter_context(source)

    def connect(self) -> None:
        self._images = ImageOutput(self, on_demand=self._handover is not None)
        if self.source.live:
            # Reading a device blocks until its next frame, which sets the pace.
            self.every(SOON_NS / 1e9, self._capture)
        else:
            Playback(self, self.source, self._publish, self._on_end, self._handover)

    def check(self) -> None:
        self.diagnostics.counts["frames dropped"] = self.source.dropped

    def _capture(self) -> None:
        frame = self.source.read()
        self.diagnostics.trouble("device", "" if frame else f"{self.source.name} is unplugged.")
        if frame:
            self._publish(frame)

    def _publish(self, frame: Frame) -> None:
        self._images.publish(frame)
        if self._handover and self._handover.receiver:
            self._handover.receiver(frame)

    def _on_end(self) -> None:
        self.get_logger().info(f"{self.source.name} has ended.")


def main() -> None:
    run_node(CameraNode)
