from collections import Counter

import numpy as np
import pytest

from brick_core.catalogue import PAPER_PAIRS, TRAYS, Catalogue, shipped_catalogue
from brick_core.colours import COMMON, colours, find_colour
from brick_core.errors import InputError
from brick_core.outline import measure_outline

CATALOGUE = shipped_catalogue()


@pytest.mark.parametrize(
    ("given", "number"),
    [
        ("3023", "3023b"),
        ("3023B.DAT", "3023b"),
        ("94925", "4019"),
        ("3647", "10928"),
        ("4864a", "4864b"),
        ("2555", "15712"),
        ("61332", "2780"),
        ("6562", "3749"),
        ("4265c", "32123b"),
        ("6538c", "59443"),
        ("4073", "6141"),
    ],
)
def test_mould_variants_and_shop_numbers_are_one_part(given, number):
    assert CATALOGUE.get(given).number == number


def test_no_number_names_two_parts():
    assert max(Counter(number for part in CATALOGUE.parts for number in part.numbers).values()) == 1


def test_the_papers_parts_fill_the_seven_trays():
    parts = {CATALOGUE.get(number) for number, _ in PAPER_PAIRS}
    assert (len(set(PAPER_PAIRS)), len(parts)) == (76, 71)
    assert {part.category for part in parts} == set(TRAYS)


def test_every_part_has_a_size_and_resting_poses():
    assert len(CATALOGUE.parts) >= 250
    for part in CATALOGUE.parts:
        assert part.size_mm
        assert sum(pose.probability for pose in part.poses) == pytest.approx(1, abs=0.01)


def test_every_photographed_part_is_known(real_data):
    labels = [path.name for path in real_data.glob("photos/*/*") if path.is_dir()]
    assert labels
    assert [label for label in labels if CATALOGUE.find(label) is None] == []


def test_an_unknown_number_is_refused_with_the_nearest():
    with pytest.raises(InputError, match=r"'32524x'.*nearest known numbers are 32524"):
        CATALOGUE.get("32524x")


def test_json_round_trip():
    assert Catalogue.model_validate_json(CATALOGUE.to_json()).parts == CATALOGUE.parts


@pytest.mark.parametrize(
    ("name", "code"),
    [("Light Bluish Gray", 71), ("light_bluish_grey", 71), ("Trans-Clear", 47), (4, 4), ("Dark Purple", 85)],
)
def test_colours_are_found_as_people_spell_them(name, code):
    assert find_colour(name).code == code


def test_common_colours_have_distinct_shop_ids():
    common = [colours()[code] for code in COMMON]
    assert len({colour.bricklink_id for colour in common} - {None}) == len(common)
    assert len({colour.rebrickable_id for colour in common} - {None}) == len(common)


@pytest.mark.parametrize("yaw", [-1.2, 0.0, 0.4, 1.5])
def test_outline_of_a_turned_rectangle(yaw):
    turn = np.array([[np.cos(yaw), np.sin(yaw)], [-np.sin(yaw), np.cos(yaw)]])
    corners = np.array([(-4, -3), (4, -3), (4, 3), (-4, 3)]) @ turn + (10, 20)
    assert measure_outline(corners) == pytest.approx((10, 20, yaw, 8, 6, 10, 6))
