import csv
import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from brick_conveyor.ledger import Ledger
from brick_core.errors import InputError
from brick_core.inventory import Item, read_inventory
from brick_core.sorting import Reason, SortEvent
from brick_sorter.cli import app

FORMULA = '=HYPERLINK("x")[bold]é'


def event(part, colour="Black", bin="pins", unknown=False):
    reason = Reason.TOO_CLOSE if bin == "reject" else Reason.SORTED
    return SortEvent(0, 1, bin, reason, 1, part, "", "pins", colour, 0.9, unknown)


@pytest.fixture
def ledger(tmp_path):
    path = tmp_path / "ledger.db"
    with Ledger(path) as first:
        first.add([event("2780")] * 3 + [event("2780", bin="reject"), event("2780", unknown=True)])
    with Ledger(path) as second:
        second.add(
            [event("32123b", "Yellow", "bushes")] * 2 + [event("32123b", "Light Bluish Grey", "bushes")]
        )
    Ledger(path).close()
    return path


def report(*arguments):
    result = CliRunner().invoke(app, ["report", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def rows(*arguments):
    return [tuple(json.loads(line).values()) for line in report(*arguments, "--json").splitlines()]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--by", "bin"], [("bushes", 3), ("pins", 4), ("reject", 1)]),
        (["--by", "part"], [("(unknown)", "", 1), ("2780", "", 4), ("32123b", "", 3)]),
        (["--by", "Color, reason", "--bin", "reject"], [("Black", "too_close", 1)]),
        (["--by", "bin", "--last-run"], [("bushes", 3)]),
        (["--by", "category", "--since", "2001-01-01 09:30"], [("pins", 8)]),
        (["--since", "2999-01-01"], []),
    ],
)
def test_counts(ledger, options, expected):
    assert rows(ledger, *options) == expected


@pytest.mark.parametrize(
    ("form", "bush"), [("bricklink", "4265c"), ("rebrickable", "32123b")], ids=["bricklink", "rebrickable"]
)
def test_shop_lists_hold_the_sorted_parts_under_the_shops_numbers(ledger, tmp_path, form, bush):
    report(ledger, "--format", form, "--out", tmp_path / "list")
    assert set(read_inventory(tmp_path / "list")) == {
        Item("2780", 0, 3),
        Item(bush, 14, 2),
        Item(bush, 71, 1),
    }


@pytest.mark.parametrize(
    ("kit", "expected"),
    [
        pytest.param("2780,0,3,f\n4265c,14,2,f\n4265c,71,1,f", [], id="complete, by other numbers"),
        pytest.param("2780,0,3,f\n32123b,14,1,f\n32123b,9999,2,f", [], id="any colour takes the rest"),
        pytest.param(
            "2780,0,2,f\n2780,0,2,t\n32123b,9999,3,f", [], id="spares are neither missing nor extra"
        ),
        pytest.param(
            "2780,0,5,f\n3705,0,1,f\n32123b,14,2,f",
            [
                ("2780", "Black", 2, 0, 1),
                ("3705", "Black", 1, 0, 0),
                ("32123b", "Light Bluish Grey", 0, 1, 0),
            ],
            id="missing and extra",
        ),
    ],
)
def test_kit(ledger, tmp_path, kit, expected):
    (tmp_path / "kit.csv").write_text(f"Part,Color,Quantity,Is Spare\n{kit}\n")
    assert [(row[0], row[2], *row[5:]) for row in rows(ledger, "--kit", tmp_path / "kit.csv")] == expected


def test_with_a_kit_a_shop_list_holds_what_is_missing(ledger, tmp_path):
    (tmp_path / "kit.csv").write_text("Part,Color,Quantity\n2780,0,5\n")
    assert "<MINQTY>2</MINQTY>" in report(ledger, "--kit", tmp_path / "kit.csv", "--format", "bricklink")


def test_a_label_stays_text(tmp_path):
    with Ledger(tmp_path / "ledger.db") as ledger:
        ledger.add([event(FORMULA, bin="@home")])
    report(tmp_path / "ledger.db", "--out", tmp_path / "counts.csv")
    with (tmp_path / "counts.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file))[1] == ["'@home", f"'{FORMULA}", "", "Black", "1"]
    assert FORMULA in report(tmp_path / "ledger.db")


def test_refusals(ledger, tmp_path):
    before = ledger.read_bytes()
    for arguments, message in (
        ([tmp_path / "none.db"], "no ledger"),
        ([ledger, "--by", "shape"], "'shape'"),
        ([ledger, "--bin", "pns"], "'pns'"),
        ([ledger, "--out", ledger], "would overwrite"),
    ):
        with pytest.raises(InputError, match=message):
            report(*arguments)
    assert ledger.read_bytes() == before
    assert not (tmp_path / "none.db").exists()


def test_it_runs_on_a_controller_alone(ledger):
    program = (
        "import sys; sys.modules.update(cv2=None, onnxruntime=None, torch=None, PIL=None, rosbags=None);"
        "import brick_conveyor.controller, brick_conveyor.drivers.hardware;"
        "from brick_sorter.cli import main; main()"
    )
    result = subprocess.run([sys.executable, "-c", program, "report", ledger], capture_output=True, text=True)
    assert "8 parts" in result.stdout, result.stderr
