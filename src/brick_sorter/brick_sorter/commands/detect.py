from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from brick_core.errors import InputError
from brick_core.terminal import print_json, print_table
from brick_sorter.commands.options import CatalogueOption, JsonOption, LineOption, ModelOption
from brick_sorter.commands.photos import COLUMNS, Batch, ImagesArgument, row

if TYPE_CHECKING:
    from brick_core.calibration import Calibration
    from brick_core.tracks import Pixels


def detect(
    images: ImagesArgument,
    model: ModelOption = None,
    catalogue: CatalogueOption = "all",
    line: LineOption = None,
    draw: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each photo with its parts outlined.")
    ] = None,
    coco: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write boxes and masks as COCO JSON.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Find and name every part in each photo. With --line, its calibration tells parts apart by size."""
    from brick_perception.bundle import read_bundle
    from brick_perception.coco_results import CocoResults
    from brick_perception.drawing import Overlays
    from brick_perception.inference.detector import Detector

    calibration = _calibration(line) if line else None
    detector = Detector(read_bundle(model), catalogue)
    batch, rows = Batch(images), []
    results = CocoResults(coco, [entry.part for entry in detector.expected]) if coco else None
    overlays = Overlays(draw, batch.paths) if draw else None

    def find(path: str, image: "Pixels") -> None:
        detections = detector.detect(image, calibration)
        if as_json:
            print_json({"image": path, "detections": [detection.record() for detection in detections]})
        else:
            found = [(*row(path, one), " ".join(map(str, one.box))) for one in detections]
            rows.extend(found or [(path, None, "no part")])
        if results:
            results.add(path, image, detections)
        if overlays:
            overlays.write(path, image, detections)

    batch.each("Detecting", find)
    if rows:
        print_table((*COLUMNS, "box"), rows, f"Detected on {detector.provider}")
    if results:
        results.write()
    batch.exit()


def _calibration(path: Path) -> "Calibration":
    from brick_core.line_file import load_line

    calibration = load_line(path).read_calibration()
    if calibration is None:
        raise InputError(f"{path} has no calibration. Run `brick calibrate`, or leave out --line.")
    return calibration
