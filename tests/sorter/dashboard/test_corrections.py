"""The queue, the store, the exports and teaching, through the page's own requests."""

import io
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brick_core.errors import InputError
from brick_perception.bundle import read_bundle, write_bundle
from brick_perception.teaching import folder_name, labelled_photos
from brick_sorter.dashboard import teacher
from brick_sorter.dashboard.lesson import Outcome
from brick_sorter.dashboard.samples import Sample
from brick_sorter.dashboard.store import FILE_NAME, Store
from brick_training.datasets.coco import read_pictures
from brick_training.datasets.masks import decode_mask
from brick_training.datasets.photos import read_photo

ODD_LABELS = [
    "<img src=x onerror=alert(1)>",
    "../../outside",
    "..",
    "/etc/passwd",
    "__x",
    "50%41",
    "vis à bois",
]


def queued(served):
    return [{sample["id"] for sample in group["samples"]} for group in served.get("queue")]


def unpacked(served, kind, folder):
    with zipfile.ZipFile(io.BytesIO(served.ask("GET", f"/corrections-{kind}.zip").body)) as archive:
        assert all(len(Path(name).parts) <= 2 and ".." not in Path(name).parts for name in archive.namelist())
        archive.extractall(folder)
    return folder


def test_look_alikes_are_grouped_however_they_lie(served):
    bars = {served.send(angle=angle) for angle in (0, 35, 90)}
    blue, long = served.send(bgr=(200, 60, 20)), served.send(size=(100, 20))
    served.send(sure=True)
    served.send(cut_off=True)
    assert queued(served) == [bars, {long}, {blue}]
    assert served.get("queue")[0]["candidates"][0] == ["3705", pytest.approx(0.4)]
    assert served.get("status")["figures"]["rejects"] == [["unknown", 6]]


@pytest.mark.parametrize("sure", [False, True])
def test_a_correction_can_be_undone(served, sure):
    picture = served.send(sure=sure)
    before = served.post("labels", labels={picture: " 4265C "})["before"]
    assert [(each["part"], each["ids"]) for each in served.get("corrections")] == [("32123b", [picture])]
    assert queued(served) == []
    served.post("labels", labels=before)
    assert served.get("corrections") == []
    assert queued(served) == ([] if sure else [{picture}])


def test_a_refused_label_changes_nothing(served):
    picture, cut_off = served.send(), served.send(cut_off=True)
    refused = [{picture: label} for label in (" ", "~floor", "a\nb", "x" * 81)]
    for labels in (*refused, {picture: "coin", "0" * 32: "coin"}, {cut_off: "coin"}):
        assert served.ask("POST", "/api/labels", {"labels": labels}).status == 409, labels
    assert queued(served) == [{picture}]
    for name in ("teach", "use-other-model"):
        assert served.ask("POST", f"/api/{name}", {}).status == 409


def test_labels_stay_text_in_both_exports(served, tmp_path):
    served.post("labels", labels={served.send(): label for label in ODD_LABELS})
    photos = labelled_photos(unpacked(served, "folders", tmp_path / "folders"))
    assert sorted(label for label, _ in photos) == sorted(ODD_LABELS)
    pictures = read_pictures(unpacked(served, "coco", tmp_path / "coco"))
    assert [picture.annotations[0].category.parts for picture in pictures] == [(own,) for own in ODD_LABELS]
    assert (decode_mask(pictures[0].annotations[0].mask) == (read_photo(pictures[0])[..., 0] == 20)).all()


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text("./\\%2Fa _:", min_size=1, max_size=6))
def test_a_folder_name_is_one_visible_folder_that_reads_back(label):
    name = folder_name(label)
    assert (Path(name).name, unquote(name)) == (name, label)
    assert not name.startswith((".", "__"))


def test_the_quota_evicts_the_oldest_crops_and_never_a_correction(tmp_path):
    with closing(Store(tmp_path, quota_bytes=35_000)) as store:
        for number in range(50):
            store.add(Sample(id=str(number)), bytes(10_000))
            if number < 5:
                store.relabel({str(number): "coin"}, {})
    with closing(Store(tmp_path)) as store:
        assert [sample.id for _, sample in store.corrections()] == ["0", "1", "2", "3", "4"]
        assert [sample.id for sample in store.waiting(10)] == ["49", "48", "47"]
        assert store.png("0") == bytes(10_000)
    assert (tmp_path / FILE_NAME).stat().st_size < 200_000


def test_the_waiting_count_follows_repeats_evictions_and_an_undone_correction(tmp_path):
    with closing(Store(tmp_path, quota_bytes=35_000)) as store:
        for step in ["0", {"0": "coin"}, "1", "1", {"1": ""}, "2", "3", "4", "5", {"0": None}, "6"]:
            store.add(Sample(id=step), bytes(10_000)) if isinstance(step, str) else store.relabel(step, {})
            assert store.waiting_count == len(store.waiting(10))
        assert [sample.id for sample in store.waiting(10)] == ["6", "5", "4"]


def test_another_file_in_the_stores_place_is_refused_and_kept(tmp_path):
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as other:
        other.execute("CREATE TABLE mine (value)")
    with pytest.raises(InputError, match="format version 0"):
        Store(tmp_path)
    (tmp_path / FILE_NAME).write_text("notes " * 100)
    with pytest.raises(InputError, match="not a database"):
        Store(tmp_path)
    assert (tmp_path / FILE_NAME).read_text() == "notes " * 100


def test_a_new_label_is_taught_taken_back_and_remembered(serve):
    served, label = serve(), "../<b>screw</b>"
    served.post("labels", labels={served.send(angle=angle): label for angle in (20, 21, 22)})
    assert served.get("corrections")[0]["unrouted"]
    result = served.post("teach")
    assert [result["outcome"][name] for name in ("held_out", "right_before", "right_after")] == [1, 0, 1]
    assert served.pipeline.fuser.detector.catalogue.find(label)
    served.post("use-other-model")
    assert not served.pipeline.fuser.detector.catalogue.find(label)
    served.post("use-other-model")
    again = serve().get("status")
    assert again["corrected"] == 3
    assert read_bundle(Path(again["model"]["path"])).labels.count(label) == 3
    shutil.rmtree(again["model"]["path"])
    assert serve().get("status")["model"]["current"] is None


def test_a_worse_bundle_is_only_offered_and_old_ones_are_removed(served, monkeypatch, tmp_path):
    async def learn_badly(task):
        write_bundle(read_bundle(), task.out)
        return Outcome(corrections=9, labels=1, held_out=3, right_before=2, right_after=1, unexpected=[])

    monkeypatch.setattr(teacher, "_learn_apart", learn_badly)
    assert [served.post("teach")["switched"] for _ in range(2)] == [False, False]
    model = served.get("status")["model"]
    assert (model["current"], served.pipeline.fuser.detector) == (None, None)
    assert [path.name for path in tmp_path.rglob("taught-*")] == [model["other"]["folder"]]
