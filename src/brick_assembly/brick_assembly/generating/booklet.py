"""A made-up model with everything that `brick-assembly generate` writes about it."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from scipy.ndimage import find_objects

from brick_assembly.bricks import Steps
from brick_assembly.files.ldraw import write_ldraw
from brick_assembly.files.state import write_state
from brick_assembly.generating.pictures import (
    HEIGHT_PX,
    WIDTH_PX,
    Panel,
    Style,
    choose_style,
    draw_panel,
    panels,
)
from brick_assembly.generating.planning import plan
from brick_assembly.generating.solids import PRIMITIVES, base_shape
from brick_core.tracks import Pixels

USUAL_BRICKS = (20, 60)
GRIDS = ((1, 1), (1, 2), (2, 2), (2, 3))
"""Rows and columns of steps on a page."""
PAGE_DPI = 150


@dataclass(frozen=True)
class Booklet:
    seed: int
    style: Style
    panels: list[Panel]
    grid: tuple[int, int]
    down_first: bool
    """Whether the steps on a page run down its columns, and not along its rows."""

    @property
    def steps(self) -> Steps:
        return [panel.added for panel in self.panels]

    def picture(self, panel: Panel) -> bytes:
        """As a JPEG file."""
        image = self.style.sheet(WIDTH_PX, HEIGHT_PX)
        draw_panel(image, panel, self.style)
        return self.style.jpeg(self.style.grainy(image, np.random.default_rng([self.seed, panel.number])))

    def write_pdf(self, path: Path) -> None:
        """Each page is one picture, as a scan's is, with no text or other record of the model."""
        each = self.grid[0] * self.grid[1]
        first, *others = (
            Image.fromarray(self._page(self.panels[start : start + each])[..., ::-1])
            for start in range(0, len(self.panels), each)
        )
        undated = {"title": "Building instructions", "creationDate": None, "modDate": None}
        first.save(
            path,
            "PDF",
            save_all=True,
            append_images=others,
            resolution=PAGE_DPI,
            quality=self.style.quality,
            **undated,
        )

    def _page(self, shown: list[Panel]) -> Pixels:
        rows, columns = self.grid
        page = self.style.sheet(columns * WIDTH_PX, rows * HEIGHT_PX)
        for index, panel in enumerate(shown):
            row, column = divmod(index, rows)[::-1] if self.down_first else divmod(index, columns)
            draw_panel(page[row * HEIGHT_PX :, column * WIDTH_PX :][:HEIGHT_PX, :WIDTH_PX], panel, self.style)
        return self.style.grainy(page, np.random.default_rng([self.seed, shown[0].number, 1]))


def make_booklet(seed: int, bricks: int | None = None, shape: str | None = None) -> Booklet:
    rng = np.random.default_rng(seed)
    usual, primitive = int(rng.integers(*USUAL_BRICKS, endpoint=True)), str(rng.choice(list(PRIMITIVES)))
    style, grid, down_first = choose_style(rng), GRIDS[rng.integers(len(GRIDS))], rng.random() < 0.3
    steps = plan(base_shape(shape or primitive, rng), bricks or usual, rng)
    return Booklet(seed, style, list(panels(steps, style, rng)), grid, down_first)


def write_booklet(booklet: Booklet, folder: Path) -> None:
    write_ldraw(booklet.steps, folder / "model.ldr")
    booklet.write_pdf(folder / "booklet.pdf")
    steps = folder / "steps"
    steps.mkdir()
    (steps / "000.jpg").write_bytes(booklet.style.jpeg(booklet.style.sheet(WIDTH_PX, HEIGHT_PX)))
    write_state([], steps / "000.json")
    for panel in booklet.panels:
        name, mask = f"{panel.number:03}", panel.mask()
        (steps / f"{name}.jpg").write_bytes(booklet.picture(panel))
        (steps / f"{name}-mask.png").write_bytes(cv2.imencode(".png", mask)[1].tobytes())
        write_state(panel.bricks, steps / f"{name}.json")
        spans = {index: span for index, span in enumerate(find_objects(mask)) if span}
        labels = {
            "version": 1,
            "step": panel.number,
            "added": list(range(len(panel.bricks)))[-len(panel.added) :],
            "boxes": {
                index: [x.start, y.start, x.stop - x.start, y.stop - y.start]
                for index, (y, x) in spans.items()
            },
            "camera": asdict(panel.camera),
        }
        (steps / f"{name}-labels.json").write_text(json.dumps(labels) + "\n", encoding="utf-8")
