"""Which parts are dropped on the belt, and where."""

import math
from collections import deque
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from brick_core.errors import InputError
from brick_sorter.sim.parts import TruePart
from brick_sorter.sim.settings import VIEW_HALF_LENGTH_M, SimSettings
from brick_sorter.sim.sprites import Sprite, read_sprites

DROP_X_M = -VIEW_HALF_LENGTH_M - 0.02
"""A part's leading edge lands here, or further upstream."""
SEPARABLE_GAP_M = 0.06
SCATTER_GAP_M = 0.01
_RAIL_CLEARANCE_M = 0.002
_ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)
_DIRECTIONS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)])


class Feeder:
    """Drops parts by belt travel, so that a stalled belt is not piled up. A lower level widens the gaps."""

    def __init__(self, settings: SimSettings) -> None:
        self._settings = settings
        self._rng = np.random.default_rng([settings.seed, 0])
        self._sprites, self._chances = _choices(settings)
        self._pitch_m = settings.speed_mps * 60 / settings.parts_per_minute
        # Averaged over yaw, a shape's extent is the mean of its extents in all directions.
        lengths_mm = [np.ptp(sprite.outline_mm @ _DIRECTIONS, axis=0).mean() for sprite in self._sprites]
        self._mean_length_m = float(self._chances @ lengths_mm) / 1000
        self._recent: deque[NDArray[np.float64]] = deque(maxlen=64)
        self._due_m = 0.0
        self.fed = 0

    @property
    def empty(self) -> bool:
        return 0 < self._settings.parts <= self.fed

    def feed(self, travel_m: float, fed_m: float) -> Iterator[TruePart]:
        """The parts dropped by `travel_m`. `fed_m` is the travel since the last call times the feed level."""
        self._due_m -= fed_m
        while self._due_m < 0 and not self.empty:
            front_m = DROP_X_M - self._due_m - travel_m
            yield from [self._scatter(front_m)] if self._settings.side_by_side else self._file(front_m)

    def _draw(self, front_m: float) -> TruePart:
        self.fed += 1
        sprite = self._sprites[self._rng.choice(len(self._sprites), p=self._chances)]
        part = TruePart(self.fed, sprite, 0, 0, self._rng.uniform(-math.pi, math.pi))
        part.x_m, part.y_m = front_m - part.reach_m.x_max, self._rng.uniform(*self._room(part))
        return part

    def _room(self, part: TruePart) -> tuple[float, float]:
        """The least and greatest y at which the part lies between the rails."""
        half_m = self._settings.width_m / 2 - _RAIL_CLEARANCE_M
        return -half_m - part.reach_m.y_min, half_m - part.reach_m.y_max

    def _file(self, front_m: float) -> list[TruePart]:
        parts = [self._draw(front_m)]
        share = self._settings.pair_share
        if self._rng.random() < share / (2 - share) and not self.empty:
            parts.append(self._partner(parts[0]))
            # A long, slanting partner may reach past the first part.
            ahead_m = max(parts[1].extent(0).x_max - front_m, 0)
            for part in parts:
                part.x_m -= ahead_m
        length_m = front_m - min(part.extent(0).x_min for part in parts)
        spare_m = max(self._pitch_m - self._mean_length_m - SEPARABLE_GAP_M, 0)
        self._due_m += length_m + SEPARABLE_GAP_M + self._rng.exponential(spare_m)
        return parts

    def _partner(self, first: TruePart) -> TruePart:
        second = self._draw(first.extent(0).x_min - self._rng.uniform(0, SEPARABLE_GAP_M))
        first.separable = second.separable = False
        if self._rng.random() < 0.5:
            second.y_m = float(np.clip(first.y_m + self._rng.uniform(-0.002, 0.002), *self._room(second)))
            slide_m = second.free_run_m(first)
            if math.isfinite(slide_m):
                second.x_m += slide_m
                second.touches = first.id
        return second

    def _scatter(self, front_m: float) -> TruePart:
        """Try places across the belt, then further upstream, until one is clear of every recent part."""
        part = self._draw(front_m)
        support = (part.shape_m @ _DIRECTIONS).max(axis=0)
        behind = np.roll(support, len(support) // 2)
        others = np.array(self._recent).reshape(-1, 1, len(support))
        while True:
            places = np.column_stack([np.full(8, part.x_m), self._rng.uniform(*self._room(part), 8)])
            # Two shapes are at least as far apart as their shadows on any one direction.
            clear = ((places @ _DIRECTIONS - behind - others).max(axis=2) >= SCATTER_GAP_M).all(axis=0)
            if clear.any():
                break
            part.x_m -= 0.005
        part.y_m = float(places[clear.argmax(), 1])
        self._recent.append(support + (part.x_m, part.y_m) @ _DIRECTIONS)
        # A belt that is full holds the feeder back.
        self._due_m += max(self._rng.exponential(self._pitch_m), front_m - part.extent(0).x_max - 0.15)
        return part


def _choices(settings: SimSettings) -> tuple[list[Sprite], NDArray[np.float64]]:
    """Sprites with their chances: even among part and colour pairs, and as they fall among poses."""
    sprites = list(read_sprites(settings.pack))
    if wanted := {number.strip().lower() for number in settings.only.split(",")} - {""}:
        if missing := wanted - {sprite.part for sprite in sprites}:
            raise InputError(f"The simulator has no sprite of {', '.join(sorted(missing))}.")
        sprites = [sprite for sprite in sprites if sprite.part in wanted]
    _, pair = np.unique([f"{sprite.part} {sprite.colour}" for sprite in sprites], return_inverse=True)
    chances = np.array([sprite.probability for sprite in sprites])
    chances /= np.bincount(pair, chances)[pair]
    return sprites, chances / chances.sum()
