"""A part's surface."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.float32]

CREASE_RAD = np.radians(35)
GRID_MM = 0.01
"""Corners are the same vertex when they round to the same point of this grid."""


@dataclass(frozen=True, eq=False)
class Mesh:
    triangles: Floats
    """[T,3,3] in millimetres about LDraw's origin; z is up, and corners run anticlockwise from outside."""

    @cached_property
    def welded(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Vertices [V,3] in steps of `GRID_MM`, in order of first use, and faces [T,3]."""
        corners = np.rint(self.triangles.reshape(-1, 3) / GRID_MM).astype(np.int64)
        keys = corners @ np.array([1 << 42, 1 << 21, 1])
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        return corners[np.sort(first)], first.argsort().argsort()[inverse].reshape(-1, 3)

    @cached_property
    def vertices(self) -> NDArray[np.float64]:
        return np.asarray(self.welded[0] * GRID_MM, np.float64)

    @cached_property
    def size_mm(self) -> NDArray[np.float64]:
        return np.asarray(np.ptp(self.vertices, axis=0))

    @cached_property
    def area_vectors(self) -> Floats:
        """[T,3]: each triangle's outward normal times its area."""
        a, b, c = self.triangles.transpose(1, 0, 2)
        return np.asarray(np.cross(b - a, c - a) / 2, np.float32)

    @cached_property
    def centre_of_mass(self) -> NDArray[np.float64]:
        """That of the surface, since parts are thin-walled and few LDraw meshes are watertight."""
        areas = np.linalg.norm(self.area_vectors, axis=1)
        return np.asarray(np.average(self.triangles.mean(axis=1), axis=0, weights=areas), np.float64)

    @cached_property
    def normals(self) -> Floats:
        """[T,3,3] unit normals at the corners, smooth across edges flatter than `CREASE_RAD`."""
        vertex = self.welded[1].ravel()
        count = len(vertex)
        uses = csr_array((np.ones(count, np.float32), (np.arange(count), vertex)))
        pairs = (uses @ uses.T).tocoo()
        flat = _unit(self.area_vectors)
        pairs.data *= np.einsum("ij,ij->i", flat[pairs.row // 3], flat[pairs.col // 3]) > np.cos(CREASE_RAD)
        return _unit(pairs @ self.area_vectors.repeat(3, axis=0)).reshape(-1, 3, 3)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12), np.float32)
