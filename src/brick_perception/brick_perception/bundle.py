"""A model bundle: a folder of JSON, ONNX and safetensors files that runs no code and reads no other file."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from brick_core.atomic import atomic_folder
from brick_core.catalogue import Catalogue
from brick_core.documents import describe_problems, read_document
from brick_core.errors import InputError
from brick_perception.gallery import Gallery
from brick_perception.manifest import Manifest

SHIPPED_BUNDLE = Path(__file__).resolve().parent / "model"
MAX_FILE_BYTES = 1 << 30

# ONNX finds outside weights under the key "location", and an EPContext node holds compiled code.
# Protobuf stores text unbroken, so a graph without these words has neither.
_FORBIDDEN = {b"location": "weights in other files", b"EPContext": "compiled code"}


@dataclass(frozen=True, eq=False, repr=False)
class Bundle:
    manifest: Manifest
    catalogue: Catalogue
    finder: bytes
    """An ONNX graph, as is `recogniser`. A `paper` bundle has no recogniser and no gallery."""
    recogniser: bytes | None = None
    gallery: Gallery | None = None

    def __post_init__(self) -> None:
        fast = self.manifest.kind == "fast"
        if (self.recogniser is not None, self.gallery is not None) != (fast, fast):
            raise InputError("A fast bundle, and no other, has a recogniser and a gallery.")
        for word, meaning in _FORBIDDEN.items():
            if word in self.finder or word in (self.recogniser or b""):
                raise InputError(f"A network mentions {word.decode()!r}: {meaning} are not allowed.")
        named = (self.catalogue.find(label) for label in self.labels)
        missing = {part.number for part in self.catalogue.parts} - {part.number for part in named if part}
        if missing:
            raise InputError(f"Part {min(missing)} is in the catalogue, but the model has no label for it.")

    @property
    def labels(self) -> tuple[str, ...]:
        """Of each gallery row, or of each of a `paper` finder's classes."""
        return self.gallery.labels if self.gallery else tuple(part for part, _ in self.manifest.classes)


def read_bundle(folder: Path | None = None) -> Bundle:
    """The bundle in `folder`, or the shipped one."""
    folder = Path(folder or SHIPPED_BUNDLE)
    try:
        manifest = read_document(_member(folder, "bundle.json"), Manifest)
        catalogue = Catalogue.model_validate_json(_member(folder, "catalogue.json").read_bytes())
        finder = _member(folder, "finder.onnx").read_bytes()
        if manifest.kind == "paper":
            return Bundle(manifest, catalogue, finder)
        gallery = Gallery.from_bytes(_member(folder, "gallery.safetensors").read_bytes())
        return Bundle(manifest, catalogue, finder, _member(folder, "recogniser.onnx").read_bytes(), gallery)
    except ValidationError as error:
        raise InputError(f"{folder / 'catalogue.json'}: {describe_problems(error)}") from None
    except (InputError, OSError) as error:
        raise InputError(f"{folder} is not a usable model bundle. {error}") from None


def write_bundle(bundle: Bundle, folder: Path) -> None:
    """Write all of it or nothing, and never over something else."""
    with atomic_folder(folder) as partial:
        (partial / "bundle.json").write_text(bundle.manifest.model_dump_json(indent=1) + "\n", "utf-8")
        (partial / "catalogue.json").write_text(bundle.catalogue.to_json(), "utf-8")
        (partial / "finder.onnx").write_bytes(bundle.finder)
        if bundle.recogniser and bundle.gallery:
            (partial / "recogniser.onnx").write_bytes(bundle.recogniser)
            (partial / "gallery.safetensors").write_bytes(bundle.gallery.to_bytes())


def _member(folder: Path, name: str) -> Path:
    path = folder / name
    if not path.is_file():
        raise InputError(f"It has no {name}." if folder.is_dir() else "There is no such folder.")
    if path.resolve().parent != folder.resolve():
        raise InputError(f"Its {name} is a link to a file elsewhere; put a copy there instead.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"Its {name} is larger than the limit of {MAX_FILE_BYTES >> 20} MB.")
    return path
