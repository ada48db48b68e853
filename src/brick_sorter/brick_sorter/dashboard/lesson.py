"""Learns from the corrections. It is a program of its own, so that it holds up none of the line's threads."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from pydantic import BaseModel

from brick_core.catalogue import Catalogue
from brick_core.errors import InputError
from brick_core.selection import select
from brick_core.terminal import run
from brick_core.tracks import Box, Pixels
from brick_perception.bundle import Bundle, read_bundle, write_bundle
from brick_perception.images import decode_image
from brick_perception.inference.detector import Detector
from brick_perception.inference.instances import Instance
from brick_perception.teaching import teach_boxes
from brick_sorter.dashboard.store import Correction, Store

MAX_PER_LABEL = 30
"""The newest are used. More views of one part slow naming, and add little."""


class Task(BaseModel):
    store: Path
    model: Path | None
    catalogue: str
    out: Path


class Outcome(BaseModel):
    corrections: int
    labels: int
    held_out: int
    right_before: int
    right_after: int
    unexpected: list[str]
    """Labels that the line's catalogue leaves out, so that it never gives them as a name."""


def learn(task: Task) -> Outcome:
    """Start from the untaught bundle each time, so that a correction that was undone leaves no trace.

    Every third correction of a label, from its second, is held out for the test, and learned afterwards.
    """
    with closing(Store(task.store)) as store:
        by_label = defaultdict[str, list[Correction]](list)
        for correction in store.corrections():
            by_label[correction.label].append(correction)
        if not by_label:
            raise InputError("There is nothing to learn from yet. Correct a few parts first.")
        used = [own[-MAX_PER_LABEL:] for own in by_label.values()]
        shown = [each for own in used for index, each in enumerate(own) if index % 3 != 1]
        held_out = [each for own in used for each in own[1::3]]
        untaught = read_bundle(task.model)
        taught, before, after = teach_boxes(untaught, _photos(store, shown)), 0, 0
        if held_out:
            before = _right(untaught, task.catalogue, _photos(store, held_out))
            after = _right(taught, task.catalogue, _photos(store, held_out))
            taught = teach_boxes(taught, _photos(store, held_out))
    write_bundle(taught, task.out)
    expected = Catalogue(parts=tuple(entry.part for entry in select(task.catalogue, taught.catalogue)))
    return Outcome(
        corrections=len(shown) + len(held_out),
        labels=len(by_label),
        held_out=len(held_out),
        right_before=before,
        right_after=after,
        unexpected=[label for label in by_label if not expected.find(label)],
    )


def _photos(store: Store, corrections: Sequence[Correction]) -> Iterator[tuple[str, Pixels, Box]]:
    for label, sample in corrections:
        assert sample.box, "Only a whole part can be corrected."
        yield label, decode_image(store.png(sample.id)), sample.box


def _right(bundle: Bundle, catalogue: str, photos: Iterator[tuple[str, Pixels, Box]]) -> int:
    """How many get their label, and with enough confidence that the line would act on it."""
    detector, right = Detector(bundle, catalogue), 0
    for label, image, box in photos:
        instance = Instance(box, 0.0)
        found = detector.judge(instance, detector.recogniser.weigh(image, [instance])[0]).detection
        right += not found.unknown and bundle.catalogue.find(found.part) is bundle.catalogue.find(label)
    return right


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(5)
    run(
        lambda: sys.stdout.buffer.write(
            learn(Task.model_validate_json(sys.argv[1])).model_dump_json().encode()
        )
    )
