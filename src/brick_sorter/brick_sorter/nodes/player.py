"""The player node: a recording through the other nodes in lock-step, and a verdict on the outcome."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from brick_core.errors import InputError
from brick_core.nodes import topics
from brick_core.nodes.lock_step import Step
from brick_core.nodes.perception_messages import tracks_from_message
from brick_core.nodes.process import run_node
from brick_core.nodes.stage_node import StageNode
from brick_perception.nodes.image_output import ImageOutput
from brick_perception.sources import SourceSettings, open_source
from brick_sorter.expectations import Comparison, read_expected
from brick_sorter.nodes.results import Results, RunSettings
from brick_sorter.nodes.stepper import FRAMES_AHEAD, Stepper
from brick_sorter.verdicts import report_verdicts


class PlayerSettings(RunSettings, SourceSettings):
    lock_step: Literal[True] = Field(True, description="Always: the camera node plays in real time.")
    bag: Path = Field(description="A bag, a video or an image folder.")
    sorting: bool = Field(True, description="A conveyor node takes part.")
    expect: Path | None = Field(None, description="An earlier run's records, or a bag with ground truth.")
    junit: Path | None = Field(None, description="A file for the outcome of `expect`, as JUnit XML.")


class PlayerNode(StageNode[PlayerSettings]):
    place = "source"

    def __init__(self) -> None:
        super().__init__("player", PlayerSettings)

    def configure(self) -> None:
        settings = self.settings
        if settings.junit and not settings.expect:
            raise InputError("`junit` reports the outcome of `expect`, so give that too.")
        self.upstream = "conveyor" if settings.sorting else "detector"
        self._comparison = Comparison(read_expected(settings.expect)) if settings.expect else None
        # A comparison that was cut short has not passed.
        self.interrupted_status = 1 if settings.expect else 0
        self._source = self.while_configured.enter_context(open_source(settings.bag, settings, self.warn))
        if self._source.live:
            raise InputError(f"{settings.bag} is a camera, which cannot wait. Record it with `brick record`.")

    def connect(self) -> None:
        assert self.steps
        comparison = self._comparison
        if comparison:
            self.listen(topics.TRACKS, lambda message: comparison.on_tracks(tracks_from_message(message)))
        results = Results(self, self.settings.output, self.settings.sorting)
        results.on_record += [comparison.on_record] if comparison else []
        publish, real_time = ImageOutput(self).publish, self.settings.real_time
        ahead = 1 if real_time else FRAMES_AHEAD
        self._stepper = Stepper(self, self.steps, self._source, publish, ahead=ahead, real_time=real_time)

    def check(self) -> None:
        self._stepper.check()
        self.diagnostics.counts["frames dropped"] = self._source.dropped

    def on_step(self, step: Step) -> None:
        if self.exit_status is None and self._stepper.on_step(step):
            counts = self.diagnostics.counts
            self.get_logger().info(
                f"{counts['parts']} parts in {counts['frames']} frames; {self._source.dropped} dropped."
            )
            self.exit_status = 0 if self._as_expected() else 1

    def _as_expected(self) -> bool:
        if not self._comparison:
            return True
        return report_verdicts(self._comparison.verdicts(), str(self.settings.bag), self.settings.junit)


def main() -> None:
    run_node(PlayerNode)
