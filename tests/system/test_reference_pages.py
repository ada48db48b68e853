"""The reference pages list what the code has."""

from pathlib import Path

import pytest
from brick_bringup.plans import PLANS

from brick_conveyor.nodes.conveyor import ConveyorSettings
from brick_core.nodes import topics
from brick_core.nodes.stage_node import StepSettings
from brick_perception.nodes.camera import CameraSettings
from brick_perception.nodes.detector import DetectorSettings
from brick_perception.nodes.motion import MotionNodeSettings
from brick_sorter.nodes.belt import BeltSettings
from brick_sorter.nodes.player import PlayerSettings

DOCS = Path(__file__).parents[2] / "docs"
NODES = {
    "camera": CameraSettings,
    "motion": MotionNodeSettings,
    "detector": DetectorSettings,
    "conveyor": ConveyorSettings,
    "belt": BeltSettings,
    "player": PlayerSettings,
}


def listed(text):
    return {row.split("`")[1] for row in text.splitlines() if row.startswith("| `")}


@pytest.mark.parametrize(("node", "model"), NODES.items(), ids=NODES)
def test_every_parameter_is_listed(node, model):
    section = (DOCS / "nodes.md").read_text().partition(f"### {node} ")[2].partition("###")[0]
    assert listed(section) == model.model_fields.keys() - StepSettings.model_fields.keys()


def test_every_topic_and_launch_argument_is_listed():
    names = {topic.name for topic in vars(topics).values() if isinstance(topic, topics.Topic)}
    assert names <= listed((DOCS / "nodes.md").read_text())
    arguments = {name for plan in PLANS.values() for name in plan.arguments}
    assert arguments == listed((DOCS / "launch.md").read_text().partition("## Arguments")[2])
