"""The operator's page over a large store of crops, half of them corrected."""

import json
import urllib.request
import uuid
from contextlib import closing
from pathlib import Path

import cv2
import psutil
from benchmarks.speed.jobs.running import Cost, peak_mb, python
from benchmarks.speed.measuring import cpu_so_far_s
from benchmarks.speed.tabletop import table_photo
from tests.sorter.dashboard.browsing import Sort, announced_url

from brick_core.catalogue import shipped_catalogue
from brick_core.detections import Detection
from brick_core.tracks import Box, Crop
from brick_sorter.dashboard.samples import take_sample
from brick_sorter.dashboard.store import Store

CORRECTIONS = 20


def _sample():
    box = Box(20, 15, 40, 30)
    doubted = Detection("3001", "Brick 2 x 4", "bricks", "Red", 0.5, 0.5, True, (), box)
    return take_sample(doubted, None, Crop(1, 1, table_photo(1, 80), (0, 0), box, 1, True, False), [])


def _fill(crops, folder):
    """One at a time, as a line keeps them."""
    (sample, png), parts = _sample(), shipped_catalogue().parts[:50]
    ids = [uuid.uuid4().hex for _ in range(crops)]
    with closing(Store(Path(folder))) as store:
        for sample_id in ids:
            store.add(sample.model_copy(update={"id": sample_id}), png)
        store.relabel({each: parts[n % len(parts)].number for n, each in enumerate(ids[::2])}, {})
    return ids


def keep(crops, folder):
    return python(_fill, crops, str(folder))


def correct(crops, folder):
    """The server's work for 20 corrections, each with the lists fetched again, and for both exports."""
    ids = _fill(crops, folder / "kept")
    # A small, still picture once a second leaves the line idle.
    still = table_photo(1, 80)
    for second in range(600):
        cv2.imwrite(str(folder / f"{second}.png"), still)
    with Sort(folder, folder, "--fps", 1) as line:
        url, server = announced_url(lambda: line.log).rstrip("/"), psutil.Process(line.process.pid)

        def fetch(path, body=None):
            headers = {"Content-Type": "application/json", "Origin": url}
            ask = urllib.request.Request(url + path, body and json.dumps(body).encode(), headers)
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(ask) as answer:
                answer.read()

        fetch("/api/status")
        before_s = cpu_so_far_s([server])
        for sample_id in ids[1::2][:CORRECTIONS]:
            fetch("/api/labels", {"labels": {sample_id: "3001"}})
            for path in ("/api/queue", "/api/corrections", "/api/parts", "/api/status"):
                fetch(path)
        for kind in ("folders", "coco"):
            fetch(f"/corrections-{kind}.zip")
        return Cost(cpu_so_far_s([server]) - before_s, peak_mb(server))
