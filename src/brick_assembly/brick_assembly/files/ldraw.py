"""Flat LDraw models with steps."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from brick_assembly.bricks import Brick, Steps, flat
from brick_assembly.files.checks import MAX_CELL, MAX_MODEL_BYTES, known_part, refuse_oversized
from brick_assembly.shapes import CELL_LDU, distinct_turns, quarter_turns, shape
from brick_core.atomic import atomic_file
from brick_core.colours import get_colour
from brick_core.documents import read_limited
from brick_core.errors import InputError

_SUBMODELS = "submodels are not read. Export the model flat."
_OVER = np.array([1, -1, -1])
"""Between LDraw's frame, in which y is down, and ours."""


def write_ldraw(steps: Steps, path: Path, remarks: Sequence[Sequence[str]] = ()) -> None:
    """Each step's `remarks` become comments in it."""
    lines = ["0 Brick assembly", "0 // brick-assembly format 1"]
    for step, own in zip_longest(steps, remarks, fillvalue=()):
        lines += [f"0 // {remark}" for remark in own]
        for brick in step:
            place = (brick.corner_ldu + brick.shape.origin) * _OVER
            numbers = np.rint([*place, *quarter_turns(-brick.turn).ravel()]).astype(int)
            lines.append(f"1 {brick.colour} {' '.join(map(str, numbers))} {brick.part}.dat")
        lines.append("0 STEP")
    with atomic_file(path) as partial:
        partial.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\r\n")


def read_ldraw(path: Path) -> Steps:
    data = read_limited(path, MAX_MODEL_BYTES)
    if b"\0" in data:
        raise InputError(f"{path} is not plain text. Save it as LDraw in UTF-8.")
    steps: Steps = [[]]
    grid = _Grid()
    for number, line in enumerate(data.decode("utf-8-sig", errors="replace").splitlines(), 1):
        kind, *words = line.split() or ["0"]
        try:
            if kind == "1":
                steps[-1].append(grid.brick(words))
            elif kind != "0":
                raise InputError("only parts and comments are read, on lines that begin with 1 or 0.")
            elif words[:1] in (["STEP"], ["ROTSTEP"]):
                steps.append([])
            elif words[:1] == ["FILE"] and any(steps):
                raise InputError(_SUBMODELS)
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    refuse_oversized(flat(steps), path)
    return [step for step in steps if step]


class _Grid:
    """The stud grid. An editor may put it anywhere, so a file's first part sets it."""

    offset: NDArray[np.float64] | None = None

    def brick(self, words: list[str]) -> Brick:
        try:
            numbers = np.array(words[1:13], float).reshape(4, 3)
        except ValueError:
            raise InputError("a part's line has a colour, twelve numbers and a file name.") from None
        name = " ".join(words[13:])
        if name.lower().endswith((".ldr", ".mpd")):
            raise InputError(_SUBMODELS)
        part = known_part(name)
        turns = [turn for turn in range(4) if np.allclose(numbers[1:], quarter_turns(-turn), atol=0.01)]
        if not turns:
            raise InputError(f"part {part} is not upright at a quarter turn.")
        cell = (numbers[0] * _OVER - shape(part, turns[0]).origin) / CELL_LDU
        if not (np.abs(cell) <= MAX_CELL).all():
            raise InputError(f"part {part} is more than {MAX_CELL:,} studs or plates from the origin.")
        if self.offset is None:
            self.offset = cell - np.rint(cell)
        cell -= self.offset
        if np.abs(cell - np.rint(cell)).max() > 0.02:
            raise InputError(f"part {part} is not on the same stud grid as the first part.")
        x, y, z = map(int, np.rint(cell))
        return Brick(part, get_colour(words[0]).code, (x, y, z), turns[0] % distinct_turns(part))
