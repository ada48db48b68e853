"""Follows everything on the belt, and picks the few views of each part that are worth naming."""

from brick_perception.motion.settings import MotionSettings
from brick_perception.motion.tracker import Tracker

__all__ = ["MotionSettings", "Tracker"]
