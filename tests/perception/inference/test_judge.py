import numpy as np
import pytest

from brick_core.catalogue import Catalogue, shipped_catalogue
from brick_core.selection import select
from brick_core.tracks import Box
from brick_perception.inference.judge import Judge
from brick_perception.inference.recogniser import Evidence
from brick_perception.manifest import Manifest

GREY, RED, CLEAR = 71, 4, 47


@pytest.mark.parametrize(
    ("usual", "rival", "colour"),
    [((GREY,), RED, "Red"), ((GREY,), CLEAR, "Light Bluish Grey"), ((), CLEAR, "Trans Clear")],
)
def test_a_clear_colour_needs_more_evidence_than_another_odd_one(usual, rival, colour):
    catalogue = Catalogue(
        parts=(shipped_catalogue().get("32073").model_copy(update={"usual_colours": usual}),)
    )
    manifest = Manifest(kind="fast", colours=(GREY, rival))
    judge = Judge(["32073"], catalogue, select("all", catalogue), manifest)
    evidence = Evidence(np.array([20.0, 0]), np.log([1, 30]))
    assert judge.verdict(evidence, Box(0, 0, 9, 9)).detection.colour == colour
