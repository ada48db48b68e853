"""What `detect` and `identify` share: a batch of photos, and how an answer is shown."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from brick_core.errors import InputError
from brick_core.terminal import REFUSED, complain, progress

if TYPE_CHECKING:
    from brick_core.detections import Detection
    from brick_core.tracks import Pixels

ImagesArgument = Annotated[list[str], typer.Argument(metavar="IMAGE...", help="Photos, or folders of them.")]
COLUMNS = ("image", "part", "name", "category", "colour", "score", "doubt")


def row(image: str, detection: "Detection") -> tuple[object, ...]:
    rivals = ", ".join(part for part, _ in detection.candidates[1:3])
    doubt = ("unknown" + (f"; or {rivals}" if rivals else "")) if detection.unknown else ""
    return (
        image,
        detection.part,
        detection.name,
        detection.category,
        detection.colour,
        detection.score,
        doubt,
    )


class Batch:
    """A photo that cannot be used is reported, and the others are still processed."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self._failed = False
        self.paths = [path for argument in arguments for path in self._expand(argument)]

    def each(self, title: str, work: Callable[[str, "Pixels"], None]) -> None:
        from brick_perception.images import read_image

        for path in progress(self.paths, title, len(self.paths)):
            try:
                work(path, read_image(Path(path)))
            except InputError as error:
                self._fail(str(error) if str(Path(path)) in str(error) else f"{path}: {error}")

    def exit(self) -> None:
        if self._failed:
            raise typer.Exit(REFUSED)

    def _expand(self, argument: str) -> Iterator[str]:
        from brick_perception.images import list_images

        if not Path(argument).is_dir():
            yield argument
        elif paths := list_images(Path(argument)):
            yield from map(str, paths)
        else:
            self._fail(f"{argument} holds no images.")

    def _fail(self, message: str) -> None:
        complain(message)
        self._failed = True
