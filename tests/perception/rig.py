"""Small synthetic rigs that share nothing with the simulator, so that they can show what it hides.

Things are placed in belt units: x along the travel and y across it, from the middle of a view 320 long.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np

from brick_core.calibration import project
from brick_core.tracks import Frame
from brick_perception.motion import Tracker

RED, BLUE, YELLOW, BLACK, WHITE = (30, 30, 200), (180, 80, 20), (40, 200, 235), (25, 25, 25), (240, 240, 240)


@dataclass(frozen=True)
class Thing:
    x: float = -200
    y: float = 0
    length: float = 32
    width: float = 16
    colour: tuple = RED
    yaw: float = 0.0
    kind: str = "brick"
    """brick (with studs), beam (with holes), frame, bent, plain, or glare."""
    hidden: Callable = lambda index: False
    moved: Callable = lambda index, travel: (travel, 0, 0)
    """Its way along, across and around by that frame."""


@dataclass(frozen=True)
class Rig:
    things: list = field(default_factory=lambda: [Thing()])
    frames: int = 60
    size: tuple = (320, 180)
    belt: tuple = (150, 150, 150)
    speed: float = 8
    travel: Callable | None = None
    direction: float = 0.0
    slant: float = 0.0
    rate_hz: float = 30
    noise: float = 1.5
    texture: float = 1.5
    blur: float = 0.5
    clutter: bool = False
    light: Callable = lambda index, rows: 1.0
    """The gain of a frame, to be broadcast over rows, columns and colours. `rows` runs from 0 to 1."""
    seed: int = 0

    def to_pixels(self):
        width, height = self.size
        cos, sin, scale = math.cos(self.direction), math.sin(self.direction), max(self.size) / 320
        place = np.array(
            [[cos * scale, -sin * scale, width / 2], [sin * scale, cos * scale, height / 2], [0, 0, 1]]
        )
        return place @ np.array([[1, 0, 0], [0, 1, 0], [-self.slant / 160, 0, 1]])

    def film(self):
        rng = np.random.default_rng(self.seed)
        width, height = self.size
        grain = cv2.resize(rng.normal(0, self.texture, (64, 64)).astype(np.float32), (256, 256))
        noise = rng.standard_normal((height + 32, width + 32, 3), np.float32) * self.noise
        scenery, beside = self._scenery(rng)
        rows = np.linspace(0, 1, height, dtype=np.float32)[:, None, None]
        for index in range(self.frames):
            travel = self.travel(index) if self.travel else self.speed * index
            moved = self.to_pixels() @ np.array([[1, 0, travel % 256], [0, 1, 0], [0, 0, 1]])
            shade = cv2.warpPerspective(grain, moved, self.size, borderMode=cv2.BORDER_WRAP)
            image = cv2.merge([cv2.convertScaleAbs(shade, beta=level) for level in self.belt])
            for thing in self.things:
                if not thing.hidden(index):
                    self._draw(image, thing, *thing.moved(index, travel))
            cv2.copyTo(scenery, beside, image)
            image = cv2.GaussianBlur(image, (0, 0), self.blur).astype(np.float32)
            top, left = rng.integers(32, size=2)
            image = image * np.asarray(self.light(index, rows), np.float32)
            image += noise[top : top + height, left : left + width]
            yield Frame(image.clip(0, 255).astype(np.uint8), round((index + 1) * 1e9 / self.rate_hz))

    def _scenery(self, rng):
        width, height = self.size
        scenery = cv2.resize(rng.integers(0, 255, (14, 22, 3), np.uint8), self.size, interpolation=0)
        beside = np.full((height, width), 255 * self.clutter, np.uint8)
        self._fill(beside, np.array([[-130, -62], [130, -62], [130, 62], [-130, 62]]), 0)
        return scenery, beside

    def _fill(self, image, points, colour):
        pixels = (project(self.to_pixels(), points) - 0.5) * 16
        cv2.fillPoly(image, [pixels.round().astype(np.int32)], colour, cv2.LINE_8, 4)

    def _draw(self, image, thing, along, across, turn):
        centre = np.array([thing.x + along, thing.y + across])
        if abs(centre[0]) > 230 + thing.length / 2:
            return
        if thing.kind == "glare":
            x, y = project(self.to_pixels(), centre)
            rows, columns = np.ogrid[: self.size[1], : self.size[0]]
            spread = thing.length / 3 * max(self.size) / 320
            glow = np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / (2 * spread**2))[..., None]
            image[:] = image * (1 - glow) + np.array(thing.colour) * glow
            return
        cos, sin = math.cos(thing.yaw + turn), math.sin(thing.yaw + turn)
        for x, y, length, width, colour in _rectangles(thing, self.belt):
            corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * (length / 2, width / 2) + (x, y)
            points = corners @ np.array([[cos, sin], [-sin, cos]]) + centre
            self._fill(image, points.clip(-260, 260), colour)


def _rectangles(thing, belt):
    length, width, colour = thing.length, thing.width, thing.colour
    yield 0, 0, length, width, colour
    if thing.kind == "bent":
        yield length / 2 - width / 2, 12, width, 24, colour
    elif thing.kind == "frame":
        yield 0, 0, length - 12, width - 12, belt
    elif thing.kind != "plain":
        dot = belt if thing.kind == "beam" else tuple(0.85 * level for level in colour)
        for x in np.arange(4 - length / 2, length / 2 - 2, 8):
            for y in np.arange(4 - width / 2, width / 2 - 2, 8):
                yield x, y, 3, 3, dot


def track(frames, tracker=None):
    """Every update of a run, after checking the promises that hold for any input."""
    tracker = tracker or Tracker()
    updates = [*map(tracker.update, frames), tracker.finish()]
    confirmed, closed, stamp_ns = set(), set(), 0
    for update in updates:
        assert update.restarted or update.stamp_ns >= stamp_ns
        stamp_ns = update.stamp_ns
        if update.restarted:
            closed |= confirmed
        confirmed |= {each.id for each in update.tracks if each.confirmed}
        for crop in update.crops:
            assert crop.track_id in confirmed - closed
            closed |= {crop.track_id} if crop.last else set()
    assert confirmed == closed
    return updates


def last_crops(updates):
    return [crop for update in updates for crop in update.crops if crop.last]


def count(frames):
    return len(last_crops(track(frames)))


def random_rig(seed):
    """Any belt, light, direction and picture size, with 0 to 4 parts in view for 6 to 70 frames."""
    rng = np.random.default_rng(seed)
    belts = [(235, 235, 235), (30, 30, 30), (140, 140, 140), (70, 140, 40), (170, 150, 215), (190, 120, 70)]
    belt = belts[rng.integers(len(belts))]
    colours = [RED, BLUE, YELLOW, BLACK, WHITE, (110, 110, 108), (170, 165, 160), (140, 195, 220)]
    colours = [colour for colour in colours if np.abs(np.subtract(colour, belt)).max() >= 25]
    shapes = [(32, 16, "brick"), (56, 8, "beam"), (16, 6, "plain"), (64, 4.5, "plain"), (8, 7, "plain")]
    shapes += [(56, 40, "frame"), (40, 8, "bent"), (64, 48, "brick")]
    things, x = [], -190.0
    for _ in range(rng.integers(5)):
        length, width, kind = shapes[rng.integers(len(shapes))]
        reach = math.hypot(length, width + 30 * (kind == "bent")) / 2
        x -= reach + rng.uniform(12, 120)
        y = rng.uniform(-1, 1) * (56 - reach)
        things.append(
            Thing(x, y, length, width, colours[rng.integers(len(colours))], rng.uniform(0, 6.3), kind)
        )
        x -= reach
    size = [(320, 180), (640, 360), (640, 480), (360, 640), (320, 240)][rng.integers(5)]
    direction = rng.integers(4) * math.pi / 2 + rng.choice([0, 0, 0.1, 0.6])
    clutter = bool(rng.integers(2))
    along_long_side = (abs(math.cos(direction)) > 0.7) == (size[0] > size[1])
    in_view = min(260 if clutter else 320, 320 if along_long_side else 320 * min(size) / max(size))
    speed = in_view / rng.choice([6, 8, 10, 20, 40, 70])
    flicker, bands, drift, jump = rng.uniform(0, [0.08, 0.08, 0.12, 0.25]) * rng.integers(2, size=4)
    jump_at = rng.integers(5, 40)

    def light(index, rows):
        gain = 1 + flicker * math.sin(2.1 * index) + bands * np.sin(20 * rows + 1.3 * index)
        return (
            gain * (1 - jump * (index >= jump_at)) * (1 + drift * math.sin(index / 15) * np.array([1, 0, -1]))
        )

    return Rig(
        things,
        frames=round((230 - x) / speed),
        size=size,
        belt=belt,
        speed=speed,
        direction=direction,
        slant=rng.choice([0, 0, 0.25, -0.25]),
        rate_hz=rng.choice([10, 15, 30, 60]),
        noise=rng.uniform(1, 4),
        texture=rng.uniform(0, 4),
        blur=rng.uniform(0.4, 1.0) * max(size) / 320,
        clutter=clutter,
        light=light,
        seed=seed,
    )
