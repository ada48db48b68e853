"""The simulated belt's node. It takes the camera's place, obeys commands, and scores where parts end."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Literal

from brick_msgs import msg, srv
from pydantic import Field

from brick_core.atomic import atomic_file
from brick_core.detections import Answer
from brick_core.errors import InputError
from brick_core.line_file import REFERENCE_LINE, load_line
from brick_core.nodes import topics
from brick_core.nodes.geometry import grasp_from_message, stamp_from_message
from brick_core.nodes.lock_step import Step
from brick_core.nodes.process import run_node
from brick_core.nodes.sorting_messages import command_from_message, reading_to_message
from brick_core.nodes.stage_node import StageNode
from brick_core.terminal import print_table
from brick_core.tracks import Frame
from brick_perception.nodes.image_output import ImageOutput
from brick_perception.nodes.playback import Playback
from brick_sorter.nodes.results import Results, RunSettings
from brick_sorter.nodes.stepper import FRAMES_AHEAD, Stepper
from brick_sorter.sim.score import Scorer
from brick_sorter.sim.settings import SimSettings, sim_settings
from brick_sorter.sim.source import SimSource


class BeltSettings(RunSettings, SimSettings):
    belt: Literal["sim", "sim:fast"] = Field("sim", description="The belt whose settings are the defaults.")
    line: Path = Field(REFERENCE_LINE, description="The line file, for the machine's gates or chute.")
    score: Path | None = Field(None, description="A file for the score, as JSON.")


class BeltNode(StageNode[BeltSettings]):
    place = "source"
    upstream = "conveyor"

    def __init__(self) -> None:
        super().__init__("belt", BeltSettings)

    def configure(self) -> None:
        given = self.settings.model_dump(include=set(SimSettings.model_fields), exclude_unset=True)
        settings, line = sim_settings(self.settings.belt, **given), load_line(self.settings.line)
        self._source = self.while_configured.enter_context(source := SimSource(settings, line))
        self._belt, self._driver = source.belt, source.driver
        self._scorer = Scorer(source.belt, line)
        self.while_configured.callback(self._report_score)
        # Gates cannot separate parts that lie side by side, so the fast belt takes no orders.
        self._obeys = self.settings.belt == "sim"
        if not self._obeys:
            self._belt.run_free()

    def connect(self) -> None:
        self._images = ImageOutput(self)
        self._encoder = self.outlet(topics.ENCODER)
        if self._obeys:
            self.listen(topics.ACTUATORS, self._on_command)
        Results(self, self.settings.output, sorting=True).on_answer.append(self._on_answer)
        self.serve("sim/pick", srv.Pick, self._pick)
        self._playback = self._stepper = None
        if self.steps:
            real_time = self.settings.real_time
            ahead = 1 if self._obeys or real_time else FRAMES_AHEAD
            self._stepper = Stepper(
                self, self.steps, self._source, self._publish, ahead=ahead, real_time=real_time
            )
        else:
            self._playback = Playback(self, self._source, self._publish, self._on_end)

    def check(self) -> None:
        if self._stepper:
            self._stepper.check()

    def on_step(self, step: Step) -> None:
        if self.exit_status is None and self._stepper and self._stepper.on_step(step):
            self._on_end()

    def _belt_time(self, stamp_ns: int) -> int:
        return stamp_ns - (self._playback.offset_ns or 0) if self._playback else stamp_ns

    def _publish(self, frame: Frame) -> None:
        reading = replace(self._belt.encoder(), stamp_ns=frame.stamp_ns)
        self._encoder.publish(reading_to_message(reading, self.belt_frame))
        self._images.publish(frame)

    def _on_command(self, message: msg.ActuatorCommand) -> None:
        # Before it plays, the belt has no time of its own to place a command in.
        if self.diagnostics.counts["frames"]:
            command = command_from_message(message)
            self._driver.apply(replace(command, stamp_ns=self._belt_time(command.stamp_ns)))

    def _on_answer(self, answer: Answer) -> None:
        found = tuple(replace(each, stamp_ns=self._belt_time(each.stamp_ns)) for each in answer.detections)
        self._scorer.on_answer(replace(answer, detections=found))

    def _pick(self, ask: srv.Pick.Request) -> None:
        if not self._belt.pick(grasp_from_message(ask.grasp), self._belt_time(stamp_from_message(ask.stamp))):
            raise InputError("The gripper closed on nothing, on two parts, or came down on one.")

    def _on_end(self) -> None:
        self.exit_status = 0

    def _report_score(self) -> None:
        score = self._scorer.score
        if score.parts:
            print_table(("measure", "parts", "share"), score.rows(self._obeys), "Simulated score")
        if self.settings.score:
            with atomic_file(self.settings.score) as partial:
                partial.write_text(json.dumps(score.record(self._obeys)), encoding="utf-8")


def main() -> None:
    run_node(BeltNode)
