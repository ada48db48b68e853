from typing import TYPE_CHECKING

from brick_core.terminal import print_json, print_table
from brick_sorter.commands.options import CatalogueOption, JsonOption, ModelOption
from brick_sorter.commands.photos import COLUMNS, Batch, ImagesArgument, row

if TYPE_CHECKING:
    from brick_core.tracks import Pixels


def identify(
    images: ImagesArgument,
    model: ModelOption = None,
    catalogue: CatalogueOption = "all",
    as_json: JsonOption = False,
) -> None:
    """Name the one part that each photo or crop shows."""
    from brick_perception.bundle import read_bundle
    from brick_perception.inference.detector import Detector

    detector = Detector(read_bundle(model), catalogue)
    batch, rows = Batch(images), []

    def name(path: str, image: "Pixels") -> None:
        detection = detector.identify(image)
        if as_json:
            print_json({"image": path, **detection.record()})
        else:
            rows.append(row(path, detection))

    batch.each("Naming", name)
    if rows:
        print_table(COLUMNS, rows, f"Named on {detector.provider}")
    batch.exit()
