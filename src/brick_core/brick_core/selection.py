"""What `--catalogue` means: the parts to expect, and their colours."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from brick_core.catalogue import PAPER_PAIRS, TRAYS, Catalogue, Part
from brick_core.errors import InputError
from brick_core.inventory import Item, read_inventory

NAMED_SETS = ("technic", "system", "paper", "all")
MAX_UNKNOWN_SHOWN = 20


class Expected(NamedTuple):
    part: Part
    """Under the number that the user gave."""
    colours: frozenset[int]
    """LDraw codes; empty for any colour."""
    prior: float = 1.0


def listed_items(name_or_file: str | Path, catalogue: Catalogue) -> tuple[Item, ...]:
    """The rows of a part list, or of a named set within `catalogue`. A file's numbers are not checked."""
    name = str(name_or_file).lower()
    if name == "paper":
        return tuple(Item(number, colour) for number, colour in PAPER_PAIRS if catalogue.find(number))
    if name in NAMED_SETS:
        return tuple(Item(part.number) for part in catalogue.parts if name in _sets(part))
    if not Path(name_or_file).exists():
        raise InputError(f"{name_or_file} is neither a part list nor one of {', '.join(NAMED_SETS)}.")
    return read_inventory(Path(name_or_file))


def select(name_or_file: str | Path, catalogue: Catalogue) -> tuple[Expected, ...]:
    """One entry for each part, however many of its mould variants and colours are listed."""
    items = listed_items(name_or_file, catalogue)
    refuse_unknown((item.number for item in items), catalogue, str(name_or_file))
    if not items:
        raise InputError(f"This model knows no part of the set {name_or_file}.")
    rows: dict[str, list[Item]] = {}
    for item in items:
        rows.setdefault(catalogue.get(item.number).number, []).append(item)
    parts = [catalogue.get(number).called(own[0].number) for number, own in rows.items()]
    # A part that a list names is there, however rare it is elsewhere.
    named_set = str(name_or_file).lower() in NAMED_SETS
    return tuple(
        Expected(part, _colours(own), part.commonness if named_set else 1.0)
        for part, own in zip(parts, rows.values(), strict=True)
    )


def refuse_unknown(numbers: Iterable[str], catalogue: Catalogue, source: str) -> None:
    unknown = [number for number in dict.fromkeys(numbers) if catalogue.find(number) is None]
    try:
        for number in unknown:
            catalogue.get(number)
    except InputError as error:
        shown = ", ".join(number[:20] for number in unknown[1:MAX_UNKNOWN_SHOWN])
        others = f" {len(unknown) - 1} more are unknown, among them {shown}." if shown else ""
        raise InputError(
            f"{source}: {error}{others} Add a part with `brick-train enrol` or `brick teach`. "
            "A table needs a header, such as Part,Color,Quantity."
        ) from None


def _sets(part: Part) -> tuple[str, ...]:
    if part.category == "technic-bricks":
        return ("all", "technic", "system")
    return ("all", "technic" if part.category in TRAYS or part.name.startswith("Technic") else "system")


def _colours(items: list[Item]) -> frozenset[int]:
    codes = [item.colour for item in items if item.colour is not None]
    return frozenset(codes if len(codes) == len(items) else ())
