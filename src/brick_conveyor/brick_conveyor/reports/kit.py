"""What a kit lacks, and what came along that is not part of it."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from brick_conveyor.reports.counts import UNKNOWN, Kind
from brick_core.catalogue import plain_number, shipped_catalogue
from brick_core.colours import colours, find_colour
from brick_core.inventory import Item
from brick_core.sorting import REJECT

ANY_COLOUR = ""

_Lot = tuple[str, str]
"""A shape's catalogue number, and a colour's name."""


class Difference(NamedTuple):
    part: str
    """As the kit's list numbers it."""
    name: str
    colour: str
    wanted: int
    found: int
    missing: int
    extra: int
    seen_in_reject: int
    """Rejects tend to be fed again, so they are shown but never counted as found."""


def compare_with_kit(counts: Counter[Kind], kit: Iterable[Item]) -> list[Difference]:
    """The lots that differ, missing ones first. Mould variants count as one; spares are neither."""
    wanted: Counter[_Lot] = Counter()
    spares: Counter[_Lot] = Counter()
    numbers: dict[str, str] = {}
    for item in kit:
        lot = _shape(item.number), ANY_COLOUR if item.colour is None else colours()[item.colour].name
        (spares if item.spare else wanted)[lot] += item.quantity
        numbers.setdefault(lot[0], item.number)
    room = wanted + spares
    found = _allot(((kind, count) for kind, count in counts.items() if kind.bin != REJECT), room)
    rejects = _allot(((kind, count) for kind, count in counts.items() if kind.bin == REJECT), room)
    names = {_shape(kind.part): kind.name for kind in counts}
    differences = []
    for lot in {*wanted, *found}:
        missing, extra = max(0, wanted[lot] - found[lot]), max(0, found[lot] - room[lot])
        if missing or extra:
            shape, colour = lot
            part = shipped_catalogue().find(shape)
            name = part.name if part else names.get(shape, "")
            counted = wanted[lot], found[lot], missing, extra, rejects[lot]
            differences.append(Difference(numbers.get(shape, shape), name, colour, *counted))
    return sorted(differences, key=lambda row: (not row.missing, row))


def _allot(counts: Iterable[tuple[Kind, int]], room: Counter[_Lot]) -> Counter[_Lot]:
    """A part fills the lot of its own colour first, and then one that takes any colour."""
    found: Counter[_Lot] = Counter()
    for kind, count in counts:
        if kind.part != UNKNOWN:
            colour = find_colour(kind.colour)
            found[_shape(kind.part), colour.name if colour else kind.colour] += count
    for lot, count in sorted(found.items()):
        any_lot = lot[0], ANY_COLOUR
        if lot != any_lot and (moved := min(count - room[lot], room[any_lot] - found[any_lot])) > 0:
            found[lot] -= moved
            found[any_lot] += moved
    return found


def _shape(number: str) -> str:
    part = shipped_catalogue().find(number)
    return part.number if part else plain_number(number)
