"""The conveyor node: tracks and detections in; moves, `sort_events`, `belt_state` and `belt_parts` out."""

from pathlib import Path
from typing import Literal

from brick_msgs import msg, srv
from pydantic import Field
from std_srvs.srv import Trigger

from brick_conveyor.controller import Controller
from brick_conveyor.drivers import Driver
from brick_conveyor.drivers.hardware import HardwareDriver
from brick_conveyor.drivers.sim import SimDriver
from brick_conveyor.ledger import Ledger
from brick_conveyor.nodes.reports import Reports
from brick_conveyor.routing import check_routes
from brick_core.catalogue import Catalogue, shipped_catalogue
from brick_core.documents import read_document
from brick_core.errors import InputError
from brick_core.line_file import load_line
from brick_core.nodes import topics
from brick_core.nodes.lock_step import Step
from brick_core.nodes.perception_messages import answer_from_message, tracks_from_message
from brick_core.nodes.process import run_node
from brick_core.nodes.sorting_messages import command_to_message, reading_from_message
from brick_core.nodes.stage_node import StageNode, StepSettings

MAX_CATALOGUE_BYTES = 64 * 2**20


class ConveyorSettings(StepSettings):
    line: Path = Field(description="The line file.")
    driver: Literal["line", "sim", "hardware"] = Field(
        "line", description="What the commands go to: what the line file says, `sim` or `hardware`."
    )
    ledger: Path | None = Field(None, description="An SQLite file to which every sort event is added.")
    model: Path | None = Field(None, description="The detector's bundle, if routes name labels taught to it.")


class ConveyorNode(StageNode[ConveyorSettings]):
    place = "conveyor"
    upstream = "detector"

    def __init__(self) -> None:
        super().__init__("conveyor", ConveyorSettings)

    def configure(self) -> None:
        self._line = load_line(self.settings.line)
        check_routes(self._line, self._catalogue())
        self._hardware = self._wants_hardware()
        self._ledger = None
        if self.settings.ledger:
            self._ledger = self.while_configured.enter_context(Ledger(self.settings.ledger))

    def connect(self) -> None:
        self._reports = Reports(self, self._line, self._ledger)
        self._controller = controller = Controller(self._line, self._open_driver(), not self.steps)
        self.while_active.callback(self._close)
        self._tracked = self._closed = False
        self._checked_ns = 0
        self.listen(topics.TRACKS, self._on_tracks)
        self.listen(topics.DETECTIONS, self._on_detections)
        self.serve("start", Trigger, lambda _: controller.start())
        self.serve("pause", Trigger, lambda _: controller.pause())
        self.serve("stop", Trigger, lambda _: controller.stop())
        self.serve("reset", Trigger, lambda _: controller.reset())
        self.serve("set_belt_speed", srv.SetBeltSpeed, lambda ask: controller.set_belt_speed(ask.speed))
        self.serve("bin_emptied", srv.NamedBin, lambda ask: controller.bin_emptied(ask.bin))
        self.serve("test_gate", srv.NamedBin, lambda ask: controller.test_gate(ask.bin))
        self.serve("claim_part", srv.ClaimPart, self._claim)
        self.serve("finish_claim", srv.FinishClaim, self._finish_claim)
        if self.steps:
            controller.start()
        else:
            self.listen(topics.HEARTBEAT, self._on_heartbeat)
            # Tracks restart this timer, so at 30 fps it never fires. The rest of reaction_s is for delivery.
            self._timer = self.every(max(self._line.timing.reaction_s * 0.8, 0.002), self._tick)

    def check(self) -> None:
        # The watchdog runs on the node's clock, so it cannot see that clock itself stop.
        if self._hardware and self._checked_ns and self._checked_ns == self.now_ns():
            self._controller.stop("Simulated time has stopped.")
        self._checked_ns = self.now_ns()

    def on_step(self, step: Step) -> None:
        if self._tracked and not self._closed:
            for source in ("motion", "detector"):
                self._controller.on_heartbeat(source, step.stamp_ns)
            self._tick()
        if step.settled:
            self._close()
        settled = step.drained and (self._closed or not self._controller.pending)
        super().on_step(Step(step.index, step.stamp_ns, step.drained, settled))

    def _catalogue(self) -> Catalogue:
        if self.settings.model:
            return read_document(self.settings.model / "catalogue.json", Catalogue, MAX_CATALOGUE_BYTES)
        return shipped_catalogue()

    def _wants_hardware(self) -> bool:
        wanted, wired = self.settings.driver, self._line.driver == "hardware"
        if wanted == "hardware" and not wired:
            raise InputError(
                f"driver:=hardware needs a line file that says so; {self.settings.line} does not."
            )
        if (
            wanted == "line"
            and wired
            and (self.settings.lock_step or self.get_parameter("use_sim_time").value)
        ):
            raise InputError(
                "On simulated time, say what the line is to move: driver:=sim or driver:=hardware."
            )
        return wired and wanted != "sim"

    def _open_driver(self) -> Driver:
        if self._hardware:
            return HardwareDriver(self._line)
        commands = self.outlet(topics.ACTUATORS)
        driver = SimDriver(lambda command: commands.publish(command_to_message(command, self.belt_frame)))
        self.listen(topics.ENCODER, lambda message: driver.on_encoder(reading_from_message(message)))
        return driver

    def _on_tracks(self, message: msg.TrackArray) -> None:
        self._tracked = True
        if self.steps or self.now_ns():
            update = tracks_from_message(message)
            self._controller.on_tracks(update, self.now_ns())
            self.diagnostics.time("age of tracks", (self.now_ns() - update.stamp_ns) / 1e9)
        if not self.steps and self.now_ns():
            self._timer.reset()
            self._tick()

    def _on_detections(self, message: msg.DetectionArray) -> None:
        self._controller.on_answer(answer_from_message(message))

    def _on_heartbeat(self, message: msg.Heartbeat) -> None:
        self._controller.on_heartbeat(message.source, self.now_ns())

    def _claim(self, ask: srv.ClaimPart.Request) -> None:
        self._controller.claim_part(ask.detection_id, ask.claimant, ask.hold)

    def _finish_claim(self, ask: srv.FinishClaim.Request) -> None:
        self._controller.finish_claim(ask.detection_id, ask.claimant, ask.picked, ask.bin)

    def _tick(self) -> None:
        try:
            self._reports.events(self._controller.tick(self.now_ns()))
        except InputError as error:
            self._controller.stop(str(error))
        self._reports.state(self._controller)

    def _close(self) -> None:
        if not self._closed:
            self._closed = True
            self._reports.events(self._controller.close())
            self._reports.state(self._controller, closing=True)


def main() -> None:
    run_node(ConveyorNode)
