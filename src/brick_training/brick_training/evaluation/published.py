"""The Brickognize paper's test sets, and its figures on them (tables 5 to 8)."""

from pathlib import Path
from typing import NamedTuple


class Figures(NamedTuple):
    segm_ap50: float
    not_detected: float
    misclassified: float
    score: float


FILE_NAME = "classification.json"
PUBLISHED = {
    "uncontrolled": {
        "renders alone": Figures(0.833, 0.043, 0.136, 0.821),
        "renders and 20 photos": Figures(0.9133, 0.0258, 0.0621, 0.9121),
    },
    "controlled": {
        "renders alone": Figures(0.7477, 0.0088, 0.2475, 0.7437),
        "renders and 20 photos": Figures(0.987, 0.0004, 0.0196, 0.98),
    },
}


def paper_sets(path: Path) -> dict[str, Path]:
    """The test sets' COCO files, where `path` is the unpacked download or lies in it."""
    places = [path, path / FILE_NAME, *path.glob(f"*/{FILE_NAME}"), *path.glob(f"*/*/{FILE_NAME}")]
    files = {
        file.absolute().parent.name: file for file in places if file.name == FILE_NAME and file.is_file()
    }
    return {name: files[name] for name in PUBLISHED if name in files}
