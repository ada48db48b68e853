"""Long ledgers, and many results to score."""

import json
import random

import numpy as np
from benchmarks.speed.jobs.running import command, python

from brick_conveyor.ledger import MAX_UNWRITTEN, Ledger
from brick_core.catalogue import shipped_catalogue
from brick_core.detections import Detection
from brick_core.sorting import Reason, SortEvent
from brick_core.tracks import Box, Track, TrackUpdate
from brick_perception.coco_results import CocoResults
from brick_sorter.expectations import Comparison, Sighting
from brick_sorter.records import Record

COLOURS = ("Black", "White", "Red", "Blue", "Light Bluish Grey", "Yellow", "Green", "Tan", "Orange", "Lime")


def _detection(part, box):
    return Detection(part.number, part.name, part.category, "Red", 0.9, 0.9, False, (), box)


def _ledger(rows, folder):
    """A longer ledger has seen more colours."""
    kinds = [
        SortEvent(
            0, 1, part.category, Reason.SORTED, 1, part.number, part.name, part.category, colour, 1, False
        )
        for part in shipped_catalogue().parts
        for colour in COLOURS[: rows // MAX_UNWRITTEN]
    ]
    rng, path = random.Random(0), folder / "ledger.db"
    for _ in range(rows // MAX_UNWRITTEN):
        with Ledger(path) as ledger:
            ledger.add(rng.choices(kinds, k=MAX_UNWRITTEN))
    return path


def report(rows, folder):
    return command("brick", "report", _ledger(rows, folder))


def compare(parts, _):
    return python(_compare, parts)


def _compare(parts):
    part, box = shipped_catalogue().parts[0], Box(10, 10, 50, 50)
    comparison = Comparison([Sighting(time=n + 1, box=box, part=part.number) for n in range(parts)])
    for n in range(1, parts + 1):
        comparison.on_tracks(TrackUpdate(n * 10**9, (Track(n, box),)))
        comparison.on_record(Record(n, n * 10**9, _detection(part, box)))
    assert not any(verdict.differences for verdict in comparison.verdicts())


def evaluate(pictures, folder):
    """55 parts in each, as in the paper's scenes."""
    parts, rng = shipped_catalogue().parts[:76], random.Random(0)
    results, image = CocoResults(folder / "results.json", parts), np.zeros((512, 512, 3), np.uint8)
    for number in range(pictures):
        boxes = [Box(n % 8 * 60, n // 8 * 60, rng.randint(20, 50), rng.randint(20, 50)) for n in range(55)]
        results.add(f"{number}.jpg", image, [_detection(rng.choice(parts), box) for box in boxes])
    results.write()
    truth = json.loads((folder / "results.json").read_text())
    (folder / "truth.json").write_text(json.dumps(truth | {"info": {}}))
    return command(
        "brick-train", "evaluate", "--truth", folder / "truth.json", "--results", folder / "results.json"
    )
