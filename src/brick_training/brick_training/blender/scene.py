"""What the worker is told to render. Lengths are in centimetres, and the floor is the plane z = 0."""

from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, BeforeValidator

from brick_core.colours import Colour
from brick_training.blender.floors import Floor

BLACK_ALBEDO = 0.008
"""LDConfig's black is a dark blue, meant to show edges in a drawing."""


def _listed(values: Any) -> Any:
    return np.asarray(values).tolist()


Vector = Annotated[Any, BeforeValidator(_listed)]


class Piece(BaseModel):
    shape: str
    pose: Vector
    """4x4, of the shape's centre of mass."""
    linear_rgb: Vector
    roughness: float
    metallic: float
    transmission: float


class Lamp(BaseModel):
    position_cm: Vector
    rgb: Vector
    radius_cm: float
    strength: float
    """The linear value that it gives a white surface that faces it at the room's middle."""


class Scene(BaseModel):
    pieces: list[Piece]
    drop: bool
    room_cm: float
    """The side of the floor. The ceiling is half as high."""
    floor: Floor | None
    """With none, the picture is transparent but for the pieces and their shadows."""
    ceiling_strength: float
    ceiling_rgb: Vector
    lamp: Lamp
    size_px: tuple[int, int]
    intrinsics: Vector
    cameras: Vector


def moulded(shape: str, colour: Colour, pose: Vector, rng: np.random.Generator) -> Piece:
    """A piece in the material that its colour implies, with its own wear and batch of dye."""
    srgb = np.array(colour.rgb) / 255
    linear = np.where(srgb > 0.04045, ((srgb + 0.055) / 1.055) ** 2.4, srgb / 12.92)
    if colour.name in ("Black", "Rubber Black"):
        linear = np.full(3, BLACK_ALBEDO)
    clear = colour.alpha < 200
    roughness = 0.05 if clear else 0.6 if colour.name.startswith("Rubber") else rng.uniform(0.12, 0.32)
    return Piece(
        shape=shape,
        pose=pose,
        linear_rgb=np.sqrt(linear) if clear else np.clip(linear * rng.uniform(0.9, 1.1), 0.003, 0.88),
        roughness=roughness,
        metallic=1.0
        if colour.name.startswith(("Chrome", "Metal"))
        else 0.5 * colour.name.startswith("Pearl"),
        transmission=float(clear),
    )
