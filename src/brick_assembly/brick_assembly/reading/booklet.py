"""A whole booklet: finds the steps on its pages, and reads them in order."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from brick_assembly.bricks import MAX_BRICKS, Steps, flat
from brick_assembly.reading.evidence import Evidence
from brick_assembly.reading.figures import Figure, find_figures
from brick_assembly.reading.revising import ReadStep, Reviser
from brick_assembly.reading.step import Proposer, Reading, read_step
from brick_core.tracks import Pixels

MOST_FAILURES = 3
"""After so many unexplained steps in a row, the rest of the booklet is left unread."""
ALONG_ROWS, DOWN_COLUMNS = 1, 0
"""The axis of a page along which its lines of steps follow one another."""


class Unexplained(NamedTuple):
    number: int
    page: int
    figure: Figure


class BookletReader:
    """Steps are counted as they are found; their printed numbers are not read."""

    def __init__(self, propose: Proposer) -> None:
        self.steps: list[ReadStep] = []
        self.unexplained: list[Unexplained] = []
        self.bare_pages: list[int] = []
        self.stopped = False
        self._propose, self._reviser = propose, Reviser(self.steps)
        self._orders = [ALONG_ROWS, DOWN_COLUMNS]

    @property
    def model(self) -> Steps:
        return [step.added for step in self.steps if step.added]

    def read(self, pages: Iterable[Pixels]) -> None:
        for page, pixels in enumerate(pages, 1):
            figures = find_figures(pixels)
            if not figures:
                self.bare_pages.append(page)
            queues = {order: _in_order(figures, order) for order in self._orders}
            for _ in figures:
                failures = self._count - (self.steps[-1].number if self.steps else 0)
                self.stopped = failures == MOST_FAILURES or len(flat(self.model)) >= MAX_BRICKS
                if self.stopped:
                    return
                self._take(page, *self._next({order: queues[order].pop(0) for order in self._orders}))

    @property
    def _count(self) -> int:
        return len(self.steps) + len(self.unexplained)

    def _next(self, by_order: dict[int, Figure]) -> tuple[Figure, Reading | None]:
        """Where rows and columns differ, the drawing that adds less comes first, and sets the order."""
        known, last = flat(self.model), self.steps[-1].camera if self.steps else None
        readings = {
            figure: read_step(Evidence(figure), known, last, self._propose)
            for figure in dict.fromkeys(by_order.values())
        }
        added = {
            figure: len(each.chosen) if each and each.explained else MAX_BRICKS
            for figure, each in readings.items()
        }
        figure = min(added, key=lambda figure: added[figure])
        self._orders = [order for order in self._orders if by_order[order] is figure]
        return figure, readings[figure]

    def _take(self, page: int, figure: Figure, reading: Reading | None) -> None:
        number = self._count + 1
        first, reading = reading, reading and self._reviser.revise(reading, number)
        if first and reading and reading.explained:
            lookalikes = {
                brick: rivals for brick, rivals in first.lookalikes.items() if brick in reading.chosen
            }
            self.steps.append(
                ReadStep(
                    number,
                    page,
                    reading.scene.evidence.figure,
                    reading.scene.camera,
                    reading.added,
                    lookalikes,
                )
            )
        else:
            self.unexplained.append(Unexplained(number, page, figure))


def _in_order(figures: Sequence[Figure], axis: int) -> list[Figure]:
    def middle(figure: Figure, axis: int) -> float:
        return figure.box[axis] + figure.box[axis + 2] / 2

    lines: list[list[Figure]] = []
    for figure in sorted(figures, key=lambda figure: middle(figure, axis)):
        # A drawing is in line with another if the two overlap by half of the smaller.
        if not any(
            2 * abs(middle(figure, axis) - middle(other, axis))
            < max(figure.box[axis + 2], other.box[axis + 2])
            for other in (lines[-1] if lines else ())
        ):
            lines.append([])
        lines[-1].append(figure)
    return [figure for line in lines for figure in sorted(line, key=lambda figure: middle(figure, 1 - axis))]
