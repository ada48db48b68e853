import json

import pytest
from typer.testing import CliRunner

from brick_core.calibration import load_calibration
from brick_core.errors import InputError
from brick_sorter.cli import app
from brick_sorter.sim.settings import TRUE_CALIBRATION


def calibrate(*arguments):
    return CliRunner().invoke(app, ["calibrate", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize("way", [[], ["--part", "3708"]], ids=["board", "part"])
def test_the_simulated_camera_is_found_within_a_millimetre(tmp_path, way):
    record = json.loads(calibrate("sim:fast", *way, "--out", tmp_path / "c.yaml", "--json").stdout)
    assert (record["mm_per_pixel"], record["travel_deg"]) == (
        pytest.approx(0.25, rel=0.005),
        pytest.approx(0, abs=0.2),
    )
    corners = [(0, 0), (1280, 720)]
    found = load_calibration(tmp_path / "c.yaml").to_metres(corners)
    assert found == pytest.approx(TRUE_CALIBRATION.to_metres(corners), abs=0.001)


def test_a_file_is_replaced_only_when_asked(tmp_path):
    file = tmp_path / "kept.pdf"
    file.write_text("mine")
    for arguments in (["sim", "--out", file], ["--print", file]):
        with pytest.raises(InputError, match="--overwrite"):
            calibrate(*arguments)
    assert file.read_text() == "mine"
    calibrate("--print", file, "--overwrite")
    assert file.read_bytes().startswith(b"%PDF")
