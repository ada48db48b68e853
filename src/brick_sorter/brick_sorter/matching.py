"""Whether two reports are of the same thing."""

from brick_core.catalogue import plain_number, shipped_catalogue
from brick_core.tracks import Box


def same_part(number: str, other: str) -> bool:
    """Mould variants count as one part."""
    catalogue = shipped_catalogue()
    entry = catalogue.find(number)
    return plain_number(number) == plain_number(other) or (bool(entry) and entry is catalogue.find(other))


def overlap(box: Box, other: Box) -> float:
    """Intersection over union."""
    width = min(box.x + box.width, other.x + other.width) - max(box.x, other.x)
    height = min(box.y + box.height, other.y + other.height) - max(box.y, other.y)
    shared = max(width, 0) * max(height, 0)
    return shared and shared / (box.width * box.height + other.width * other.height - shared)
