"""How much two boxes share."""

from brick_core.tracks import Box


def overlap(a: Box, b: Box) -> Box:
    x, y = max(a.x, b.x), max(a.y, b.y)
    right, bottom = min(a.x + a.width, b.x + b.width), min(a.y + a.height, b.y + b.height)
    return Box(x, y, max(0, right - x), max(0, bottom - y))


def box_iou(a: Box, b: Box) -> float:
    both = overlap(a, b)
    shared = both.width * both.height
    return shared / max(1, a.width * a.height + b.width * b.height - shared)
