from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from brick_core.terminal import print_json, print_table, progress
from brick_sorter.commands.options import JsonOption, ModelOption


def teach(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="One subfolder of photos for each label.")],
    out: Annotated[Path, typer.Option(metavar="MODEL", help="A new folder for the taught bundle.")],
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Learn parts from a few photos each. A label is a part number, or any name for something new."""
    from brick_core.atomic import refuse_occupied
    from brick_perception import teaching
    from brick_perception.bundle import read_bundle, write_bundle
    from brick_perception.images import read_image

    refuse_occupied(out)
    photos, bundle = teaching.labelled_photos(folder), read_bundle(model)
    images = ((label, read_image(path)) for label, path in progress(photos, "Learning", len(photos)))
    taught = teaching.teach(bundle, images)
    write_bundle(taught, out)
    columns = ("label", "name", "photos", "new")
    rows = [
        (label, taught.catalogue.get(label).name, count, bundle.catalogue.find(label) is None)
        for label, count in Counter(label for label, _ in photos).items()
    ]
    if as_json:
        for values in rows:
            print_json(dict(zip(columns, values, strict=True)))
    else:
        print_table(
            columns, [(*values, "yes" if new else "") for *values, new in rows], f"Use with --model {out}"
        )
