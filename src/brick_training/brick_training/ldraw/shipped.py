"""The shipped catalogue and its meshes, which let its parts be rendered without an LDraw library."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from brick_core.atomic import atomic_file
from brick_core.catalogue import SHIPPED_CATALOGUE, Catalogue, Part, shipped_catalogue
from brick_core.colours import SHIPPED_COLOURS, colour_table
from brick_core.errors import InputError
from brick_training.ldraw.describe import describe_part
from brick_training.ldraw.library import Library
from brick_training.ldraw.mesh import GRID_MM, Mesh

PART_LIST = Path(__file__).parent / "data" / "parts.txt"
SHIPPED_MESHES = Path(__file__).parent / "data" / "meshes.npz"
SHOPS = ("bricklink", "rebrickable")
FEW_COLOURS, MANY_COLOURS = 15, 70


def load_mesh(number: str, library: Library | None = None) -> Mesh:
    """The library's mesh if it has the part, else the shipped one."""
    if library is not None and (number in library or shipped_catalogue().find(number) is None):
        return library.mesh(number)
    try:
        current = shipped_catalogue().get(number).number
    except InputError as error:
        raise InputError(f"{error} Other parts need an LDraw library: give --ldraw.") from None
    with np.load(SHIPPED_MESHES) as arrays:
        vertices = arrays[f"{current}.vertices"].cumsum(axis=1).T
        faces = arrays[f"{current}.faces"].cumsum().reshape(-1, 3)
    return Mesh((vertices[faces] * GRID_MM).astype(np.float32))


def rebuild_shipped(library: Library) -> Catalogue:
    """Write the catalogue, the meshes and the colours anew from `PART_LIST`."""
    catalogue = Catalogue(parts=_listed_parts(library))
    arrays = {}
    for part in catalogue.parts:
        vertices, faces = library.mesh(part.number).welded
        # Differences between neighbours compress to a third of the values themselves.
        arrays[f"{part.number}.vertices"] = np.diff(vertices.T, prepend=0).astype(np.int16)
        arrays[f"{part.number}.faces"] = np.diff(faces.ravel(), prepend=0).astype(np.int32)
    with atomic_file(SHIPPED_MESHES) as path:
        np.savez_compressed(path, **arrays)  # type: ignore[arg-type]
    with atomic_file(SHIPPED_CATALOGUE) as path:
        path.write_text(catalogue.to_json(), encoding="utf-8")
    with atomic_file(SHIPPED_COLOURS) as path:
        path.write_text(colour_table(library.colours().values()), encoding="utf-8")
    return catalogue


def _commonness(colour_count: int) -> float:
    """The parts that sets use most are made in the most colours."""
    return round((min(max(colour_count, FEW_COLOURS), MANY_COLOURS) / MANY_COLOURS) ** 2, 2)


def _listed_parts(library: Library) -> tuple[Part, ...]:
    former = defaultdict(set)
    for number in library.numbers:
        # The shortest former numbers were placeholders, which a quantity or a label could be mistaken for.
        if len(number) > 3 and library.header(number).target:
            former[library.resolve(number)].add(number)
    sections: dict[str, list[str]] = defaultdict(list)
    for line in PART_LIST.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            category, _, entries = line.partition(": ")
            sections[category] += entries.split()
    at_shops = {shop: dict(entry.split("=") for entry in sections.pop(shop)) for shop in SHOPS}
    colour_counts = dict(entry.split("=") for entry in sections.pop("colour-counts"))
    rows = [(name, *entry.partition("@")[::2]) for name, entries in sections.items() for entry in entries]
    claimed = {number for _, numbers, _ in rows for number in numbers.split("=")}
    parts = []
    for category, numbers, colours in rows:
        listed = numbers.split("=")
        part = describe_part(library, library.resolve(listed[0]))
        moulds = {library.resolve(number) for number in listed if number in library}
        # A shop's number that is also another LDraw part's would be ambiguous.
        shops = {n for m in moulds for n in library.header(m).shop_numbers.values() if n not in library}
        renamed = {shop: own[part.number] for shop, own in at_shops.items() if part.number in own}
        listed += renamed.values()
        found = moulds.union(shops, *(former[mould] for mould in moulds)) - claimed
        claimed |= found
        update = {
            "category": category,
            "aliases": tuple(sorted((found | set(listed)) - {part.number})),
            "usual_colours": tuple(int(code) for code in colours.split(",") if code),
            "commonness": _commonness(int(colour_counts.get(part.number, MANY_COLOURS))),
        }
        parts.append(part.model_copy(update=update | renamed))
    return tuple(parts)
