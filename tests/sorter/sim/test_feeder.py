from itertools import combinations, pairwise

import numpy as np
import pytest

from brick_core.catalogue import PAPER_PAIRS
from brick_core.errors import InputError
from brick_sorter.sim.feeder import Feeder
from brick_sorter.sim.settings import VIEW_HALF_LENGTH_M, sim_settings


def feed(belt="sim", level=1.0, **changes):
    feeder, parts, travel_m = Feeder(sim_settings(belt, **changes)), [], 0.0
    while not feeder.empty:
        travel_m += 0.01
        for part in feeder.feed(travel_m, 0.01 * level):
            assert part.extent(travel_m).x_max < -VIEW_HALF_LENGTH_M
            parts.append(part)
    return parts, travel_m


def distance_m(one, other):
    """From the corners of each outline to the edges of the other."""
    outlines = [part.shape_m + np.array([part.x_m, part.y_m]) for part in (one, other)]
    distances = []
    for corners, outline in (outlines, outlines[::-1]):
        step, offset = np.roll(outline, -1, axis=0) - outline, corners[:, None] - outline
        share = np.clip((offset * step).sum(axis=2) / (step**2).sum(axis=1), 0, 1)
        distances.append(np.linalg.norm(offset - share[..., None] * step, axis=2).min())
    return min(distances)


def test_the_reference_line_is_fed_as_specified():
    parts, travel_m = feed(parts=3000)
    assert len(parts) / (travel_m / 0.2 / 60) == pytest.approx(60, rel=0.04)
    assert {(part.sprite.part, part.sprite.colour) for part in parts} == set(PAPER_PAIRS)
    assert np.mean([not part.separable for part in parts]) == pytest.approx(0.02, abs=0.008)
    assert max(max(-part.extent(0).y_min, part.extent(0).y_max) for part in parts) <= 0.07
    for ahead, behind in pairwise(parts):
        if ahead.separable or behind.separable:
            assert ahead.extent(0).x_min - behind.extent(0).x_max >= 0.06 - 1e-9


def test_touching_parts_touch():
    parts, _ = feed(parts=120, pair_share=1)
    pairs = [(ahead, behind) for ahead, behind in pairwise(parts) if behind.touches == ahead.id]
    assert 15 < len(pairs) < 45
    assert max(distance_m(*pair) for pair in pairs) < 1e-6


def test_the_fast_belt_is_fed_as_specified():
    parts, travel_m = feed("sim:fast", parts=1000)
    assert len(parts) / (travel_m / 0.4 / 60) == pytest.approx(600, rel=0.08)
    near = [pair for pair in combinations(parts[:120], 2) if abs(pair[0].x_m - pair[1].x_m) < 0.14]
    assert 0.01 <= min(distance_m(*pair) for pair in near) < 0.012


def test_a_slower_feeder_widens_the_gaps():
    assert feed(parts=50, level=0.5)[1] == pytest.approx(2 * feed(parts=50)[1], rel=0.01)


def test_the_seed_decides_everything():
    runs = [[(part.sprite, part.x_m, part.y_m) for part in feed(parts=9, seed=seed)[0]] for seed in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]


def test_parts_can_be_chosen():
    assert {part.sprite.part for part in feed(parts=30, only="3705, 32123B")[0]} == {"3705", "32123b"}


@pytest.mark.parametrize(
    ("belt", "changes", "message"),
    [
        ("sim:slow", {}, "sim or sim:fast"),
        ("sim", {"parts": -1}, "parts"),
        ("sim", {"speed_variation": float("nan")}, "speed_variation"),
        ("sim", {"only": "3001"}, "no sprite of 3001"),
        ("sim", {"sprites": __file__}, "sprite pack"),
    ],
)
def test_bad_settings_are_refused(belt, changes, message):
    with pytest.raises(InputError, match=message):
        feed(belt, **changes)
