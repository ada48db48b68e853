"""Part lists: typed, or exported from Rebrickable, BrickLink, Studio or BrickStore."""

import csv
import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from brick_core.catalogue import plain_number
from brick_core.colours import colours, find_colour
from brick_core.documents import read_limited
from brick_core.errors import InputError

MAX_LIST_BYTES = 8 << 20
MAX_TITLE_ROWS = 20

_BRICKLINK_PARTS = ("itemno", "itemid", "blitemno")
_PARTS = (
    *_BRICKLINK_PARTS,
    "part",
    "partnum",
    "partnumber",
    "partno",
    "partid",
    "parts",
    "number",
    "designid",
)
_COLOURS = ("ldrawcolorid", "blcolorid", "colour", "color", "colorid", "colourid", "colorname", "colourname")
_QUANTITIES = ("quantity", "qty", "minqty", "count")
_TYPES = ("type", "itemtype", "itemtypeid")
_OTHER_TYPES = frozenset("smbgcio")
"""BrickLink's sets, minifigures, books, gear, catalogues, instructions and boxes."""

Row = dict[str, str]


class Item(NamedTuple):
    number: str
    colour: int | None = None
    """The LDraw code; None is any colour."""
    quantity: int = 1
    spare: bool = False


def read_inventory(path: Path) -> tuple[Item, ...]:
    """The file's rows in order. The numbers are not yet checked against a catalogue or a library."""
    data = read_limited(path, MAX_LIST_BYTES)
    # Only descriptions, which are not read, hold letters beyond ASCII.
    text = data.decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(f"{path} is not plain text. Save it as CSV in UTF-8.")
    items = []
    for place, row in (_xml_rows if text.lstrip().startswith("<") else _text_rows)(text, path):
        if _is_part(row):
            items.append(_item(row, f"{path}, {place}"))
    if not items:
        raise InputError(f"{path} lists no parts.")
    return tuple(items)


def _key(name: str) -> str:
    return re.sub(r"[^a-z]", "", name.lower())


def _column(row: Row, names: tuple[str, ...]) -> str:
    return next((name for name in names if row.get(name)), "")


def _yes(row: Row, *names: str) -> bool:
    return any(row.get(name, "").lower() in ("y", "yes", "t", "true", "1") for name in names)


def _xml_rows(text: str, path: Path) -> Iterator[tuple[str, Row]]:
    if "<!ENTITY" in text:
        raise InputError(f"{path} defines XML entities, which no part list needs.")
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is not well-formed XML: {error}.") from None
    entries = (entry for entry in root.iter() if entry.tag.lower() == "item")
    for index, entry in enumerate(entries, 1):
        yield f"item {index}", {_key(field.tag): (field.text or "").strip() for field in entry}


def _text_rows(text: str, path: Path) -> Iterator[tuple[str, Row]]:
    lines = text.splitlines()
    try:
        for start, line in enumerate(lines[:MAX_TITLE_ROWS]):
            delimiter = max(",;\t|", key=line.count)
            header = [_key(cell) for cell in next(csv.reader([line], delimiter=delimiter), [])]
            if set(header) & set(_PARTS) and not re.search(r"^\s*#|\d", line):
                yield from _table_rows(lines, start + 1, header, delimiter, path)
                return
    except csv.Error as error:
        raise InputError(f"{path} is not a readable table: {error}.") from None
    for index, line in enumerate(lines, 1):
        for number in re.findall(r"[^\s,;\"']+", line.partition("#")[0]):
            yield f"line {index}", {"part": number}


def _table_rows(
    lines: list[str], start: int, header: list[str], delimiter: str, path: Path
) -> Iterator[tuple[str, Row]]:
    named = [name for name in header if name in (*_PARTS, *_COLOURS, *_QUANTITIES)]
    if len(set(named)) < len(named):
        raise InputError(f"{path}, line {start}: two columns have the same name.")
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    for cells in reader:
        place, cells = f"line {start + reader.line_num}", [cell.strip() for cell in cells]
        first = next(filter(None, cells), "#")
        if _key(first) == "totalqty":  # Studio's sums follow on the next line.
            return
        if first.startswith("#") or _key(first) == "total" or [_key(cell) for cell in cells] == header:
            continue
        if any(cells[len(header) :]):
            raise InputError(f"{path}, {place}: the row has more cells than the header.")
        yield place, dict(zip(header, cells, strict=False))


def _is_part(row: Row) -> bool:
    other = row.get(_column(row, _TYPES), "").lower() in _OTHER_TYPES
    return not other and not _yes(row, "alternate", "counterpart")


def _item(row: Row, place: str) -> Item:
    column = _column(row, _PARTS)
    if not column:
        raise InputError(f"{place}: the part number is missing.")
    quantity = re.fullmatch(r"([0-9]{1,9})(?:[.,]0{1,2})?", row.get(_column(row, _QUANTITIES), "1"))
    if not quantity:
        given = row[_column(row, _QUANTITIES)]
        raise InputError(f"{place}: the quantity {given[:20]!r} is not a plain whole number.")
    colour = _colour(row, column in _BRICKLINK_PARTS, place)
    number = plain_number(row[column]).removesuffix(".0")
    return Item(number, colour, int(quantity[1]), _yes(row, "isspare", "extra"))


def _colour(row: Row, bricklink: bool, place: str) -> int | None:
    """Each shop numbers colours in its own way, and the column's name tells whose numbers these are."""
    column = _column(row, _COLOURS)
    text = row.get(column, "").removesuffix(".0")
    if not text:
        return None
    if column in ("ldrawcolorid", "colour") or not re.fullmatch(r"-?[0-9]{1,9}", text):
        colour = find_colour(text)
        if colour is None:
            raise InputError(f"{place}: {text[:40]!r} is not an LDraw colour's name or code.")
        return colour.code
    for colour in colours().values():
        if int(text) == (colour.bricklink_id if bricklink else colour.rebrickable_id):
            return colour.code
    if int(text) not in ((0,) if bricklink else (-1, 9999)):
        logging.getLogger(__name__).warning("%s: colour %s is not known, so any colour counts.", place, text)
    return None
