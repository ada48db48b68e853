"""`brick-assembly evaluate`"""

from pathlib import Path
from typing import Annotated

import typer

from brick_assembly.bricks import Brick, flat
from brick_assembly.commands.options import JsonOption, describe
from brick_assembly.files.ldraw import read_ldraw
from brick_assembly.files.state import read_state
from brick_assembly.scoring import aligned, score
from brick_core.errors import InputError
from brick_core.terminal import print_json, print_table


def evaluate(
    result: Annotated[Path, typer.Argument(help="A model, as LDraw or JSON.")],
    truth: Annotated[Path, typer.Argument(help="The true one, likewise.")],
    as_json: JsonOption = False,
) -> None:
    """Count the bricks whose part, colour, position and orientation are right."""
    found, true = _bricks(result), _bricks(truth)
    if not true:
        raise InputError(f"{truth} holds no bricks.")
    scored = score(aligned(found, true), true)
    if as_json:
        counts = {name: len(bricks) for name, bricks in scored._asdict().items()}
        print_json({"bricks": len(true), **counts, "model_exact": scored.model_exact})
        return
    verdict = "exact" if scored.model_exact else "not exact"
    print(f"{len(scored.exact)} of {len(true)} bricks are exact. The model is {verdict}.")
    if not scored.model_exact:
        rows = [
            (fault, describe(brick))
            for fault, bricks in (("missed", scored.missed), ("extra", scored.extra))
            for brick in bricks
        ]
        print_table(("fault", "brick"), rows)


def _bricks(path: Path) -> list[Brick]:
    return read_state(path) if path.suffix.lower() == ".json" else flat(read_ldraw(path))
