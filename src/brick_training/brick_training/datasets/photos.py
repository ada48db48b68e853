"""Finds a COCO picture's file. Exports name it by paths from other machines, Windows among them."""

from collections import defaultdict
from functools import lru_cache
from os.path import commonprefix
from pathlib import Path, PureWindowsPath
from unicodedata import normalize

from brick_core.errors import InputError
from brick_core.tracks import Pixels
from brick_perception.images import read_image
from brick_training.datasets.coco import Picture


def find_photo(picture: Picture) -> Path:
    """The file inside the export whose path ends most like the one given."""
    root, steps = picture.source.absolute().parent, _steps(picture.file_name)
    if root.name == "annotations":
        root, steps = root.parent, [*steps, *_steps(picture.source.stem.removeprefix("instances_"))]
    elif steps and not {"..", "\\"} & set(steps) and (plain := root.joinpath(*reversed(steps))).is_file():
        return plain
    files = _files_under(root).get(steps[0]) if steps else None
    if not files:
        raise InputError(
            f"{picture.source} lists the image {picture.file_name!r}, which is not under {root}."
        )
    likeness = [len(commonprefix([steps, _steps(str(file))])) for file in files]
    if likeness.count(max(likeness)) > 1:
        raise InputError(f"Several files under {root} could be the image {picture.file_name!r}.")
    return files[likeness.index(max(likeness))]


def read_photo(picture: Picture) -> Pixels:
    path = find_photo(picture)
    pixels = read_image(path)
    height, width = pixels.shape[:2]
    if picture.width and (width, height) != (picture.width, picture.height):
        raise InputError(
            f"{path} is {width}x{height} pixels when upright, but {picture.source} annotates it as "
            f"{picture.width}x{picture.height}. It was resized or turned since."
        )
    return pixels


def _steps(name: str) -> list[str]:
    """From the file's name upwards. macOS stores accents apart from their letters."""
    return list(reversed(PureWindowsPath(normalize("NFC", name)).parts))


@lru_cache(maxsize=8)
def _files_under(root: Path) -> dict[str, list[Path]]:
    files = defaultdict(list)
    for path in root.rglob("*.*"):
        files[normalize("NFC", path.name)].append(path)
    return files
