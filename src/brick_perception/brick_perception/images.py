"""Image files, as cameras and phones save them."""

import io
import re
import warnings
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from brick_core.errors import InputError
from brick_core.tracks import Pixels

MAX_PIXELS = 120_000_000
"""Above a 108-megapixel phone photo."""

SUFFIXES = frozenset({".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"})
_BAND_PIXELS = 100_000
_FORMATS = ("JPEG", "PNG", "BMP", "PPM", "TIFF", "WEBP")


def read_image(path: Path) -> Pixels:
    """The picture upright, in 8-bit BGR, with anything transparent laid on white."""
    return _decode(path, str(path))


def decode_image(data: bytes) -> Pixels:
    """The same for the bytes of a file."""
    return _decode(io.BytesIO(data), "The compressed image")


def list_images(folder: Path) -> list[Path]:
    """The image files directly in a folder, frame2 before frame10, without hidden or stray files."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    return sorted(
        (
            path
            for path in folder.iterdir()
            if path.suffix.lower() in SUFFIXES and not path.name.startswith(".") and not path.is_dir()
        ),
        key=natural_order,
    )


def natural_order(path: Path) -> tuple[list[str | int], str]:
    """A sort key under which numbers in a file's name compare as numbers."""
    pieces = re.split(r"([0-9]+)", path.name.casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)], path.name


def _decode(file: Path | io.BytesIO, name: str) -> Pixels:
    too_large = f"{name} is larger than the limit of {MAX_PIXELS // 10**6} megapixels."
    try:
        # Pillow warns of odd metadata and of sizes below our own limit; neither changes the pixels.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            with Image.open(file, formats=_FORMATS) as image:
                if image.width * image.height > MAX_PIXELS:
                    raise InputError(too_large)
                ImageOps.exif_transpose(image, in_place=True)
                return _in_bands(image)
    except Image.DecompressionBombError:
        raise InputError(too_large) from None
    except UnidentifiedImageError:
        raise InputError(f"{name} is not a JPEG, PNG, BMP, PPM, TIFF or WebP image.") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"{name} cannot be read: {getattr(error, 'strerror', None) or error}.") from None


def _in_bands(image: Image.Image) -> Pixels:
    """Converted whole, a large photo would be in memory four times over."""
    pixels, rows = np.empty((image.height, image.width, 3), np.uint8), _BAND_PIXELS // image.width + 1
    for top in range(0, image.height, rows):
        pixels[top : top + rows] = _to_bgr(image.crop((0, top, image.width, min(top + rows, image.height))))
    return pixels


def _to_bgr(image: Image.Image) -> Pixels:
    if image.mode.startswith("I"):
        # Pillow would clip 16-bit grey to white instead of scaling it.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    if image.mode != "RGB":
        image = image.convert("RGB")
    return np.asarray(cv2.cvtColor(np.asarray(image), cv2.COLOR_RGB2BGR), dtype=np.uint8)
