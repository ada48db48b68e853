"""The parts that a model can name, with their sizes and the other numbers that they go by."""

import difflib
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from brick_core.errors import InputError

SHIPPED_CATALOGUE = Path(__file__).parent / "data" / "catalogue.json"
TRAYS = (
    "straight-liftarms",
    "bent-liftarms",
    "pins",
    "axles",
    "gears",
    "axle-connectors",
    "special-connectors",
)
"""The categories of Technic parts."""
PAPER_PAIRS = (
    ("2780", 0), ("2815", 0), ("32013", 0), ("32014", 0), ("32034", 0), ("32072", 0), ("32184", 0),
    ("32269", 0), ("32270", 0), ("32291", 0), ("32449", 0), ("32498", 0), ("32523", 0), ("33299a", 0),
    ("3705", 0), ("3706", 0), ("3707", 0), ("3708", 0), ("3737", 0), ("41678", 0), ("45590", 0),
    ("60483", 0), ("60484", 0), ("6629", 0), ("32523", 1), ("43093", 1), ("6558", 1), ("32523", 2),
    ("32054", 4), ("32062", 4), ("32140", 4), ("32523", 4), ("44809", 4), ("59443", 4), ("32123b", 14),
    ("32523", 14), ("32009", 15), ("32278", 15), ("32348", 15), ("32526", 15), ("32556", 19), ("3749", 19),
    ("6589", 19), ("6587", 28), ("32073", 71), ("32271", 71), ("32316", 71), ("32524", 71), ("32525", 71),
    ("32526", 71), ("3649", 71), ("3673", 71), ("3713", 71), ("4019", 71), ("40490", 71), ("41239", 71),
    ("44294", 71), ("4519", 71), ("4716", 71), ("48989", 71), ("55615", 71), ("57585", 71), ("60485", 71),
    ("62462", 71), ("63869", 71), ("64178", 71), ("64179", 71), ("6536", 71), ("87082", 71), ("99773", 71),
    ("10928", 72), ("3648b", 72), ("4185", 72), ("42003", 72), ("55013", 72), ("87083", 72),
)  # fmt: skip
"""The 76 classes of the Brickognize paper: part number and LDraw colour code."""

Millimetres = Annotated[float, Field(gt=0, lt=10_000)]


class Rest(BaseModel):
    """One way in which a part lies on a belt, and its outline from above (see `brick_core.outline`)."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    probability: float = Field(gt=0, le=1)
    length_mm: Millimetres
    width_mm: Millimetres
    height_mm: Millimetres
    span_mm: Millimetres
    waist_mm: Millimetres


class Part(BaseModel):
    """One shape. A label taught from photos has no size and no resting poses."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    number: str = Field(min_length=1)
    name: str
    category: str
    aliases: tuple[str, ...] = Field((), description="Mould variants, former numbers and BrickLink numbers.")
    bricklink: str = Field("", description="That shop's number, where it is known to be another.")
    rebrickable: str = Field("", description="Likewise.")
    usual_colours: tuple[int, ...] = Field((), description="LDraw codes, for a part made in few colours.")
    commonness: float = Field(1.0, gt=0, le=1, description="Its prior, where no part list names it.")
    size_mm: tuple[Millimetres, Millimetres, Millimetres] | None = Field(None, description="Studs up.")
    poses: tuple[Rest, ...] = Field((), description="Likeliest first.")

    @property
    def numbers(self) -> tuple[str, ...]:
        return (self.number, *self.aliases)

    def called(self, number: str) -> "Part":
        """This part under the one of its numbers that a user gave."""
        given = next(own for own in self.numbers if plain_number(own) == plain_number(number))
        others = tuple(own for own in self.numbers if own != given)
        return self.model_copy(update={"number": given, "aliases": others})


class Catalogue(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1] = 1
    parts: tuple[Part, ...]

    @cached_property
    def _by_number(self) -> dict[str, Part]:
        aliases = {plain_number(alias): part for part in self.parts for alias in part.aliases}
        return aliases | {plain_number(part.number): part for part in self.parts}

    @cached_property
    def categories(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(part.category for part in self.parts))

    def find(self, number: str) -> Part | None:
        """The part that goes by this number or alias, in any case."""
        return self._by_number.get(plain_number(number))

    def get(self, number: str) -> Part:
        """As `find`, but an unknown number is refused with the nearest known ones."""
        part = self.find(number)
        if part is None:
            raise unknown_part(number, self._by_number, "the catalogue")
        return part

    def with_parts(self, parts: Iterable[Part]) -> "Catalogue":
        """This catalogue, followed by those of `parts` that it lacks."""
        new = {part.number: part for part in parts if self.find(part.number) is None}
        return Catalogue(parts=(*self.parts, *new.values()))

    def to_json(self) -> str:
        """One part a line, so that changes are easy to review."""
        lines = ",\n".join(part.model_dump_json(exclude_defaults=True) for part in self.parts)
        return f'{{"version":{self.version},"parts":[\n{lines}\n]}}\n'


@cache
def shipped_catalogue() -> Catalogue:
    return Catalogue.model_validate_json(SHIPPED_CATALOGUE.read_bytes())


def plain_number(number: str) -> str:
    """`3023B.DAT` as `3023b`."""
    return number.strip().lower().removesuffix(".dat")


def unknown_part(number: str, known: Iterable[str], where: str) -> InputError:
    nearest = difflib.get_close_matches(plain_number(number)[:40], list(known), n=3, cutoff=0.5)
    hint = f" The nearest known numbers are {', '.join(nearest)}." if nearest else ""
    return InputError(f"Part {number[:40]!r} is not in {where}.{hint}")
