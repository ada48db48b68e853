"""Base shapes, as cells of the stud grid."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brick_assembly.shapes import CELL_LDU
from brick_core.errors import InputError

MAX_MESH_BYTES = 32 << 20
MESH_SUFFIXES = (".glb", ".obj", ".off", ".ply", ".stl")

Solid = Callable[[float], NDArray[np.bool_]]
"""From the longest side in studs to the cells [x,y,z] that lie inside."""

# x and z run from -1 to 1, and y from 0 to 1.
PRIMITIVES: dict[str, Callable[[Any, Any, Any], Any]] = {
    "box": lambda x, y, z: y < 1,
    "cylinder": lambda x, y, z: x**2 + z**2 < 1,
    "dome": lambda x, y, z: x**2 + y**2 + z**2 < 1,
    "sphere": lambda x, y, z: x**2 + (1.7 * y - 0.7) ** 2 + z**2 < 1,
    "cone": lambda x, y, z: np.hypot(x, z) < 1.1 - y,
    "pyramid": lambda x, y, z: np.maximum(abs(x), abs(z)) < 1.1 - y,
    "house": lambda x, y, z: abs(z) < 2.1 - 2 * y,
    "arch": lambda x, y, z: (x / 0.55) ** 2 + (y / 0.65) ** 2 > 1,
    "ring": lambda x, y, z: np.maximum(abs(x), abs(z)) > 0.45,
    "stairs": lambda x, y, z: x + 2 * y < 1.3,
}


def base_shape(name_or_file: str, rng: np.random.Generator) -> Solid:
    """A primitive in random proportions, or the mesh in a file."""
    if name_or_file not in PRIMITIVES:
        return _mesh(Path(name_or_file))
    proportions = np.array([1, rng.uniform(0.4, 0.8), rng.uniform(0.6, 1)]) * CELL_LDU[0] / CELL_LDU
    turns = int(rng.integers(4))

    def solid(side_studs: float) -> NDArray[np.bool_]:
        counts = np.rint(proportions * side_studs).astype(int).clip(2)
        x, y, z = (np.indices(counts.tolist()) + 0.5) / counts[:, None, None, None]
        return np.asarray(np.rot90(PRIMITIVES[name_or_file](2 * x - 1, y, 2 * z - 1), turns, (0, 2)))

    return solid


def _mesh(path: Path) -> Solid:
    import trimesh

    if not path.is_file():
        raise InputError(f"{path} is neither a mesh file nor one of {', '.join(PRIMITIVES)}.")
    if path.suffix.lower() not in MESH_SUFFIXES or path.stat().st_size > MAX_MESH_BYTES:
        raise InputError(f"A mesh is a {', '.join(MESH_SUFFIXES)} file of at most {MAX_MESH_BYTES >> 20} MB.")
    try:
        mesh: Any = trimesh.load(path, force="mesh", skip_materials=True)
    except Exception as error:  # Each of trimesh's readers fails in its own way.
        raise InputError(f"{path} cannot be read as a mesh: {error}") from None
    if mesh.is_empty or not mesh.area > 0:
        raise InputError(f"{path} holds no surface.")
    # STL and PLY come from CAD and scanners, where z is up.
    upright = (
        mesh.vertices[:, [0, 2, 1]] * (1, 1, -1) if path.suffix.lower() in (".stl", ".ply") else mesh.vertices
    )
    unit = (upright - upright.min(axis=0)) / mesh.extents.max() * CELL_LDU[0] / CELL_LDU

    def solid(side_studs: float) -> NDArray[np.bool_]:
        cells = unit * side_studs
        # The cells that its surface passes through count too, which makes it one cell larger each way.
        cells *= 1 - 1 / cells.max(axis=0).clip(1.01)
        scaled = trimesh.Trimesh(cells, mesh.faces, process=False)
        return np.asarray(scaled.voxelized(1.0).fill().matrix)

    return solid
