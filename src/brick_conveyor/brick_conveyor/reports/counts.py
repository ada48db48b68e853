"""Counts of the parts in a ledger."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from brick_conveyor.ledger import query
from brick_core.errors import InputError
from brick_core.sorting import SortEvent

UNKNOWN = "(unknown)"
GROUPINGS = ("bin", "part", "colour", "category", "reason")

_COUNT = """
SELECT bin, part, name, colour, category, reason, unknown, count(*) FROM parts
WHERE time_s >= :since_s AND (NOT :last_run OR run = (SELECT run FROM parts ORDER BY id DESC LIMIT 1))
GROUP BY part, colour, bin, reason, unknown, name, category
"""


class Kind(NamedTuple):
    """Parts that were named alike and ended alike. A doubtful guess is never counted as that part."""

    bin: str
    part: str
    name: str
    colour: str
    category: str
    reason: str


def read_counts(path: Path, since_s: float = 0.0, last_run: bool = False) -> Counter[Kind]:
    counts: Counter[Kind] = Counter()
    for *kind, unknown, count in query(path, _COUNT, {"since_s": since_s, "last_run": last_run}):
        counts[_doubted(Kind(*kind), unknown)] += count
    return counts


def kind_of(event: SortEvent) -> Kind:
    """For counting a running line."""
    kind = Kind(event.bin, event.part, event.name, event.colour, event.category, event.reason.value)
    return _doubted(kind, event.unknown)


def grouped(counts: Counter[Kind], by: Iterable[str]) -> tuple[list[str], list[Sequence[str | int]]]:
    """The columns and rows of a table with one row for each group. A part brings its name along."""
    columns = []
    for key in dict.fromkeys(key.strip().lower().replace("color", "colour") for key in by):
        if key not in GROUPINGS:
            raise InputError(f"Parts cannot be counted by '{key}'. Choose from {', '.join(GROUPINGS)}.")
        columns += ["part", "name"] if key == "part" else [key]
    groups: Counter[tuple[str, ...]] = Counter()
    for kind, count in counts.items():
        groups[tuple(getattr(kind, column) for column in columns)] += count
    return [*columns, "count"], [(*group, count) for group, count in sorted(groups.items())]


def _doubted(kind: Kind, unknown: bool) -> Kind:
    return kind._replace(part=UNKNOWN, name="") if unknown else kind
