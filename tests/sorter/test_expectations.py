import json
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brick_core.detections import Answer, Detection
from brick_core.errors import InputError
from brick_core.sorting import Reason, SortEvent
from brick_core.tracks import Box, Track, TrackUpdate
from brick_sorter.expectations import Comparison, Sighting, read_expected
from brick_sorter.records import Record, Records
from brick_sorter.verdicts import report_verdicts

GEAR = {"time": 0.2, "box": [100, 50, 40, 40], "part": "4019", "colour": "Black", "bin": "gears"}


def record(track_id=7, part="4019", colour="Black", unknown=False, bin="gears"):
    """Seen later, and so elsewhere, than `GEAR`."""
    found = Detection(part, "", "", colour, 1, 1, unknown, (), Box(200, 50, 40, 40), id=track_id)
    return Record(track_id, 4 * 10**8, found, SortEvent(0, track_id, bin, Reason.SORTED, found.id))


def verdicts(expected, records, track_ids=(7,)):
    comparison = Comparison([Sighting(**each) for each in expected])
    for track_id in track_ids:
        for step in range(6):
            tracks = (Track(track_id, Box(50 * step, 50, 40, 40)), Track(99, Box(50 * step, 200, 40, 40)))
            comparison.on_tracks(TrackUpdate(step * 10**8, tracks))
    for each in records:
        comparison.on_record(each)
    return comparison.verdicts()


@pytest.mark.parametrize(
    ("expected", "records", "kinds"),
    [
        pytest.param([GEAR], [record()], [], id="same part, seen at another moment"),
        pytest.param([GEAR], [record(part="94925")], [], id="mould variant"),
        pytest.param([GEAR], [], ["missed"], id="missed"),
        pytest.param([GEAR], [record(), record()], ["doubled"], id="doubled in one track"),
        pytest.param([GEAR], [record(), record(8)], ["doubled"], id="doubled by a second track"),
        pytest.param([GEAR], [record(99)], ["missed", "doubled"], id="its neighbour is not it"),
        pytest.param([GEAR], [record(part="3649")], ["renamed"], id="other part"),
        pytest.param([GEAR], [record(colour="Red")], ["renamed"], id="other colour"),
        pytest.param([GEAR], [record(unknown=True, bin="reject")], ["renamed", "rerouted"], id="given up"),
        pytest.param([GEAR | {"unknown": True}], [record(part="3649", unknown=True)], [], id="both unknown"),
        pytest.param([GEAR], [record(bin="pins")], ["rerouted"], id="rerouted"),
        pytest.param([GEAR | {"bin": None}], [record(bin="pins")], [], id="no bin expected"),
        pytest.param([GEAR, GEAR | {"part": "3705"}], [record(part="3705"), record()], [], id="two touch"),
        pytest.param([], [record()], ["doubled"], id="nothing expected"),
    ],
)
def test_differences(expected, records, kinds):
    assert [each.kind for verdict in verdicts(expected, records) for each in verdict.differences] == kinds


def test_each_lap_of_a_looped_bag_is_compared_with_its_own():
    judged = verdicts([GEAR, GEAR], [record(7), record(8)], track_ids=(7, 8))
    assert [verdict.differences for verdict in judged] == [(), ()]


def test_junit_has_a_case_for_each_part_and_keeps_labels_as_text(tmp_path, capsys):
    judged = verdicts([GEAR], [record(), record(8, part="[/b]<x>\x01")])
    assert not report_verdicts(judged, "run", tmp_path / "new" / "junit.xml")
    suite = ElementTree.parse(tmp_path / "new" / "junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), len(suite)) == ("2", "1", 2)
    assert "[/b]<x>?" in suite[1].get("name")
    assert suite[1][0].get("type") == "doubled"
    output = capsys.readouterr()
    assert not output.out
    assert "[/b]<x>" in output.err


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(f"{json.dumps(GEAR)}\n".encode(), id="plain"),
        pytest.param(f"\r\n{json.dumps(GEAR)}\r\n\r\n".encode("utf-8-sig"), id="saved on Windows"),
        pytest.param(json.dumps(GEAR | {"part": 4019, "id": 3}).encode(), id="number as an integer"),
    ],
)
def test_expected_files_as_people_save_them(tmp_path, data):
    (tmp_path / "run.jsonl").write_bytes(data)
    assert read_expected(tmp_path / "run.jsonl") == [Sighting(**GEAR)]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (None, "does not exist"),
        (json.dumps(GEAR).encode("utf-16"), "UTF-8"),
        (b'\n{"part": "3705"}', "line 2.*time"),
        (json.dumps(GEAR).encode()[:30], "line 1"),
    ],
)
def test_unusable_expected_files_are_refused(tmp_path, data, message):
    if data:
        (tmp_path / "run.jsonl").write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_expected(tmp_path / "run.jsonl")


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.integers(-(10**30), 10**30), min_size=4, max_size=4), st.floats(-1, 1))
def test_any_box_gets_a_verdict(box, time):
    assert verdicts([GEAR | {"box": box, "time": time}], [record()])


@pytest.mark.parametrize("event_first", [False, True])
def test_a_record_waits_for_both_answer_and_event(event_first):
    whole, records = record(), Records(sorting=True)
    steps = [
        lambda: records.on_answer(Answer(7, 0, (whole.detection,))),
        lambda: records.on_events([whole.event]),
    ]
    steps[event_first]()
    assert not list(records.take())
    steps[not event_first]()
    assert [(each.detection, each.event) for each in records.take()] == [(whole.detection, whole.event)]


def test_an_unnamed_part_gets_one_record_with_the_usual_keys():
    records = Records(sorting=True)
    records.on_events([SortEvent(0, 7, "reject", Reason.UNNAMED)])
    records.on_answer(Answer(7, 0, (record().detection,)))
    (fields,) = [each.fields() for each in records.take()]
    assert fields.keys() == record().fields().keys()
    assert (fields["part"], fields["unknown"], fields["reason"]) == (None, True, "unnamed")
