"""Parts from the LDraw library: meshes, resting poses and catalogue entries."""

from brick_training.ldraw.describe import describe_part
from brick_training.ldraw.distractors import distractor_numbers
from brick_training.ldraw.library import Library
from brick_training.ldraw.mesh import Mesh
from brick_training.ldraw.poses import resting_poses
from brick_training.ldraw.shipped import load_mesh

__all__ = ["Library", "Mesh", "describe_part", "distractor_numbers", "load_mesh", "resting_poses"]
