"""What the page shows of a running line, and that the line does not notice."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from brick_core.catalogue import shipped_catalogue
from brick_core.detections import Answer, Detection
from brick_core.sorting import Reason, SortEvent
from brick_core.tracks import Box, Crop, Track, TrackUpdate
from brick_sorter.dashboard.journal import MAX_UNFILED, Passage
from brick_sorter.dashboard.link import Sight
from brick_sorter.dashboard.overlay import live_view
from brick_sorter.dashboard.thumbnails import SHIPPED_THUMBNAILS, thumbnail
from brick_sorter.pipeline import Pipeline
from brick_sorter.rig import open_rig
from brick_sorter.sim.settings import SimSettings

BELT = SimSettings(parts=4, seed=3, parts_per_minute=120)


def test_three_pages_and_a_stalled_one_leave_the_line_unchanged(serve, true_names):
    with open_rig(BELT) as rig:
        alone = [record.fields() for record in Pipeline(rig, true_names(rig.scorer)).run()]
    served, over = serve(BELT, true_names), threading.Event()

    def watch():
        names = set()
        while not over.wait(0.05):
            served.get("status")
            tracks = (served.get("view") or {"tracks": []})["tracks"]
            names |= {part["name"] for track in tracks for part in track["parts"]}
        return names

    with ThreadPoolExecutor(3) as pool, socket.create_connection(("127.0.0.1", served.port)) as stalled:
        stalled.sendall(b"GET /api/view HTTP/1.1\r\nHost: localhost\r\n\r\n" * 500)
        pages = [pool.submit(watch) for _ in range(3)]
        try:
            watched = [record.fields() for record in served.pipeline.run()]
        finally:
            over.set()
    assert watched == alone
    assert served.pipeline.rig.scorer.score.record(True) == rig.scorer.score.record(True)
    assert set().union(*(page.result() for page in pages)) <= {record["name"] for record in alone}
    assert served.journal.figures()["total"] == len(alone) == BELT.parts


def test_a_disk_that_hangs_holds_up_neither_the_line_nor_stop(served):
    with served.journal._store._lock:
        for number in range(1, MAX_UNFILED + 10):
            box = Box(0, 0, 8, 8)
            crop = Crop(number, 0, np.zeros((8, 8, 3), np.uint8), (0, 0), box, 1, True)
            served.journal.on_tracks(TrackUpdate(0, crops=(crop,)))
            served.journal.on_events([SortEvent(0, number, "reject", Reason.UNNAMED)])
        served.post("order", order="stop")
        status = served.get("status")
    assert status["belt"]["state"] == "stopped"
    assert status["figures"]["total"] == MAX_UNFILED + 9
    assert status["health"][-1]["name"] == "Storage"


@pytest.mark.parametrize(
    ("now", "left"), [(Box(300, 60, 40, 20), 305), (Box(0, 60, 15, 20), -20)], ids=["moved", "leaving"]
)
def test_a_mask_follows_its_track(now, left):
    crop = Crop(1, 7, np.zeros((1, 1, 3), np.uint8), (90, 40), Box(100, 50, 40, 20), 1, True)
    found = Detection(
        "1", "Bar", "", "", 1, 1, False, (), Box(105, 52, 30, 10), np.ones((10, 30), bool), stamp_ns=7
    )
    sight = Sight(b"", (640, 480), (Track(1, now), Track(2, now, confirmed=False)))
    [track] = live_view(sight, {1: Passage([crop], Answer(1, 7, (found,)))})["tracks"]
    [outline] = track["parts"][0]["outlines"]
    assert cv2.boundingRect(np.array(outline, np.int32)) == (left, 62, 30, 10)


def test_a_kit_counts_what_was_sorted(serve, tmp_path):
    (tmp_path / "kit.csv").write_text("Part,Color,Quantity\n3705,4,3\n")
    served = serve(kit=tmp_path / "kit.csv")
    served.send(sure=True)
    served.send()
    assert [served.get("kit")[name] for name in ("wanted", "missing")] == [3, 2]
    served.post("count-again")
    assert served.get("kit")["missing"] == 3


def test_every_shipped_part_has_a_render_in_any_colour():
    assert all(thumbnail(part.number) for part in shipped_catalogue().parts)
    assert SHIPPED_THUMBNAILS.stat().st_size < 1_000_000
    picture = cv2.imdecode(np.frombuffer(thumbnail("3001", "Red"), np.uint8), cv2.IMREAD_UNCHANGED)
    blue, _, red, _ = picture[picture[..., 3] == 255].mean(axis=0)
    assert red > 3 * blue
