"""A model for other programs: glTF for viewers, and a part list for the sorter."""

import csv
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from brick_assembly.bricks import Brick, Steps
from brick_assembly.shapes import LDU_MM
from brick_core.atomic import atomic_file
from brick_core.catalogue import shipped_catalogue
from brick_core.colours import colours

LDU_M = LDU_MM / 1000


def write_inventory(bricks: Sequence[Brick], path: Path) -> None:
    counts = Counter((brick.part, brick.colour) for brick in bricks)
    with atomic_file(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["Part", "Colour", "Quantity", "Name"])
        for (part, colour), count in sorted(counts.items()):
            writer.writerow([part, colours()[colour].name, count, shipped_catalogue().get(part).name])


def write_gltf(steps: Steps, path: Path) -> None:
    """In metres with y up, one node a brick. A `.glb` file is binary, and any other is JSON."""
    import trimesh

    scene: Any = trimesh.Scene()
    for number, step in enumerate(steps, 1):
        for index, brick in enumerate(step, 1):
            name = f"{brick.part}-{brick.colour}-{brick.turn}"
            if name not in scene.geometry:
                scene.geometry[name] = _mesh(brick)
            place = np.eye(4)
            place[:3, 3] = brick.corner_ldu * LDU_M
            scene.graph.update(f"step {number} brick {index}", matrix=place, geometry=name)
    if path.suffix.lower() == ".glb":
        data = scene.export(file_type="glb")
    else:
        data = scene.export(file_type="gltf", embed_buffers=True)["model.gltf"]
    with atomic_file(path) as partial:
        partial.write_bytes(data)


def _mesh(brick: Brick) -> Any:
    import trimesh

    corners = brick.shape.surface.triangles.reshape(-1, 3) * LDU_M
    srgb = np.array(colours()[brick.colour].rgb) / 255
    linear = np.where(srgb > 0.04045, ((srgb + 0.055) / 1.055) ** 2.4, srgb / 12.92)
    visual: Any = trimesh.visual
    plastic = visual.material.PBRMaterial(
        baseColorFactor=[*linear, 1.0], metallicFactor=0.0, roughnessFactor=0.4
    )
    faces = np.arange(len(corners)).reshape(-1, 3)
    return trimesh.Trimesh(corners, faces, visual=visual.TextureVisuals(material=plastic), process=False)
