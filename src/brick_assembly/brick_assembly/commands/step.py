"""`brick-assembly step`"""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from brick_assembly.commands.options import JsonOption, NetworkOption, describe
from brick_assembly.files.state import entry, read_state, write_state
from brick_core.terminal import complain, print_json, print_table


class Method(str, Enum):
    both = "both"
    network = "network"
    compare = "compare"


def step(
    before: Annotated[Path, typer.Argument(help="The picture of the step before.")],
    after: Annotated[Path, typer.Argument(help="The picture of this step.")],
    state: Annotated[Path, typer.Argument(help="JSON of the bricks in the picture before.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the JSON of all bricks after the step.")
    ] = None,
    method: Annotated[
        Method, typer.Option(help="Use only the network, or only rendering and comparing.")
    ] = Method.both,
    network: NetworkOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find the bricks that one step adds."""
    from brick_assembly.reading.proposals import Proposals
    from brick_assembly.reading.step import no_proposals, read_pair
    from brick_perception.images import read_image

    known, pictures = read_state(state), (read_image(before), read_image(after))
    propose = no_proposals if method is Method.compare else Proposals(network)
    reading = read_pair(*pictures, known, propose, compare=method is not Method.network)
    if reading is None or not reading.explained:
        complain(f"{after} cannot be explained as the bricks of {state} with others added on the stud grid.")
        raise typer.Exit(1)
    rows = [
        (index, brick, reading.lookalikes.get(brick, []))
        for index, brick in enumerate(reading.added, len(known))
    ]
    if out:
        write_state([*known, *reading.added], out)
    if as_json:
        for index, brick, rivals in rows:
            print_json(entry(brick, index) | {"lookalikes": [entry(rival, index) for rival in rivals]})
    else:
        cells = ((index, describe(brick), "; ".join(map(describe, rivals))) for index, brick, rivals in rows)
        print_table(("id", "brick", "looks the same as"), cells, f"{len(rows)} added")
