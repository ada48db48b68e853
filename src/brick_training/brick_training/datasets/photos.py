"""Finds a COCO picture's file. Exports name it by paths from other machines, Windows among them."""

from collections import defaultdict
from functools import lru_cache
from itertools import takewhile
from pathlib import Path, PureWindowsPath
from unicodedata import normalize

from brick_core.errors import InputError
from brick_core.tracks import Pixels
from brick_perception.images import read_image
from brick_training.datasets.coco import Picture


def find_photo(picture: Picture) -> Path:
    """The file inside the export whose path ends most like the one given."""
    root, name = picture.source.absolute().parent, picture.file_name
    given = PureWindowsPath(name)
    if root.name == "annotations":  # CVAT keeps each subset's images in a folder of its name.
        root, name = root.parent, f"{picture.source.stem.removeprefix('instances_')}/{name}"
    elif not given.anchor and ".." not in given.parts and (plain := root.joinpath(*given.parts)).is_file():
        return plain
    files = _files_under(root).get(normalize("NFC", given.name))
    if not files:
        raise InputError(
            f"{picture.source} lists the image {picture.file_name!r}, which is not under {root}."
        )
    likeness = [shared_ending(name, str(file)) for file in files]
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


def shared_ending(path: str, other: str) -> int:
    """How many last steps two paths share. macOS stores accents apart from their letters."""
    steps = zip(*(PureWindowsPath(normalize("NFC", one)).parts[::-1] for one in (path, other)), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], steps)))


@lru_cache(maxsize=8)
def _files_under(root: Path) -> dict[str, list[Path]]:
    files = defaultdict(list)
    for path in root.rglob("*.*"):
        files[normalize("NFC", path.name)].append(path)
    return files
