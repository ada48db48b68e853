"""Frames between two nodes of one process. Through DDS, each would be copied seven times."""

from collections.abc import Callable
from dataclasses import dataclass

from brick_core.tracks import Frame


@dataclass
class Handover:
    receiver: Callable[[Frame], object] | None = None
    """Set while the receiving node is active."""
