"""One record for each part that the nodes report, as `brick sort` gives them."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from brick_msgs import msg
from pydantic import Field

from brick_core.atomic import atomic_file
from brick_core.detections import Answer
from brick_core.nodes import topics
from brick_core.nodes.perception_messages import answer_from_message
from brick_core.nodes.sorting_messages import event_from_message
from brick_core.nodes.stage_node import StageNode, StepSettings
from brick_sorter.records import Record, Records


class RunSettings(StepSettings):
    real_time: bool = Field(False, description="In lock-step, go no faster than real time.")
    output: Path | None = Field(None, description="A file for the records, as `brick sort --json` prints.")


class Results:
    """Make it in a node's `connect`. The output file appears when the node is deactivated or exits."""

    def __init__(self, node: StageNode[Any], output: Path | None, sorting: bool) -> None:
        self.on_answer: list[Callable[[Answer], object]] = []
        self.on_record: list[Callable[[Record], object]] = []
        self._node = node
        self._records = Records(sorting)
        self._file = None
        if output:
            partial = node.while_active.enter_context(atomic_file(output))
            self._file = node.while_active.enter_context(partial.open("w", encoding="utf-8"))
        node.listen(topics.DETECTIONS, self._on_detections)
        if sorting:
            node.listen(topics.SORT_EVENTS, self._on_event)

    def _on_detections(self, message: msg.DetectionArray) -> None:
        answer = answer_from_message(message)
        for listener in self.on_answer:
            listener(answer)
        self._records.on_answer(answer)
        self._hand_on()

    def _on_event(self, message: msg.SortEvent) -> None:
        self._records.on_events([event_from_message(message)])
        self._hand_on()

    def _hand_on(self) -> None:
        for record in self._records.take():
            self._node.diagnostics.counts["parts"] += 1
            for listener in self.on_record:
                listener(record)
            if self._file:
                print(json.dumps(record.fields()), file=self._file)
            else:
                self._node.get_logger().info(_describe(record))


def _describe(record: Record) -> str:
    found, event = record.detection, record.event
    text = f"{found.part} {found.name}, {found.colour}{' (unsure)' * found.unknown}" if found else "No name"
    return f"{text} -> {event.bin} ({event.reason.value})" if event else text
