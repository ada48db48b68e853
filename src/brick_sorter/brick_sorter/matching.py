"""Whether two numbers name the same part."""

from brick_core.catalogue import plain_number, shipped_catalogue


def same_part(number: str, other: str) -> bool:
    """Mould variants count as one part."""
    catalogue = shipped_catalogue()
    entry = catalogue.find(number)
    return plain_number(number) == plain_number(other) or (bool(entry) and entry is catalogue.find(other))
