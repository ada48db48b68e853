"""Drawings of models that a test builds."""

import numpy as np

from brick_assembly.bricks import Brick
from brick_assembly.camera import Camera
from brick_assembly.drawing import Ink, draw, fitted
from brick_core.tracks import Box

FRONT, BACK, BELOW = Camera(0.6, 0.55), Camera(0.6 + np.pi, 0.55), Camera(0.6, -0.55)
BLUE, GREEN, RED, YELLOW, WHITE, GREY = 1, 2, 4, 14, 15, 71
BASE = [Brick("3032", GREY, (0, 0, 0), 0), Brick("3004", BLUE, (0, 1, 0), 0)]


def drawing(bricks, view=FRONT, ink=None, paper=(250, 232, 205)):
    image = np.full((300, 400, 3), paper, np.uint8)
    if bricks:
        draw(image, bricks, fitted(view, bricks, Box(20, 20, 360, 260), 1.8), ink or Ink())
    return image
