"""`brick sort` and `brick check` as users run them, with the shipped model."""

import json
import signal
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from tests.perception.motion.test_real_videos import VIDEOS

BRICK = [sys.executable, "-c", "from brick_sorter.cli import main; main()"]
KEYS = {"part", "name", "category", "colour", "score", "category_score", "unknown", "candidates", "box"}
THREE_PARTS = ["sim", "--parts", "3", "--rate", "120", "--only", "3705,32498"]


def brick(*arguments, status=0):
    done = subprocess.run([*BRICK, *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stderr
    return done


def records(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bag")
    brick("record", *THREE_PARTS, "--seconds", "3.5", "--out", folder)
    return folder


def test_the_simulator_gives_records_a_score_and_a_ledger(tmp_path):
    done = brick(
        "sort", *THREE_PARTS, "--json", "--score", tmp_path / "s.json", "--ledger", tmp_path / "l.db"
    )
    assert [set(record) for record in records(done)] == [KEYS | {"id", "time", "bin", "reason"}] * 3
    score = json.loads((tmp_path / "s.json").read_text())
    assert (score["parts"], score["right"]) == (3, 3)
    assert "Simulated score" in done.stderr
    assert records(done)[0]["bin"] in brick("report", tmp_path / "l.db").stdout


def test_a_bag_is_sorted_by_its_own_line_and_meets_its_truth(bag):
    done = brick("sort", bag, "--expect", bag)
    assert "3 parts in 106 frames" in done.stdout
    assert "sorted" in done.stdout


def test_a_replay_passes_against_itself_and_fails_against_a_changed_run(bag, tmp_path):
    earlier = records(brick("sort", bag, "--json"))
    expected, junit = tmp_path / "run.jsonl", tmp_path / "junit.xml"
    expected.write_text("\n".join(map(json.dumps, earlier)))
    assert records(brick("sort", bag, "--json", "--expect", expected)) == earlier
    first, *others, last, _ = sorted(earlier, key=lambda record: record["time"])
    changed = [first | {"unknown": not first["unknown"]}, *others, last | {"bin": "elsewhere"}]
    expected.write_text("\n".join(map(json.dumps, changed)))
    brick("sort", bag, "--expect", expected, "--junit", junit, status=1)
    failures = [failure.get("type") for failure in ElementTree.parse(junit).iter("failure")]
    assert sorted(failures) == ["doubled", "renamed", "rerouted"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_run_with_every_part_accounted_for(number):
    command = [*BRICK, "sort", "sim", "--parts", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        process.send_signal(number)
        rest, errors = process.stdout.readlines(), process.stderr.read()
    assert process.returncode == 128 + number
    assert json.loads(rest[-1])["reason"] == "interrupted"
    assert "Traceback" not in errors


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere.mp4"], "does not exist"),
        (["sim:slow"], "sim:fast"),
        (["sim", "--line", "nowhere.yaml"], "nowhere.yaml"),
        (["sim", "--driver", "hardware"], "cannot drive hardware"),
        (["sim", "--junit", "x.xml"], "--expect"),
        (["sim:fast", "--ledger", "x.db"], "needs --line"),
        (["x.mp4", "--seed", "1"], "do not apply"),
    ],
)
def test_bad_input_gets_one_message(arguments, message):
    done = brick("sort", *arguments, "--json", status=2)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert message in done.stderr


@pytest.mark.parametrize(("name", "count"), VIDEOS.items())
def test_real_recordings_are_counted(real_data, name, count):
    found = records(brick("sort", real_data / "videos" / name, "--json"))
    assert [set(record) for record in found] == [KEYS | {"id", "time"}] * count


def test_real_bags_without_pictures_are_refused(real_data):
    for pattern, message in (("no-camera-*", "Its topics"), ("truncated-images-*", "Error")):
        bags = sorted((real_data / "bags").glob(pattern))
        assert bags
        for each in bags:
            assert message in brick("sort", each, status=2).stderr


def test_check_passes_the_simulator_and_fails_a_missing_camera():
    findings = {finding["check"]: finding["status"] for finding in records(brick("check", "sim", "--json"))}
    assert {findings[check] for check in ("camera", "exposure", "focus", "model", "gate pins")} == {"ok"}
    camera = records(brick("check", "nowhere.mp4", "--json", status=1))[0]
    assert (camera["check"], camera["status"]) == ("camera", "failed")
