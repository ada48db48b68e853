"""`brick sort --dashboard`, as an operator uses it."""

import json
import socket

import pytest
from playwright.sync_api import expect
from tests.sorter.dashboard import session
from tests.sorter.dashboard.browsing import Sort, announced_url

from brick_core.errors import InputError
from brick_sorter.commands import dashboard_options


def test_a_part_that_the_model_lacks_is_taught_and_sorted(page, tmp_path):
    line, model = session.patient_line(tmp_path), session.model_without_the_part(tmp_path)
    score = tmp_path / "score.json"
    with Sort(
        tmp_path, "sim", "--only", session.PART, "--line", line, "--model", model, "--score", score
    ) as sort:
        session.watch_correct_and_teach(page, announced_url(lambda: sort.log))
        assert sort.interrupt() == 0, sort.log
        expect(page.locator("#state")).to_have_text("No connection")
    assert json.loads(score.read_text())["right"] > 0
    assert "Traceback" not in sort.log


@pytest.mark.parametrize(
    ("port", "options", "message"),
    [(None, {"host": "0.0.0.0"}, "need --dashboard"), (70000, {}, "port"), (80, {"quota_mb": 0}, "quota_mb")],
)
def test_bad_options_are_refused(port, options, message):
    with pytest.raises(InputError, match=message):
        dashboard_options.settings(port, None, "all", **options)


def test_a_port_in_use_is_refused(serve):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="already in use"):
        serve(port=taken.getsockname()[1])
