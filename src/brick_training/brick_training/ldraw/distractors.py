"""Picks library parts that stand for everything outside a catalogue."""

import random
import re

import numpy as np

from brick_core.catalogue import Catalogue
from brick_core.errors import InputError
from brick_training.ldraw.library import Header, Library
from brick_training.ldraw.mesh import Mesh
from brick_training.ldraw.poses import convex_hull

LONG_SIDE_MM = (4, 130)
MAX_TRIANGLES = 8000
SAME_SIDE_MM = 0.7
SAME_VOLUME = 0.05

_UNUSUAL = re.compile(
    r"^[~=_|]|pattern|sticker|obsolete|complete|assembl|formed|needs work|logo|cloth|flexible|hose|string|"
    r"cable|duplo|quatro|primo|modulex|fabuland|znap|scala|belville|clikits|electric|magnet|rubber band",
    re.I,
)
_EVERYDAY = re.compile(
    r"Brick|Plate|Tile|Slope|Technic|Bar$|Bracket|Hinge|Arch|Panel|Wedge|Wing|Cone|Dish|Cylinder|Plant|Fence"
)
_OCCASIONAL = re.compile(r"Wheel|Tyre|Window|Door|Windscreen|Car|Vehicle|Support|Tail|Minifig Accessory")


def distractor_numbers(library: Library, catalogue: Catalogue, count: int = 1200, seed: int = 0) -> list[str]:
    """Ordinary parts, everyday kinds first, none shaped like a catalogue part or like another."""
    taken = {_mould(number) for part in catalogue.parts for number in part.numbers}
    shapes = [_shape(library.mesh(part.number)) for part in catalogue.parts if part.number in library]
    known = np.array(shapes).reshape(-1, 4)
    picked: list[str] = []
    for number in _shuffled(library, seed):
        if len(picked) == count:
            break
        if _mould(number) in taken:
            continue
        try:
            mesh = library.mesh(number)
            shape = _shape(mesh)
        except InputError:
            continue
        fits = LONG_SIDE_MM[0] <= shape[2] <= LONG_SIDE_MM[1] and len(mesh.triangles) <= MAX_TRIANGLES
        alike = (np.abs(known - shape) < (*[SAME_SIDE_MM] * 3, SAME_VOLUME)).all(axis=1).any()
        if fits and shape[0] > 1 and not alike:
            picked.append(number)
            taken.add(_mould(number))
            known = np.vstack([known, shape])
    return picked


def _shuffled(library: Library, seed: int) -> list[str]:
    headers = {n: library.header(n) for n in library.numbers if re.fullmatch(r"\d+[a-z]?", n)}
    ordinary = [
        n for n, header in headers.items() if header.kind == "Part" and not _UNUSUAL.search(header.title)
    ]
    return sorted(ordinary, key=lambda n: random.Random(f"{seed} {n}").expovariate(_weight(headers[n])))


def _weight(header: Header) -> float:
    """Plain parts have short titles, and turn up in more sets."""
    kind = 12 if _EVERYDAY.match(header.category) else 3 if _OCCASIONAL.match(header.category) else 1
    return kind / max(len(header.title), 25) ** 2


def _mould(number: str) -> str:
    return number.rstrip("abcdefgh")


def _shape(mesh: Mesh) -> tuple[float, ...]:
    """The sides in rising order, and the logarithm of the hull's volume."""
    return (*np.sort(mesh.size_mm), np.log(convex_hull(mesh.vertices).volume))
