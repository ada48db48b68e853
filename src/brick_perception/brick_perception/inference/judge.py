"""Weighs the evidence on one object against what is expected, and gives probabilities."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from brick_core.catalogue import Catalogue, Part
from brick_core.colours import colours
from brick_core.detections import Candidate, Detection
from brick_core.selection import Expected
from brick_core.tracks import Box
from brick_perception.gallery import NO_OBJECT, STRANGER
from brick_perception.inference.recogniser import Evidence, Floats
from brick_perception.inference.sizes import Measurement, Sizes
from brick_perception.manifest import Manifest

MAX_CANDIDATES = 5
LEAST_CANDIDATE_SCORE = 0.01


class Verdict(NamedTuple):
    part: Part
    detection: Detection
    emptiness: float
    """The probability that this is bare belt or a hand."""
    strangeness: float
    """The probability that this is no LEGO part."""
    misfit: bool = False
    """It was measured, and has none of the part's outlines."""


class Judge:
    def __init__(
        self, labels: Sequence[str], catalogue: Catalogue, expected: Sequence[Expected], manifest: Manifest
    ) -> None:
        self._tuning = tuning = manifest.tuning
        self._palette = manifest.palette
        self._clear = np.array([colours()[code].alpha < 255 for code in self._palette])
        self._expected = expected
        parts = [*map(catalogue.find, labels), None]
        self.sizes = Sizes(parts, tuning)
        places = {label: place for place, label in enumerate(labels)}
        self._places = np.array([places[catalogue.get(entry.part.number).number] for entry in expected])
        self._empty = [places[label] for label in NO_OBJECT if label in places]
        self._strange = [*(place for place, label in enumerate(labels) if label.startswith(STRANGER)), -1]
        self._categories = np.unique([entry.part.category for entry in expected], return_inverse=True)[1]
        strangers = [
            tuning.stranger_prior if name.startswith(STRANGER) else tuning.distractor_prior for name in labels
        ]
        self._priors = np.array(
            [
                tuning.unexpected_prior * part.commonness if part else prior
                for part, prior in zip(parts, [*strangers, 1.0], strict=True)
            ]
        )
        self._priors[self._places] = [entry.prior for entry in expected]
        listed = [entry.colours for entry in expected]
        self._all_colours = frozenset().union(*listed) if all(listed) else frozenset()
        self._stand_ins = {code: self._nearest(code) for code in set().union(*listed)}
        self._colour_priors = np.array([self._colour_prior(entry) for entry in expected])

    def verdict(self, evidence: Evidence, box: Box, measured: Measurement | None = None) -> Verdict:
        colour_odds = _softmax(evidence.colour)
        priors = self._priors * self.sizes.likelihoods(measured) if measured else self._priors.copy()
        priors[self._places] *= self._colour_priors @ colour_odds
        beliefs = _softmax(evidence.shape + np.log(priors))
        scores = beliefs[self._places]
        ranked = np.argsort(-scores, kind="stable")[:MAX_CANDIDATES]
        by_category = np.bincount(self._categories, scores)
        best = ranked[0]
        part, unknown = self._expected[best].part, bool(scores[best] < self._tuning.known_score)
        # Among many doubtful look-alikes, the likeliest category may not be the likeliest part's.
        category = int(by_category.argmax())
        member = self._expected[int((self._categories == category).argmax())].part
        colour, colour_score = self._colour(colour_odds, None if unknown else best)
        candidates = tuple(
            Candidate(self._expected[index].part.number, float(scores[index]))
            for index in ranked
            if index == best or scores[index] >= LEAST_CANDIDATE_SCORE
        )
        detection = Detection(
            part=part.number,
            name=part.name,
            category=member.category,
            colour=colour,
            score=float(scores[best]),
            category_score=min(1.0, float(by_category[category])),
            unknown=unknown,
            candidates=candidates,
            box=box,
            colour_score=colour_score,
        )
        return Verdict(
            part, detection, float(beliefs[self._empty].sum()), float(beliefs[self._strange].sum())
        )

    def _colour(self, odds: Floats, index: int | None) -> tuple[str, float]:
        listed = self._all_colours if index is None else self._expected[index].colours
        codes = sorted(listed) or self._palette
        if listed:
            odds = odds[[self._stand_ins[code] for code in codes]] + 1e-12
        elif index is not None:
            odds = odds * self._colour_priors[index]
        return colours()[codes[int(odds.argmax())]].name, float(odds.max() / odds.sum())

    def _colour_prior(self, entry: Expected) -> Floats:
        likely = [self._stand_ins[code] for code in entry.colours]
        likely = likely or [
            place for place, code in enumerate(self._palette) if code in entry.part.usual_colours
        ]
        # A clear part takes another plastic, so it is doubly odd.
        prior = (self._tuning.odd_colour_prior if likely else 1.0) ** (1 + self._clear)
        prior[likely] = 1.0
        return prior

    def _nearest(self, code: int) -> int:
        """The place in the palette of this colour, or of the one that looks most like it."""
        if code in self._palette:
            return self._palette.index(code)
        looks = np.array([(*colours()[own].rgb, colours()[own].alpha) for own in (code, *self._palette)])
        return int(np.linalg.norm(looks[1:] - looks[0], axis=1).argmin())


def _softmax(logits: Floats) -> Floats:
    odds = np.exp(logits.astype(np.float64) - logits.max())
    return np.asarray(odds / odds.sum())
