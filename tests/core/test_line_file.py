from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brick_conveyor.margins import timing_problems
from brick_conveyor.routing import check_routes
from brick_core import line_file, wiring
from brick_core.catalogue import shipped_catalogue
from brick_core.documents import Section
from brick_core.errors import InputError
from brick_core.line_file import REFERENCE_LINE, load_line, reference_line

ROOT = Path(__file__).parents[2]
REFERENCE = REFERENCE_LINE.read_text()
WIRED = (ROOT / "launch/lines/servo-gates.yaml").read_text()


def load(tmp_path, data):
    path = tmp_path / "line.yaml"
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return load_line(path)


@pytest.mark.parametrize(
    "path", [REFERENCE_LINE, *sorted(ROOT.glob("launch/lines/*.yaml"))], ids=lambda path: path.stem
)
def test_shipped_lines_are_sound(path):
    line = load_line(path)
    check_routes(line, shipped_catalogue())
    assert timing_problems(line) == []


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(REFERENCE.encode("utf-8-sig"), id="BOM"),
        pytest.param(REFERENCE.replace("\n", "\r\n").encode("utf-16"), id="CRLF and UTF-16"),
        pytest.param(REFERENCE.replace("0.00025", "25e-5").replace("0.14", "'.14'"), id="other numbers"),
        pytest.param(REFERENCE.replace("[pins]", "pins"), id="one name for a list"),
        pytest.param(
            REFERENCE + "bins:\n#  pins: {capacity: 5}\n", id="a block with all its keys commented out"
        ),
    ],
)
def test_a_file_as_people_save_it(tmp_path, data):
    assert load(tmp_path, data) == reference_line()


def test_names_are_never_guessed_at(tmp_path):
    text = REFERENCE.replace("categories: [pins]", "parts: [3705, 0123, 3e5, 4265C]").replace(
        "bin: pins", "bin: no"
    )
    route = load(tmp_path, text).routes[2]
    assert (route.bin, route.parts) == ("no", ("3705", "0123", "3e5", "4265C"))


def test_the_calibration_is_found_beside_the_file(tmp_path):
    line = load(tmp_path, WIRED)
    with pytest.raises(InputError, match=r"calibration\.yaml"):
        line.read_calibration()
    reference_line().read_calibration().save(tmp_path / "calibration.yaml")
    assert line.read_calibration() == reference_line().read_calibration()


REFUSED = {
    "misspelt key": (
        "speed_mps: 0.15",
        "sped_mps: 0.15",
        "belt: unknown key 'sped_mps'. Did you mean 'speed_mps'",
    ),
    "missing key": ("driver: hardware", "", "driver: this key is missing"),
    "repeated key": (
        "driver: hardware",
        "driver: hardware\ndriver: sim",
        r"line \d+: 'driver' is given twice",
    ),
    "bin with no gate": ("{bin: pins, cat", "{bin: pin, cat", r"routes\[1\].bin: nothing serves a bin 'pin'"),
    "gate upstream": ("x_m: 0.45", "x_m: -0.3", r"gates\[0\].x_m: the gate is upstream"),
    "gate past the end": ("x_m: 0.75", "x_m: 0.95", r"gates\[2\].x_m: the gate is past"),
    "gates overlap": ("x_m: 0.6}", "x_m: 0.46}", "'beams' and 'pins' are within reach_m"),
    "millimetres": ("width_m: 0.14", "width_m: 140", "belt.width_m: .*not 140"),
    "decimal comma": ("move_s: 0.15", "move_s: 0,15", r": mechanism\.move_s: .*not '0,15'"),
    "not a number": ("move_s: 0.15", "move_s: nan", "move_s"),
    "an empty list would take everything": (
        "categories: [pins]",
        "categories: []",
        r"routes\[1\].categories",
    ),
    "so would a blank one": ("categories: [pins]", "categories: ", r"routes\[1\].categories"),
    "overflow loop": ("overflow: reject", "overflow: pins", "bins.pins.overflow: it leads back"),
    "pin used twice": ("a_pin: 20", "a_pin: 23", "GPIO 23 is used twice"),
    "channel used twice": ("channel: 2", "channel: 1", "channel 1 of PCA9685 0x40 on bus 1 is used twice"),
    "gate not wired": ("    axles: {kind", "    #", "no device is given for 'axles'"),
    "newer format": ("version: 1", "version: 2", "version"),
    "tab": ("  kind: gates", "\tkind: gates", r"line \d+: indent with spaces"),
    "unknown kind": ("kind: gates", "kind: flaps", "mechanism: 'kind' is one of 'gates', .*not 'flaps'"),
    "alias": ("rest_us: 1000", "rest_us: *rest", "aliases .* are not read"),
    "code": ("version: 1", "version: !!python/name:os.getcwd", "line 3"),
    "too deep": ("version: 1", "version: " + "[" * 5000, "nested too deeply"),
    "too large": ("version: 1", "#" * 300_000, "limit of 256 KiB"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_mistake_is_refused_by_name(tmp_path, case):
    old, new, message = REFUSED[case]
    with pytest.raises(InputError, match=message):
        load(tmp_path, WIRED.replace(old, new))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    start=st.integers(0, len(WIRED)),
    length=st.integers(0, 30),
    text=st.lists(
        st.sampled_from([*"[]{}:,-?&!|>'\"\n\0 1", "!!bool ", "!!int ", "!!timestamp ", "!!set ", "null"]),
        max_size=4,
    ),
)
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, start, length, text):
    with suppress(InputError):
        assert load(
            tmp_path_factory.getbasetemp(), WIRED[:start] + "".join(text) + WIRED[start + length :]
        ).routes


def test_every_key_is_documented():
    manual = (ROOT / "docs/line-file.md").read_text()
    sections = [
        each for module in (line_file, wiring) for each in vars(module).values() if isinstance(each, type)
    ]
    keys = {key for section in sections if issubclass(section, Section) for key in section.model_fields}
    assert {key for key in keys if f"{key}`" not in manual} == set()
