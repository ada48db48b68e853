"""Replay in lock-step."""

import json
import time
from xml.etree import ElementTree

import pytest
from tests.system.launching import brick, read_records

from brick_core.tracks import Frame


@pytest.fixture(scope="module")
def earlier_run(bag):
    return brick("sort", bag, "--json")


def test_replay_waits_for_a_slow_start_and_agrees_with_brick_sort(launch, bag, earlier_run, tmp_path):
    expect, output = tmp_path / "expected.jsonl", tmp_path / "records.jsonl"
    expect.write_text(earlier_run)
    replay = launch("replay", bag=bag, expect=expect, output=output)
    detector = replay.node("detector")
    detector.suspend()
    time.sleep(4)
    detector.resume()
    assert replay.wait() == 0, replay.log
    records = read_records(output.read_text())
    assert records == read_records(earlier_run)
    assert len(records) == 3
    assert all("bin" in record for record in records)


def test_a_difference_fails_the_replay_and_is_in_the_junit_report(launch, bag, earlier_run, tmp_path):
    first, *others = read_records(earlier_run)
    expect, junit = tmp_path / "expected.jsonl", tmp_path / "junit.xml"
    expect.write_text("\n".join(map(json.dumps, [first | {"bin": "elsewhere"}, *others])))
    replay = launch("replay", bag=bag, expect=expect, junit=junit)
    assert replay.wait() == 1
    assert "rerouted" in replay.log
    assert [failure.get("type") for failure in ElementTree.parse(junit).iter("failure")] == ["rerouted"]


def test_a_bag_with_no_line_is_named_without_a_conveyor(launch, record, film, tmp_path):
    bag, output = record(film), tmp_path / "records.jsonl"
    replay = launch("replay", bag=bag, output=output)
    assert replay.wait() == 0, replay.log
    assert read_records(output.read_text()) == read_records(brick("sort", bag, "--json"))


def test_a_looped_bag_voids_its_parts_on_the_belt_and_reuses_no_id(
    launch, record, film, small_line, tmp_path
):
    bag, output = record([*film, *film], small_line), tmp_path / "records.jsonl"
    replay = launch("replay", bag=bag, output=output)
    assert replay.wait() == 0, replay.log
    records = read_records(output.read_text(), ids=True)
    assert len({record["id"] for record in records}) == len(records) == 6
    assert "interrupted" in [record["reason"] for record in records[:3]]
    assert "interrupted" not in [record["reason"] for record in records[3:]]
    assert read_records(output.read_text()) == read_records(brick("sort", bag, "--json"))


def test_a_frame_size_that_the_calibration_does_not_fit_is_refused(launch, record, film, small_line):
    bag = record([Frame(frame.image[:200], frame.stamp_ns) for frame in film[:5]], small_line)
    replay = launch("replay", bag=bag)
    assert replay.wait() == 2
    assert "640x200" in replay.log
    assert "Traceback" not in replay.log


def test_a_node_that_dies_fails_the_replay(launch, bag):
    replay = launch("replay", bag=bag, real_time=True)
    replay.wait_for_log("The line is running")
    replay.node("motion").kill()
    assert replay.wait() == 1


@pytest.mark.parametrize(
    ("pattern", "words"),
    [("no-camera-*", "has no image topic. Its topics: /"), ("truncated-images-*", "truncated")],
)
def test_real_bags_that_cannot_be_used_are_refused(launch, real_data, pattern, words):
    replay = launch("replay", bag=min((real_data / "bags").glob(pattern)))
    assert replay.wait() == 2
    assert words in replay.log
    assert "Traceback" not in replay.log
