"""Puts parts that look alike together, so that one tap corrects them all."""

from collections.abc import Sequence

import numpy as np

from brick_sorter.dashboard.samples import Sample

SIZE_TOLERANCE = 0.12
SIZE_SLACK_PX = 12
"""Added to each size, since a mask's error does not shrink with the part."""
COLOUR_TOLERANCE = 14.0
"""In CIELAB."""


def look_alikes(samples: Sequence[Sample]) -> list[list[Sample]]:
    """Groups with doubt come first, and then the largest.

    The model's own opinion is not asked, since it is least steady on just these parts. Each member is like
    its group's first, so no chain of small differences can join unlike parts.
    """
    looks = np.array([sample.look for sample in samples], float).reshape(-1, 6)
    sizes, colours = np.log(looks[:, :3] + SIZE_SLACK_PX), looks[:, 3:]
    left, groups = np.arange(len(samples)), []
    while len(left):
        alike = np.abs(sizes[left] - sizes[left[0]]).max(axis=1) <= SIZE_TOLERANCE
        alike &= np.linalg.norm(colours[left] - colours[left[0]], axis=1) <= COLOUR_TOLERANCE
        groups.append([samples[index] for index in left[alike]])
        left = left[~alike]
    return sorted(groups, key=lambda group: (not any(sample.doubtful for sample in group), -len(group)))
