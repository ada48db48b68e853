"""Small renders of the catalogue's parts. Each is stored once in grey, and coloured when it is asked for."""

import io
import zipfile
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from brick_core.atomic import atomic_file
from brick_core.catalogue import shipped_catalogue
from brick_core.colours import colours, find_colour

SHIPPED_THUMBNAILS = Path(__file__).with_name("thumbnails.zip")
FULL_COLOUR = 190
"""The grey that stands for the plastic's own colour. Lighter ones are its gloss."""
_NEUTRAL = 71
_DARKEST = 58
"""Black plastic is drawn this light, or its shape would not show."""


def write_thumbnails(path: Path, pictures: Iterable[tuple[str, NDArray[np.uint8]]]) -> None:
    """Each picture is height x width x 2: grey, and straight alpha."""
    with atomic_file(path) as partial, zipfile.ZipFile(partial, "w") as pack:
        for number, picture in pictures:
            data = io.BytesIO()
            Image.fromarray(picture).convert("RGBA").save(data, "WEBP", quality=80, alpha_quality=60)
            pack.writestr(zipfile.ZipInfo(f"{number}.webp"), data.getvalue())


@lru_cache(512)
def thumbnail(number: str, colour: str = "") -> bytes:
    """A PNG, or nothing for a label that has no shipped mesh."""
    part = shipped_catalogue().find(number)
    if part is None or (data := _pack().get(f"{part.number}.webp")) is None:
        return b""
    picture = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    assert picture is not None
    plastic = find_colour(colour) or colours()[(*part.usual_colours, _NEUTRAL)[0]]
    bgr = np.array(plastic.rgb[::-1]) + max(0, _DARKEST - max(plastic.rgb))
    grey = picture[..., 1].copy()
    for channel, level in enumerate(bgr):
        picture[..., channel] = np.interp(grey, [0, FULL_COLOUR, 255], [0, level, 110 + level * 145 / 255])
    return cv2.imencode(".png", picture)[1].tobytes()


@cache
def _pack() -> dict[str, bytes]:
    with zipfile.ZipFile(SHIPPED_THUMBNAILS) as pack:
        return {name: pack.read(name) for name in pack.namelist()}
