"""The sprite pack: each simulated part in each resting pose, as a true outline and a picture from above.

A pack is a zip file of `sprites.json` and one WebP picture with transparency for each sprite. Outlines are
read without OpenCV, so the physics runs wherever the controller does.
"""

import io
import math
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from brick_core.atomic import atomic_file
from brick_core.errors import InputError
from brick_core.outline import measure_outline

SHIPPED_PACK = Path(__file__).with_name("sprites.zip")
PIXEL_M = 0.00025
_INDEX = "sprites.json"


class Sprite(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    part: str
    colour: int = Field(description="LDraw colour code.")
    probability: float = Field(gt=0, description="Of this resting pose, among those of its part and colour.")
    height_m: float
    outline_mm: tuple[tuple[float, float], ...] = Field(
        min_length=3,
        description="Outer edge, about the middle of its smallest rectangle, with the long side on x.",
    )
    centre_px: tuple[float, float] = Field(description="Where the outline's origin lies in the picture.")
    yaw_rad: float = Field(description="The outline's x axis in the picture, anticlockwise from the right.")
    picture: str


class _Index(BaseModel):
    version: Literal[1]
    credit: str
    sprites: tuple[Sprite, ...] = Field(min_length=1)


class Render(NamedTuple):
    """A part seen straight from above at `PIXEL_M`, from which a sprite is made."""

    part: str
    colour: int
    probability: float
    height_m: float
    rgba: NDArray[np.uint8]
    """Straight alpha, in which the contact shadow is partly transparent black."""
    mask: NDArray[np.bool_]
    """The part alone."""


def read_sprites(pack: Path = SHIPPED_PACK) -> tuple[Sprite, ...]:
    try:
        with zipfile.ZipFile(pack) as archive:
            return _Index.model_validate_json(archive.read(_INDEX)).sprites
    except (OSError, KeyError, zipfile.BadZipFile, ValidationError) as error:
        raise InputError(f"{pack} is not a version 1 sprite pack: {error}") from error


def read_pictures(pack: Path = SHIPPED_PACK) -> dict[str, bytes]:
    """Each sprite's picture by name, still compressed."""
    with zipfile.ZipFile(pack) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name != _INDEX}


def write_pack(pack: Path, renders: Iterable[Render]) -> None:
    from PIL import Image

    sprites = []
    with atomic_file(pack) as partial, zipfile.ZipFile(partial, "w") as archive:
        for number, render in enumerate(renders):
            sprites.append(_describe(render, f"{number}.webp"))
            encoded = io.BytesIO()
            Image.fromarray(render.rgba).save(encoded, "WEBP", quality=95)
            archive.writestr(zipfile.ZipInfo(sprites[-1].picture), encoded.getvalue())
        credit = "Rendered from the LDraw parts library (ldraw.org), CC BY 4.0."
        index = _Index(version=1, credit=credit, sprites=tuple(sprites))
        archive.writestr(zipfile.ZipInfo(_INDEX), index.model_dump_json(), zipfile.ZIP_DEFLATED)


def _describe(render: Render, picture: str) -> Sprite:
    import cv2

    # A contour runs through the middles of edge pixels; enlarging the mask puts it on their outer sides.
    zoom = 4
    fine = render.mask.astype(np.uint8).repeat(zoom, axis=0).repeat(zoom, axis=1)
    contour = max(cv2.findContours(fine, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=cv2.contourArea)
    corners = cv2.approxPolyDP(contour, 0.75 * zoom, closed=True)[:, 0]
    rectangle = measure_outline(cv2.convexHull(corners)[:, 0].astype(np.float64))
    centre, yaw_rad = (rectangle.x, rectangle.y), -rectangle.yaw_rad
    cos, sin = math.cos(yaw_rad), math.sin(yaw_rad)
    outline_mm = (corners - np.array(centre)) @ np.array([[cos, -sin], [-sin, -cos]]) * 1000 * PIXEL_M / zoom
    return Sprite(
        part=render.part,
        colour=render.colour,
        probability=render.probability,
        height_m=round(render.height_m, 5),
        outline_mm=outline_mm.round(2).tolist(),
        centre_px=((centre[0] + 0.5) / zoom - 0.5, (centre[1] + 0.5) / zoom - 0.5),
        yaw_rad=yaw_rad,
        picture=picture,
    )
