"""A served page on a line that stands still, past which tests send parts of their own."""

import http.client
import itertools
import json
import time
from contextlib import ExitStack
from typing import NamedTuple
from urllib.parse import urlsplit

import cv2
import numpy as np
import pytest
from tests.sorter.dashboard.browsing import TIMEOUT_S, browser, page  # noqa: F401

from brick_core.detections import Answer, Candidate, Detection
from brick_core.sorting import Reason, SortEvent
from brick_core.tracks import Box, Crop, TrackUpdate
from brick_perception.fusion import Fuser
from brick_sorter.commands import dashboard_options
from brick_sorter.pipeline import Pipeline
from brick_sorter.rig import open_rig
from brick_sorter.sim.settings import SimSettings


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes


def drawn(track_id, size=(60, 20), bgr=(20, 20, 200), angle=0, cut_off=False):
    """A bar on grey belt, as a crop and the mask of its box."""
    mask = np.zeros((140, 140), np.uint8)
    cv2.fillPoly(mask, [cv2.boxPoints(((70, 70), size, angle)).round().astype(np.int32)], 1)
    image = np.where(mask[..., None], bgr, 160).astype(np.uint8)
    x, y, width, height = cv2.boundingRect(mask)
    crop = Crop(track_id, track_id, image, (300, 200), Box(x + 300, y + 200, width, height), 1, True, cut_off)
    return crop, mask[y : y + height, x : x + width] > 0


class Served:
    def __init__(self, pipeline, url):
        self.pipeline, self.url, self.port = pipeline, url, urlsplit(url).port
        self.journal = pipeline.observers[-1]
        self._ids = itertools.count(1)

    def ask(self, method, path, body=None, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if body is not None:
            headers.setdefault("Content-Type", "application/json")
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT_S)
        try:
            connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def get(self, name):
        return self._json(self.ask("GET", f"/api/{name}"))

    def post(self, name, **body):
        return self._json(self.ask("POST", f"/api/{name}", body))

    def state(self):
        with self.pipeline.control() as controller:
            return controller.state()

    def send(self, sure=False, **looks):
        """Let a part pass, doubted and rejected unless `sure`, and give its picture's id."""
        crop, mask = drawn(number := next(self._ids), **looks)
        names = {"part": "3705", "name": "Technic Axle 4", "category": "axles", "colour": "Red"}
        names |= {"score": 0.99 if sure else 0.4, "unknown": not sure}
        found = Detection(
            **names,
            category_score=0.5,
            candidates=(Candidate("3705", names["score"]), Candidate("3706", 0.01)),
            box=crop.box,
            mask=mask,
            cut_off=crop.cut_off,
            id=number,
            track_id=number,
            stamp_ns=number,
        )
        end = ("axles", Reason.SORTED) if sure else ("reject", Reason.UNKNOWN)
        known, waiting = self.journal.recent(), self.journal._store.waiting_count
        self.journal.on_tracks(TrackUpdate(number, crops=(crop,)))
        self.journal.on_answer(Answer(number, number, (found,)))
        self.journal.on_events([SortEvent(number, number, *end, number, **names)])
        deadline_s, waiting = time.monotonic() + TIMEOUT_S, waiting + (not sure and not crop.cut_off)
        while len(self.journal.recent()) == len(known) or self.journal._store.waiting_count < waiting:
            assert time.monotonic() < deadline_s
            time.sleep(0.005)
        return next(iter(self.journal.recent()))

    @staticmethod
    def _json(reply):
        assert reply.status == 200, reply.body
        return json.loads(reply.body)


@pytest.fixture
def serve(tmp_path):
    """Each call ends the server of the one before, and keeps its folder."""
    with ExitStack() as stack:

        def start(belt=None, fuser=None, port=0, **options):
            stack.close()
            settings = dashboard_options.settings(port, None, "all", corrections=tmp_path / "kept", **options)
            rig = stack.enter_context(open_rig(belt or SimSettings(parts=1)))
            pipeline = Pipeline(rig, fuser(rig.scorer) if fuser else Fuser(None))
            shelf = dashboard_options.shelf(settings, "sim", None)
            return Served(
                pipeline, stack.enter_context(dashboard_options.attached(settings, shelf, pipeline))
            )

        start.end = stack.close
        yield start


@pytest.fixture
def served(serve):
    return serve()
