"""What a model from any file must meet."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from brick_assembly.bricks import MAX_BRICKS, MAX_SIDE_STUDS, Brick, bounds
from brick_assembly.shapes import CELL_LDU, PARTS
from brick_core.catalogue import plain_number, shipped_catalogue, unknown_part
from brick_core.errors import InputError

MAX_MODEL_BYTES = 1 << 20
MAX_CELL = 2000
"""How far from the origin a brick may lie, in studs or plates."""


def known_part(number: str) -> str:
    """The number under which `PARTS` has this part, or this mould of it."""
    if plain_number(number) not in _by_alias():
        raise unknown_part(plain_number(number), PARTS, f"the {len(PARTS)} parts that assemblies are made of")
    return _by_alias()[plain_number(number)]


def refuse_oversized(bricks: Sequence[Brick], path: Path) -> None:
    if len(bricks) > MAX_BRICKS:
        raise InputError(f"{path} has more than {MAX_BRICKS:,} bricks.")
    if bricks and (np.ptp(bounds(bricks), axis=0) * CELL_LDU > MAX_SIDE_STUDS * CELL_LDU[0]).any():
        raise InputError(f"{path} holds a model that is more than {MAX_SIDE_STUDS} studs across.")


@cache
def _by_alias() -> dict[str, str]:
    return {alias: part for part in PARTS for alias in shipped_catalogue().get(part).numbers}
