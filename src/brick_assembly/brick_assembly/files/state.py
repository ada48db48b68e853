"""The bricks so far, as JSON: `{"brick0": {"brickID": 0, "bricktype": ..., "position": ..., ...}, ...}`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, RootModel, field_validator

from brick_assembly.bricks import Brick, collisions
from brick_assembly.files.checks import MAX_CELL, MAX_MODEL_BYTES, known_part, refuse_oversized
from brick_assembly.shapes import distinct_turns
from brick_core.atomic import atomic_file
from brick_core.colours import get_colour
from brick_core.documents import Section, read_document
from brick_core.errors import InputError

Coordinate = Annotated[int, Field(ge=-MAX_CELL, le=MAX_CELL)]


class _Entry(Section):
    brickID: int  # noqa: N815
    bricktype: str
    colour: str
    position: tuple[Coordinate, Coordinate, Coordinate]
    orientation: tuple[int, int, int]

    @field_validator("bricktype", "colour", mode="before")
    @classmethod
    def _without_point(cls, value: object) -> object:
        """A table that was saved as JSON may give 4 as 4.0."""
        return int(value) if isinstance(value, float) and value.is_integer() else value

    @field_validator("orientation")
    @classmethod
    def _upright(cls, degrees: tuple[int, int, int]) -> tuple[int, int, int]:
        if degrees[0] % 360 or degrees[1] % 90 or degrees[2] % 360:
            raise ValueError("a brick stands upright at a quarter turn, such as [0, 90, 0]")
        return degrees


class _State(RootModel[dict[str, _Entry]]):
    pass


def entry(brick: Brick, index: int) -> dict[str, Any]:
    return {
        "brickID": index,
        "bricktype": brick.part,
        "colour": brick.colour,
        "position": list(brick.cell),
        "orientation": [0, 90 * brick.turn, 0],
    }


def write_state(bricks: Sequence[Brick], path: Path) -> None:
    lines = (f'\n "brick{index}": {json.dumps(entry(brick, index))}' for index, brick in enumerate(bricks))
    with atomic_file(path) as partial:
        partial.write_text("{" + ",".join(lines) + "\n}\n", encoding="utf-8")


def read_state(path: Path) -> list[Brick]:
    entries = read_document(path, _State, MAX_MODEL_BYTES).root
    bricks = []
    for name, given in entries.items():
        try:
            part, colour = known_part(given.bricktype), get_colour(given.colour).code
        except InputError as error:
            raise InputError(f"{path}, {name}: {error}") from None
        bricks.append(Brick(part, colour, given.position, given.orientation[1] // 90 % distinct_turns(part)))
    refuse_oversized(bricks, path)
    for first, second in zip(*collisions(bricks).nonzero(), strict=True):
        raise InputError(
            f"{path}: {list(entries)[first]} and {list(entries)[second]} overlap. "
            "A position is a brick's lowest corner, with x and z in studs and y in plates."
        )
    return bricks
