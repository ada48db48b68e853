"""Hands scenes to the BlenderProc worker, and reads its pictures back."""

import json
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from brick_core.errors import InputError
from brick_training.blender.environment import WORKER, clean_variables, worker_python
from brick_training.blender.scene import Scene
from brick_training.ldraw.mesh import GRID_MM, Mesh

SAMPLES = 8


class Views(NamedTuple):
    """One scene, from each of its cameras."""

    colours: NDArray[np.uint8]
    """RGB, or RGBA where the scene has no floor."""
    pieces: NDArray[np.uint16]
    """For each pixel, the number of the piece that it shows, from 1."""
    render_cpu_s: float


def render_scenes(
    scenes: Sequence[Scene], meshes: Mapping[str, Mesh], folder: Path, samples: int | None = SAMPLES
) -> Iterator[Views]:
    """`folder` is for working files. With no `samples`, BlenderProc's own render settings apply."""
    shapes: dict[str, Any] = {}
    for name in {piece.shape for scene in scenes for piece in scene.pieces}:
        shapes |= {f"{name}.{key}": values for key, values in _shape(meshes[name]).items()}
    np.savez(folder / "shapes.npz", **shapes)
    job = {"samples": samples, "scenes": [scene.model_dump(mode="json") for scene in scenes]}
    (folder / "job.json").write_text(json.dumps(job), encoding="utf-8")
    command = [worker_python(), WORKER / "main.py", folder.absolute()]
    log = folder / "worker.log"
    variables = clean_variables() | {"TMPDIR": str(folder.absolute())}
    # The worker ends when its standard input closes, so it never outlives this process.
    with (
        log.open("wb") as output,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=output, stderr=output, env=variables
        ) as worker,
    ):
        status = worker.wait()
    if status:
        raise InputError(
            f"BlenderProc ended with status {status}:\n{log.read_text(errors='replace')[-1500:]}"
        )
    for number in range(len(scenes)):
        with np.load(folder / f"{number}.npz") as result:
            yield Views(result["colours"], result["pieces"], float(result["render_cpu_s"]))


def _shape(mesh: Mesh) -> dict[str, NDArray[Any]]:
    vertices, faces = mesh.welded
    # Welding collapses the thinnest triangles, which Blender cannot hold.
    whole = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
    return {
        "vertices": (vertices * GRID_MM - mesh.centre_of_mass) / 10,
        "faces": faces[whole],
        "normals": mesh.normals[whole].reshape(-1, 3),
    }
