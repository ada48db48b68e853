import pytest

from brick_conveyor.margins import timing_problems
from brick_conveyor.routing import Router, check_routes
from brick_core.catalogue import Catalogue, Part
from brick_core.detections import Candidate
from brick_core.errors import InputError

ROUTES = [
    {"bin": "gears", "parts": ["4265C", 3705]},
    {"bin": "axles", "categories": "Pins", "colours": ["light bluish gray", 4]},
    {"bin": "pins", "categories": ["pins"]},
]
DOUBTFUL = {"unknown": True, "score": 0.5}


@pytest.mark.parametrize(
    ("seen", "expected"),
    [
        pytest.param({"part": "3705"}, ("gears", "sorted"), id="by part"),
        pytest.param({"part": "32123b"}, ("gears", "sorted"), id="by another number of the part"),
        pytest.param({"colour": "Light Bluish Grey"}, ("axles", "sorted"), id="by colour name"),
        pytest.param({"colour": "Red"}, ("axles", "sorted"), id="by colour code"),
        pytest.param({}, ("pins", "sorted"), id="by category"),
        pytest.param(DOUBTFUL, ("pins", "sorted"), id="number in doubt, category sure"),
        pytest.param(DOUBTFUL | {"category_score": 0.6}, ("reject", "unknown"), id="category in doubt"),
        pytest.param(DOUBTFUL | {"part": "3705"}, ("reject", "unknown"), id="a guess fits no route by part"),
        pytest.param(
            DOUBTFUL | {"candidates": (Candidate("2780", 0.5), Candidate("3705", 0.4))},
            ("reject", "unknown"),
            id="an earlier route may own it",
        ),
        pytest.param({"colour_score": 0.4}, ("reject", "unknown"), id="colour in doubt"),
        pytest.param({"part": "3705", "colour_score": 0.4}, ("gears", "sorted"), id="colour does not matter"),
        pytest.param({"category": "plates"}, ("reject", "no_route"), id="no route"),
    ],
)
def test_routes(new_line, new_detection, seen, expected):
    assert Router(new_line(routes=ROUTES)).route([new_detection(**seen)]) == expected


def test_a_route_with_no_lists_takes_every_named_part_and_no_stranger(new_line, new_detection):
    router = Router(new_line(routes=[{"bin": "pins"}]))
    assert router.route([new_detection("plates")]).bin == "pins"
    assert router.route([new_detection(unknown=True, category_score=0.2)]).bin == "reject"


@pytest.mark.parametrize(
    ("route", "message"),
    [({"parts": "37055"}, "3705"), ({"categories": "axels"}, "Try axles"), ({"colours": "blak"}, "'blak'")],
)
def test_a_route_to_nothing_is_refused(new_line, route, message):
    taught = Catalogue(parts=(Part(number="screw", name="screw", category="hardware"),))
    routes = [{"bin": "pins", "parts": "screw", "categories": "hardware"}, {"bin": "pins"} | route]
    with pytest.raises(InputError, match=rf"routes\[1\].*{message}"):
        check_routes(new_line(routes=routes), taught)


def test_timing_margins(new_line, kind):
    assert timing_problems(new_line(kind)) == []
    assert "too late for" in timing_problems(new_line(kind), answer_s=6)[0]
