"""From drawings to bricks."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from tests.assembly import leocad
from tests.assembly.drawings import BACK, BASE, BELOW, BLUE, FRONT, GREEN, GREY, RED, WHITE, YELLOW, drawing

from brick_assembly.bricks import Brick, flat
from brick_assembly.drawing import Ink
from brick_assembly.generating.booklet import make_booklet
from brick_assembly.learning import train_proposer
from brick_assembly.reading.booklet import BookletReader
from brick_assembly.reading.proposals import Proposals
from brick_assembly.reading.step import no_proposals, read_pair
from brick_assembly.scoring import aligned, score
from brick_perception.images import decode_image

BRIDGE = Brick("3010", YELLOW, (0, 4, 0), 1)
STEPS = {
    "on top": ([], [Brick("3001", RED, (2, 1, 2), 0)], {}),
    "a slope and a tile": ([], [Brick("3039", RED, (4, 1, 0), 1), Brick("3069b", GREEN, (0, 1, 3), 0)], {}),
    "one on another": ([], [Brick("3003", RED, (3, 1, 2), 0), Brick("3023", GREEN, (3, 4, 2), 1)], {}),
    "two of a colour": ([], [Brick("3004", BLUE, (2, 1, 0), 0), Brick("3004", BLUE, (4, 1, 0), 0)], {}),
    "below": ([], [Brick("3022", RED, (2, -1, 1), 0)], {"view": BELOW}),
    "between": ([BRIDGE], [Brick("3004", RED, (0, 1, 3), 0)], {}),
    "turned": ([], [Brick("3622", RED, (3, 1, 0), 0)], {"view": BACK}),
    "in perspective": ([], [Brick("3010", RED, (5, 1, 0), 1)], {"view": replace(FRONT, spread=1 / 800)}),
    "white on white": ([], [Brick("3003", WHITE, (5, 1, 0), 0)], {"paper": (255, 255, 255)}),
    "lit from the other side": (
        [],
        [Brick("3003", GREY, (3, 1, 2), 0)],
        {"ink": Ink((1, 0.95, 0.7, 0.8, 0.5))},
    ),
    "nothing": ([], [], {}),
}


@pytest.mark.parametrize(("also", "added", "style"), STEPS.values(), ids=STEPS)
def test_a_step_is_read(also, added, style, propose):
    known = BASE + also
    reading = read_pair(drawing(known), drawing(known + added, **style), known, propose)
    assert reading.explained
    assert set(reading.added) == set(added)


def test_a_large_drawing_is_searched_at_a_smaller_size(propose):
    booklet = make_booklet(7, 20)
    last, panel = booklet.panels[1:3]
    before, after = (decode_image(booklet.picture(each)) for each in (last, panel))
    large = [cv2.resize(each, None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC) for each in (before, after)]
    reading = read_pair(*large, panel.bricks[: -len(panel.added)], propose)
    assert set(reading.added) == set(panel.added)
    assert reading.scene.camera.scale == pytest.approx(2, abs=0.1)
    assert reading.scene.evidence.figure.zoom < 0.7


# A generated booklet's seed, and the step's number.
HARD_STEPS = {
    "first, with more studs than edges": (2_000_098, 1),
    "first, with its lowest brick half hidden": (2_000_065, 1),
    "a wrong camera fits the known bricks best": (2_000_080, 9),
    "dark lines on dark red": (2_000_068, 3),
    "a seam one stud long": (2_000_021, 10),
    "a plate from below, which a tile resembles": (2_000_041, 9),
    "a brick whose side a slope would fit": (2_000_097, 5),
    "on a symmetric model that was last seen from behind": (2_000_092, 4),
}


@pytest.mark.parametrize(("seed", "number"), HARD_STEPS.values(), ids=HARD_STEPS)
def test_a_hard_step_is_read(seed, number, propose):
    booklet = make_booklet(seed)
    last, panel = booklet.panels[max(number - 2, 0)], booklet.panels[number - 1]
    before, after = (decode_image(booklet.picture(each)) for each in (last, panel))
    reading = read_pair(before, after, panel.bricks[: -len(panel.added)], propose)
    assert reading.explained
    assert set(reading.added) == set(panel.added)


@pytest.mark.parametrize("half", ["network", "compare"])
def test_each_half_finds_a_plain_brick_alone(half, propose):
    added = [Brick("3001", RED, (2, 1, 2), 0)]
    propose, compare = (propose, False) if half == "network" else (no_proposals, True)
    assert read_pair(drawing(BASE), drawing(BASE + added), BASE, propose, compare=compare).added == added


# A wall, and under its roof a brick of which only the front can be seen.
WALL = [
    *BASE[:1],
    Brick("3004", BLUE, (0, 1, 3), 0),
    Brick("3004", BLUE, (4, 1, 3), 0),
    Brick("3032", YELLOW, (0, 4, 0), 0),
]
DEEP = Brick("3003", RED, (2, 1, 2), 0)


def test_a_hidden_length_is_called_doubtful(propose):
    reading = read_pair(drawing(WALL), drawing([*WALL, DEEP]), WALL, propose)
    (guess,) = reading.added
    assert {DEEP, Brick("3004", RED, (2, 1, 3), 0)} <= {guess, *reading.lookalikes[guess]}


def read(pages):
    reader = BookletReader(no_proposals)
    reader.read(pages)
    return reader


def test_a_later_view_revises_a_step():
    steps = [drawing(WALL[:1]), drawing(WALL[:3]), drawing(WALL), drawing([*WALL, DEEP])]
    truth = [*WALL, DEEP]
    assert DEEP not in flat(read(steps).model)
    truth.append(Brick("3004", GREEN, (0, 5, 0), 0))
    reader = read([*steps, drawing(truth), drawing(truth, replace(BACK, pitch_rad=0.28))])
    assert set(flat(reader.model)) == set(truth)
    assert (reader.steps[3].added, reader.steps[3].revised_by) == ([DEEP], [6])


TOWER = [*BASE, Brick("3001", RED, (2, 1, 2), 0), Brick("3022", GREEN, (4, 4, 2), 0)]


@pytest.mark.parametrize("order", [(1, 2, 3, 4), (1, 3, 2, 4)], ids=["along rows", "down columns"])
def test_steps_on_a_page_are_put_in_order(order):
    a, b, c, d = (drawing(TOWER[:count]) for count in order)
    assert read([np.vstack([np.hstack([a, b]), np.hstack([c, d])])]).model == [[brick] for brick in TOWER]


def test_steps_in_panels_are_found():
    panels = [
        cv2.copyMakeBorder(drawing(TOWER[:count]), *[30] * 4, cv2.BORDER_CONSTANT, value=(255,) * 3)
        for count in (1, 2)
    ]
    assert flat(read([np.hstack(panels)]).model) == BASE


def test_an_unexplained_step_is_named_and_reading_goes_on():
    spoilt = cv2.circle(drawing(TOWER[:3]), (200, 150), 25, (255, 0, 255), cv2.FILLED)
    reader = read([drawing([]), drawing(BASE), spoilt, drawing(TOWER)])
    assert [(step.number, step.page) for step in reader.unexplained] == [(2, 3)]
    assert reader.bare_pages == [1]
    assert score(aligned(flat(reader.model), TOWER), TOWER).model_exact


@pytest.mark.skipif(not leocad.available(), reason=leocad.NEEDS)
def test_leocad_draws_our_model_and_we_read_its_drawings(booklet, tmp_path, propose):
    pictures, exact = leocad.draw_steps(booklet, tmp_path), 0
    for panel, before, after in zip(booklet.panels, [None, *pictures], pictures, strict=False):
        exact += len(
            score(
                read_pair(before, after, panel.bricks[: -len(panel.added)], propose).added, panel.added
            ).exact
        )
    assert exact >= 0.9 * len(flat(booklet.steps))


def test_training_gives_a_network_that_the_reader_loads(tmp_path):
    path = train_proposer(tmp_path / "run", booklets=1, steps=1)
    assert path.stat().st_size < 6e6
    assert read_pair(drawing(BASE), drawing(TOWER[:3]), BASE, Proposals(path)).added == TOWER[2:3]
