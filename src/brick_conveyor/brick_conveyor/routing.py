"""Which bin a part belongs in, by the line file's routes."""

import difflib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from brick_core.catalogue import Catalogue, plain_number, shipped_catalogue
from brick_core.colours import find_colour, get_colour
from brick_core.detections import Detection
from brick_core.errors import InputError
from brick_core.line_file import Line
from brick_core.sorting import REJECT, Reason


class Verdict(NamedTuple):
    bin: str
    reason: Reason


def rejected(reason: Reason) -> Verdict:
    return Verdict(REJECT, reason)


class _Rule(NamedTuple):
    bin: str
    parts: frozenset[str]
    categories: frozenset[str]
    colours: frozenset[str]


class Router:
    def __init__(self, line: Line) -> None:
        self._doubt = line.doubt
        self._rules = [
            _Rule(
                route.bin,
                frozenset(map(_part_key, route.parts)),
                frozenset(category.lower() for category in route.categories),
                frozenset(map(_colour_key, route.colours)),
            )
            for route in line.routes
        ]

    def route(self, detections: Sequence[Detection]) -> Verdict:
        """The parts of one track ride together, so they are sorted only if they share a bin."""
        first, *others = (self._route_one(detection) for detection in detections)
        return first if all(other.bin == first.bin for other in others) else rejected(Reason.TOUCHING)

    def _route_one(self, detection: Detection) -> Verdict:
        for rule in self._rules:
            fits = self._fits(rule, detection)
            if fits is None:
                # A later route must not take a part that this one may own.
                return rejected(Reason.UNKNOWN)
            if fits:
                return Verdict(rule.bin, Reason.NO_ROUTE if rule.bin == REJECT else Reason.SORTED)
        return rejected(Reason.UNKNOWN if detection.unknown else Reason.NO_ROUTE)

    def _fits(self, rule: _Rule, detection: Detection) -> bool | None:
        """None where the detector's doubt leaves it open."""
        sure_category = not detection.unknown or detection.category_score >= self._doubt.min_category_score
        tests: list[bool | None] = []
        if rule.parts and not detection.unknown:
            tests.append(_part_key(detection.part) in rule.parts)
        elif rule.parts:
            guesses = (detection.part, *(candidate.part for candidate in detection.candidates))
            ruled_out = sure_category and rule.parts.isdisjoint(map(_part_key, guesses))
            tests.append(False if ruled_out else None)
        if rule.categories:
            tests.append(detection.category.lower() in rule.categories if sure_category else None)
        if rule.colours:
            sure_colour = detection.colour_score >= self._doubt.min_colour_score
            tests.append(_colour_key(detection.colour) in rule.colours if sure_colour else None)
        if False in tests:
            return False
        return None if None in tests or not sure_category else True


def check_routes(line: Line, catalogue: Catalogue) -> None:
    """Refuse a route that names a part, category or colour that does not exist."""
    known = catalogue.with_parts(shipped_catalogue().parts)
    for index, route in enumerate(line.routes):
        try:
            for number in route.parts:
                known.get(number)
            for category in route.categories:
                _check_category(category, known.categories)
            for colour in route.colours:
                get_colour(colour)
        except InputError as error:
            raise InputError(f"routes[{index}] of the line file: {error}") from None


def _check_category(category: str, known: Iterable[str]) -> None:
    names = [name.lower() for name in known]
    if category.lower() not in names:
        near = difflib.get_close_matches(category.lower(), names, n=3) or names
        raise InputError(f"'{category}' is not a category. Try {', '.join(near)}.")


def _part_key(number: str) -> str:
    """The same for every mould variant and alias of a shape."""
    part = shipped_catalogue().find(number)
    return plain_number(part.number if part else number)


def _colour_key(name: str) -> str:
    colour = find_colour(name)
    return colour.name if colour else name
