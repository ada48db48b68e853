"""The score of a simulated run. Sorting is judged by where parts ended, not by what the line says."""

from collections import deque
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from brick_core.boxes import box_iou
from brick_core.catalogue import shipped_catalogue
from brick_core.colours import colours, find_colour
from brick_core.detections import Answer
from brick_core.line_file import Line
from brick_core.sorting import REJECT
from brick_core.tracks import Box
from brick_sorter.matching import same_part
from brick_sorter.observer import Observer
from brick_sorter.sim.belt import Belt
from brick_sorter.sim.parts import PICKED, TruePart

_REMEMBERED_PARTS = 500
"""A detection may come after its part has left the belt."""


class Identity(NamedTuple):
    part: str
    name: str
    category: str
    colour: str


def identity(part: TruePart) -> Identity:
    entry = shipped_catalogue().get(part.sprite.part)
    return Identity(entry.number, entry.name, entry.category, colours()[part.sprite.colour].name)


def right_bin(truth: Identity, line: Line) -> str:
    """Written apart from the controller's routing, so that a fault there shows in the score."""
    for route in line.routes:
        fits = (
            [same_part(number, truth.part) for number in route.parts],
            [category.lower() == truth.category for category in route.categories],
            [find_colour(colour) == find_colour(truth.colour) for colour in route.colours],
        )
        if all(any(fit) for fit in fits if fit):
            return route.bin
    return REJECT


@dataclass
class Score:
    parts: int = 0
    """That have left the machine."""
    right: int = 0
    wrong: int = 0
    """In another part's bin, or spilled."""
    rejected: int = 0
    picked: int = 0
    separable: int = 0
    separable_right: int = 0
    missed: int = 0
    doubled: int = 0
    """Reports of a part beyond its first."""
    false: int = 0
    """Reports where no part lay."""
    right_part: int = 0
    right_colour: int = 0

    def record(self, sorting: bool = True) -> dict[str, Any]:
        """Without `sorting`, only the counts of finding and naming."""
        of_sorting = ("right", "wrong", "rejected", "picked", "separable", "separable_right")
        return {key: count for key, count in asdict(self).items() if sorting or key not in of_sorting}

    def rows(self, sorting: bool = True) -> list[tuple[str, int, str]]:
        """Measure, count and share, for a table."""
        rows = []
        for key, count in self.record(sorting).items():
            whole = self.separable if key == "separable_right" else self.parts
            rows.append((key.replace("_", " "), count, f"{count / whole:.1%}" if whole else ""))
        return rows


class Scorer(Observer):
    """Follows a belt, in bounded memory. Hand it every answer."""

    def __init__(self, belt: Belt, line: Line) -> None:
        self.score = Score()
        self._belt, self._line = belt, line
        self._ended: deque[TruePart] = deque()
        self._reported: dict[int, tuple[str, str]] = {}
        belt.on_end.append(self._on_end)

    def on_answer(self, answer: Answer) -> None:
        for detection in answer.detections:
            part = self.match(detection.box, detection.stamp_ns)
            if part is None:
                self.score.false += 1
            elif part.id in self._reported:
                self.score.doubled += 1
            else:
                self._reported[part.id] = (detection.part, detection.colour)
                if part in self._ended:
                    self.score.missed -= 1
                    self._count_names(part)

    def match(self, box: Box, stamp_ns: int) -> TruePart | None:
        """The part that best filled this box of the picture at that moment."""
        travel_m = self._belt.travel_at(stamp_ns)
        in_view = [(part, part.box(travel_m)) for part in (*self._ended, *self._belt.parts)]
        overlaps = {part: box_iou(box, true_box) for part, true_box in in_view if true_box}
        return max((part for part in overlaps if overlaps[part]), key=overlaps.__getitem__, default=None)

    def _on_end(self, part: TruePart) -> None:
        score, wanted = self.score, self._acceptable_bins(part)
        score.parts += 1
        if part.id in self._reported:
            self._count_names(part)
        else:
            score.missed += 1
        score.separable += part.separable
        if part.end in wanted:
            score.right += 1
            score.separable_right += part.separable
        elif part.end == REJECT:
            score.rejected += 1
        elif part.end == PICKED:
            score.picked += 1
        else:
            score.wrong += 1
        self._ended.append(part)
        if len(self._ended) > _REMEMBERED_PARTS:
            self._reported.pop(self._ended.popleft().id, None)

    def _count_names(self, part: TruePart) -> None:
        truth, (number, colour) = identity(part), self._reported[part.id]
        self.score.right_part += same_part(number, truth.part)
        self.score.right_colour += colour == truth.colour

    def _acceptable_bins(self, part: TruePart) -> list[str]:
        bins = [right_bin(identity(part), self._line)]
        while (limit := self._line.bins.get(bins[-1])) and limit.overflow not in (None, REJECT):
            bins.append(str(limit.overflow))
        return bins
