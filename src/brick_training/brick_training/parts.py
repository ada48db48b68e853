"""From what the user typed or listed to the parts to render."""

from collections.abc import Sequence
from typing import NamedTuple

from brick_core.catalogue import Catalogue, Part, plain_number, shipped_catalogue, unknown_part
from brick_core.colours import COMMON, Colour, get_colour
from brick_core.errors import InputError
from brick_core.inventory import Item
from brick_core.selection import listed_items
from brick_training.ldraw import Library, Mesh, describe_part, load_mesh

COLOURS_OF_ANY = 5
"""A part with no colour given, and no usual ones, comes in so many of the commonest."""


class Chosen(NamedTuple):
    catalogue: Catalogue
    pairs: tuple[tuple[str, Colour], ...]
    meshes: dict[str, Mesh]


def choose_parts(typed: Sequence[str], listed: str | None, library: Library | None) -> Chosen:
    """`typed` holds `NUMBER` or `NUMBER:COLOUR`; `listed` is a named set or a part list."""
    items = list(listed_items(listed, shipped_catalogue())) if listed else []
    for word in (word for text in typed for word in text.split(",") if word.strip()):
        number, _, colour = word.partition(":")
        items.append(Item(plain_number(number), get_colour(colour).code if colour else None))
    if not items:
        raise InputError(
            "Give part numbers, or --catalogue with a part list or technic, system, paper or all."
        )
    parts: dict[str, Part] = {}
    meshes: dict[str, Mesh] = {}
    pairs: dict[tuple[str, int], None] = {}
    for item in items:
        mould, part = _identify(item.number, library)
        if mould not in parts:
            parts[mould], meshes[part.number] = part, load_mesh(mould, library)
        part = parts[mould]
        codes = [item.colour] if item.colour is not None else part.usual_colours or [*COMMON][:COLOURS_OF_ANY]
        pairs |= {(part.number, code): None for code in codes}
    own = library.colours() if library else {}
    coloured = tuple(
        (number, get_colour(code)._replace(rgb=own.get(code, get_colour(code)).rgb)) for number, code in pairs
    )
    return Chosen(Catalogue(parts=tuple(parts.values())), coloured, meshes)


def mould_variants(catalogue: Catalogue, library: Library) -> dict[str, tuple[str, ...]]:
    """For each part that has them, the library's other shapes that count as that part."""

    variants = {}
    for part in catalogue.parts:
        moulds = {library.resolve(number) for number in part.numbers if number in library}
        if others := moulds - {_identify(part.number, library)[0]}:
            variants[part.number] = tuple(sorted(others))
    return variants


def _identify(number: str, library: Library | None) -> tuple[str, Part]:
    """The number that all variants of the mould share, and the part under the number given."""
    if shipped := shipped_catalogue().find(number):
        return shipped.number, shipped.called(number)
    if library is None:
        error = unknown_part(
            number, (n for part in shipped_catalogue().parts for n in part.numbers), "the catalogue"
        )
        raise InputError(f"{error} Other parts need an LDraw library: run `brick-train ldraw`.")
    return library.resolve(number), describe_part(library, number)
