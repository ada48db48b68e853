"""The operator's page on the real nodes."""

import json

import pytest
from playwright.sync_api import expect
from tests.sorter.dashboard import session
from tests.sorter.dashboard.browsing import announced_url, browser, page  # noqa: F401
from tests.system.launching import wait_for

from brick_core.line_file import REFERENCE_LINE
from brick_perception.bundle import read_bundle, write_bundle
from brick_sorter.dashboard.lesson import Outcome
from brick_sorter.dashboard.teacher import Choice, Shelf, Taught


@pytest.fixture
def tablet(page):  # noqa: F811
    return page


def test_a_part_that_the_model_lacks_is_taught_and_sorted(tablet, launch, tmp_path):
    line, model = session.patient_line(tmp_path), session.model_without_the_part(tmp_path)
    parameters, score = tmp_path / "parameters.yaml", tmp_path / "score.json"
    parameters.write_text(
        json.dumps({"/**/belt": {"ros__parameters": {"only": session.PART, "pair_share": 0}}})
    )
    files = {"line": line, "model": model, "params_file": parameters, "score": score, "corrections": tmp_path}
    nodes = launch("sim", dashboard=0, lock_step="true", **files)
    session.watch_correct_and_teach(tablet, announced_url(lambda: nodes.log))

    conveyor = nodes.node("conveyor")
    conveyor.suspend()
    expect(tablet.locator("#banner")).to_contain_text("The conveyor does not answer")
    expect(tablet.locator("#health .lost", has_text="Conveyor")).to_be_visible()
    conveyor.resume()
    expect(tablet.locator("#state")).to_have_text("Running")

    assert nodes.interrupt() == 0, nodes.log
    assert "Traceback" not in nodes.log
    result = json.loads(score.read_text())
    assert result["right"] > 0
    assert result["missed"] == 0


def test_a_detector_that_starts_again_gets_the_taught_bundle(launch, tmp_path):
    shelf = Shelf(tmp_path, None)
    outcome = Outcome(corrections=1, labels=1, held_out=0, right_before=0, right_after=0, unexpected=[])
    taught = Taught(folder="taught-0123abcd", time_s=0, outcome=outcome)
    write_bundle(read_bundle(), shelf.path(taught))
    shelf.choose(Choice(current=taught))
    alone = {"camera": "false", "motion": "false", "model": ""}
    nodes = launch("sorter", line=REFERENCE_LINE, dashboard=0, corrections=tmp_path, **alone)
    for start in (1, 2):
        wait_for(lambda n=start: nodes.log.count("Loaded the shipped model") == n, lambda: nodes.log)
        wait_for(
            lambda: f"Loaded {shelf.current}" in nodes.log.rpartition("Loaded the shipped model")[2],
            lambda: nodes.log,
        )
        nodes.node("detector").kill()
