"""`brick-assembly read`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from brick_assembly.bricks import flat
from brick_assembly.commands.options import JsonOption, NetworkOption, describe
from brick_assembly.files.exports import write_gltf, write_inventory
from brick_assembly.files.ldraw import write_ldraw
from brick_assembly.files.state import entry
from brick_core.atomic import atomic_folder, refuse_occupied
from brick_core.errors import InputError
from brick_core.terminal import complain, print_json, print_table, progress

if TYPE_CHECKING:
    from brick_assembly.reading.booklet import BookletReader
    from brick_assembly.reading.revising import ReadStep


def read(
    booklet: Annotated[Path, typer.Argument(help="A PDF of building instructions.")],
    out: Annotated[Path, typer.Option(metavar="MODEL.ldr", help="The model, in LDraw with steps.")],
    gltf: Annotated[Path | None, typer.Option(metavar="FILE", help="Write it as .glb or .gltf too.")] = None,
    inventory: Annotated[Path | None, typer.Option(metavar="FILE", help="Write its parts as CSV.")] = None,
    pictures: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A new folder for each step's drawing beside what was read."),
    ] = None,
    network: NetworkOption = None,
    as_json: JsonOption = False,
) -> None:
    """Read a whole booklet. Exits with 1 if a step cannot be explained; the model so far is still written."""
    from brick_assembly.reading.booklet import BookletReader
    from brick_assembly.reading.pdf import pages
    from brick_assembly.reading.proposals import Proposals

    files = [path.resolve() for path in (booklet, out, gltf, inventory) if path]
    if len(set(files)) < len(files):
        raise InputError("The booklet, --out, --gltf and --inventory must be different files.")
    if pictures:
        refuse_occupied(pictures)
    reader = BookletReader(Proposals(network))
    try:
        reader.read(progress(pages(booklet), "Reading pages"))
    finally:
        if reader.model:
            remarks = [_remarks(step) for step in reader.steps if step.added]
            write_ldraw(reader.model, out, remarks)
    if not reader.model and not reader.unexplained:
        raise InputError(f"{booklet} has no building steps: no page shows a drawing of bricks.")
    if gltf and reader.model:
        write_gltf(reader.model, gltf)
    if inventory and reader.model:
        write_inventory(flat(reader.model), inventory)
    if pictures:
        _write_pictures(reader, pictures)
    _report(reader, out, as_json)
    if reader.unexplained or reader.stopped:
        raise typer.Exit(1)


def _remarks(step: "ReadStep") -> list[str]:
    doubts = (
        f"{describe(brick)} looks the same as {'; '.join(map(describe, rivals))}"
        for brick, rivals in step.lookalikes.items()
    )
    return [*doubts, *(f"Revised in the light of step {number}" for number in dict.fromkeys(step.revised_by))]


def _report(reader: "BookletReader", out: Path, as_json: bool) -> None:
    records: list[dict[str, Any]] = []
    count = 0
    for step in reader.steps:
        added = [
            entry(brick, index)
            | {"lookalikes": [entry(rival, index) for rival in step.lookalikes.get(brick, [])]}
            for index, brick in enumerate(step.added, count)
        ]
        count += len(added)
        records.append(
            {
                "step": step.number,
                "page": step.page,
                "explained": True,
                "added": added,
                "revised_by": step.revised_by,
            }
        )
    for number, page, _ in reader.unexplained:
        records.append({"step": number, "page": page, "explained": False, "added": [], "revised_by": []})
    if as_json:
        for record in sorted(records, key=lambda record: record["step"]):
            print_json(record)
    elif reader.model:
        rows = ((step.number, step.page, len(step.added), "\n".join(_remarks(step))) for step in reader.steps)
        print_table(("step", "page", "bricks", "remarks"), rows, f"{count} bricks are in {out}")
    if reader.bare_pages:
        typer.echo(f"Pages with no step: {', '.join(map(str, reader.bare_pages))}.", err=True)
    for number, page, _ in reader.unexplained:
        complain(f"Step {number} on page {page} cannot be explained with known parts on the stud grid.")
    if reader.stopped:
        complain("The rest of the booklet was not read.")


def _write_pictures(reader: "BookletReader", path: Path) -> None:
    import cv2
    import numpy as np

    from brick_assembly.drawing import Ink, draw

    shown = {number: figure.pixels for number, _, figure in reader.unexplained}
    for index, step in enumerate(reader.steps, 1):
        redrawn = step.figure.paper.copy()
        draw(redrawn, flat(each.added for each in reader.steps[:index]), step.camera, Ink())
        shown[step.number] = np.hstack([step.figure.pixels, redrawn])
    with atomic_folder(path) as folder:
        for number, pixels in shown.items():
            (folder / f"{number:03}.png").write_bytes(cv2.imencode(".png", pixels)[1].tobytes())
