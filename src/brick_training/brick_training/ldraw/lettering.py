"""Ridges on a stud's top that catch the light as its lettering does."""

from itertools import pairwise

import numpy as np

from brick_training.ldraw.mesh import Floats

LETTERED_STUDS = frozenset({"stud.dat", "studa.dat", "stud10.dat", "stud13.dat", "stud15.dat"})

# In LDraw units, in which a stud's top is a disc of radius 6 at y = -4 and up is -y.
_TOP, _RISE, _HALF_WIDTH = -4.0, 0.3, 0.35
_STROKES = (
    ((-3.7, 2), (-4.3, -2), (-2.8, -2)),
    ((-0.1, 2), (-1.5, 2), (-2.1, -2), (-0.6, -2)),
    ((2.1, 2), (0.7, 1.6), (0.3, -2), (1.8, -1.2)),
    ((3.7, 2), (2.6, -1.6), (4.0, -1.8), (4.6, 1.4)),
)


def lettering() -> Floats:
    """Four triangles a stroke: a tent of two slopes."""
    triangles = []
    for stroke in _STROKES:
        for start, end in pairwise(np.array([(z, _TOP, -x) for x, z in stroke])):
            side = np.cross(end - start, (0, -1, 0))
            side *= _HALF_WIDTH / np.linalg.norm(side)
            a, b = start - (0, _RISE, 0), end - (0, _RISE, 0)
            triangles += [(a, start + side, end + side), (a, end + side, b)]
            triangles += [(a, end - side, start - side), (a, b, end - side)]
    return np.array(triangles, np.float32)
