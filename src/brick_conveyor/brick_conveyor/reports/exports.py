"""Tables as CSV, and part lists as BrickLink and Rebrickable import them."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from xml.etree import ElementTree

from brick_core.catalogue import shipped_catalogue
from brick_core.colours import find_colour

_REBRICKABLE_ANY_COLOUR = 9999


class Lot(NamedTuple):
    part: str
    colour: str
    quantity: int


def csv_text(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_text, row) for row in (columns, *rows))
    return text.getvalue()


def bricklink_text(lots: Iterable[Lot], wanted: bool) -> str:
    """A wanted list names its quantities MINQTY, and an inventory QTY."""
    totals: Counter[tuple[str, int | None]] = Counter()
    for lot in lots:
        part, colour = shipped_catalogue().find(lot.part), find_colour(lot.colour)
        number = part.bricklink or part.number if part else lot.part
        totals[number, colour.bricklink_id if colour else None] += lot.quantity
    root = ElementTree.Element("INVENTORY")
    for (number, colour_id), quantity in totals.items():
        entry = ElementTree.SubElement(root, "ITEM")
        fields = {
            "ITEMTYPE": "P",
            "ITEMID": number,
            "COLOR": colour_id,
            "MINQTY" if wanted else "QTY": quantity,
        }
        for tag, value in fields.items():
            if value is not None:
                ElementTree.SubElement(entry, tag).text = str(value)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode") + "\n"


def rebrickable_text(lots: Iterable[Lot]) -> str:
    totals: Counter[tuple[str, int]] = Counter()
    for lot in lots:
        part, colour = shipped_catalogue().find(lot.part), find_colour(lot.colour)
        number = part.rebrickable or part.number if part else lot.part
        colour_id = colour.rebrickable_id if colour else None
        totals[number, _REBRICKABLE_ANY_COLOUR if colour_id is None else colour_id] += lot.quantity
    return csv_text(("Part", "Color", "Quantity"), ((*lot, quantity) for lot, quantity in totals.items()))


def _as_text(cell: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
