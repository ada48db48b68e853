import cv2
import numpy as np
import pytest

from brick_core.tracks import Box
from brick_perception.inference.instances import Instance
from brick_perception.inference.silhouette import whole

PART = Box(30, 30, 100, 40)


def belt(colour):
    image = np.random.default_rng(0).normal(190, 3, (110, 170, 3)).astype(np.uint8)
    image[30:70, 30:130] = colour
    return image


@pytest.mark.parametrize(
    "colour", [(30, 30, 30), (30, 30, 200), (240, 240, 240)], ids=["black", "red", "white"]
)
def test_shadow_and_neighbour_are_left_out(colour):
    image = belt(colour)
    image[70:78, 34:134] = 140
    image[84:, 100:160] = 20
    assert whole(image, Box(30, 30, 104, 58), []).box == pytest.approx(PART, abs=2)


def test_the_finder_outlines_a_part_that_has_no_contrast():
    mask = np.ones((28, 28), np.float32)
    halves = [Instance(Box(30, 30, 50, 40), 0.9, mask), Instance(Box(80, 30, 50, 40), 0.6, mask)]
    one = whole(belt(190), PART, halves)
    assert (one.box, one.score, one.area) == (PART, 0.9, 4000)


def test_nothing_seen_gives_the_track_s_box_and_no_mask():
    one = whole(belt(190), PART, [])
    assert (one.box, one.score, one.small_mask) == (PART, 0, None)


@pytest.mark.parametrize(
    ("found", "outlined"),
    [(PART, PART), (Box(30, 30, 50, 40), Box(30, 30, 100, 50))],
    ids=["all of it", "half of it"],
)
def test_a_grey_part_loses_its_shadow_if_the_finder_has_all_of_it(found, outlined):
    image = belt(140)
    image[70:80, 30:130] = 135
    one = whole(image, Box(30, 30, 100, 50), [Instance(found, 0.9, np.ones((28, 28), np.float32))])
    assert one.box == pytest.approx(outlined, abs=2)


def test_a_rail_that_the_crop_cuts_short_is_left_out():
    image = belt(30)[18:82, 20:140]
    image[:4] = 60
    part = Box(10, 12, 100, 40)
    assert whole(image, part, []).box == pytest.approx(part, abs=2)


def test_the_finder_keeps_an_end_that_is_as_pale_as_the_shadow():
    image = belt(90)
    image[30:70, 110:130] = image[70:78, 30:100] = 125
    one = whole(image, Box(30, 30, 100, 48), [Instance(PART, 0.9, np.ones((28, 28), np.float32))])
    assert one.box == pytest.approx(PART, abs=2)


def test_a_grey_part_loses_a_soft_shadow_with_no_help_from_the_finder():
    shadow = np.ones((110, 170, 1), np.float32)
    shadow[40:82, 40:142] = 0.7
    image = (belt(190) * cv2.GaussianBlur(shadow, (0, 0), 4)[..., None]).astype(np.uint8)
    image[30:70, 30:130] = 155
    assert whole(image, Box(30, 30, 112, 52), []).box == pytest.approx(PART, abs=2)


def test_a_highlight_is_not_taken_for_a_blurred_part_s_outline():
    image = cv2.GaussianBlur(belt(140), (0, 0), 3)
    image[42:58:2, 60:100] = 180
    assert whole(image, PART, []).box == pytest.approx(PART, abs=4)
