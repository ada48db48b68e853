"""`brick bench`."""

import math
from typing import Annotated

import typer

from brick_core.terminal import print_json, print_table
from brick_sorter.commands.options import CatalogueOption, JsonOption, ModelOption


def bench(
    model: ModelOption = None,
    catalogue: CatalogueOption = "all",
    parts: Annotated[
        int, typer.Option(min=5, max=10_000, help="Parts to time. More give a steadier figure.")
    ] = 100,
    as_json: JsonOption = False,
) -> None:
    """Measure how many parts a minute this computer can sustain, and which stage limits it."""
    import cv2

    from brick_perception.bundle import read_bundle
    from brick_perception.inference.detector import Detector
    from brick_sorter.capacity import measure_loads, together

    detector = Detector(read_bundle(model), catalogue)
    loads = measure_loads(detector, parts)
    # OpenCV's count heeds the affinity mask and a container's quota.
    loads.append(together(loads, cv2.getNumberOfCPUs()))
    limit = min(loads, key=lambda load: load.parts_per_minute)
    rate = int(limit.parts_per_minute)
    rows = [
        (
            load.stage,
            round(1000 * load.frame_s, 2),
            round(1000 * load.part_s, 2),
            None if math.isinf(load.parts_per_minute) else int(load.parts_per_minute),
        )
        for load in loads
    ]
    if as_json:
        keys = ("stage", "frame_ms", "part_ms", "parts_per_minute")
        stages = [dict(zip(keys, row, strict=True)) for row in rows]
        summary = {"parts_per_minute": rate, "limited_by": limit.stage, "provider": detector.provider}
        print_json(summary | {"stages": stages})
        return
    title = f"Simulated fast belt, 720p at 30 fps, networks on {detector.provider}"
    print_table(("stage", "ms a frame", "ms a part", "parts a minute"), rows, title)
    if rate:
        print(f"This computer can sustain about {rate} parts a minute, limited by: {limit.stage}.")
    else:
        print(f"Even an empty belt is too much for: {limit.stage}. Use smaller frames, or fewer a second.")
