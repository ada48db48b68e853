"""Everything that the page shows and changes, apart from HTTP."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import islice

from brick_conveyor.controller import MIN_SPEED_MPS
from brick_conveyor.reports.kit import compare_with_kit
from brick_conveyor.routing import Router
from brick_core.catalogue import Catalogue, Part, shipped_catalogue
from brick_core.detections import Detection
from brick_core.errors import InputError
from brick_core.inventory import Item
from brick_core.line_file import Line
from brick_core.sorting import REJECT
from brick_core.tracks import Box
from brick_perception.teaching import check_label
from brick_sorter.dashboard.grouping import look_alikes
from brick_sorter.dashboard.journal import Journal
from brick_sorter.dashboard.link import Health, Link
from brick_sorter.dashboard.overlay import live_view
from brick_sorter.dashboard.samples import Sample
from brick_sorter.dashboard.store import Store

SHOWN_PARTS = 12
SHOWN_LOTS = 200
QUEUE_DEPTH = 300
SHOWN_GROUPS = 20
SHOWN_IN_GROUP = 12
SHOWN_CANDIDATES = 3


class Desk:
    def __init__(
        self,
        link: Link,
        journal: Journal,
        store: Store,
        line: Line | None,
        catalogue: Catalogue,
        kit: Sequence[Item],
    ) -> None:
        """`line` is None where parts are only named. `catalogue` is the untaught bundle's."""
        self.link, self.journal, self.store = link, journal, store
        self._line, self._kit = line, kit
        self._known = catalogue.with_parts(shipped_catalogue().parts)

    def view(self) -> dict[str, object] | None:
        sight = self.link.sight()
        return live_view(sight, self.journal.passages) if sight else None

    def status(self) -> dict[str, object]:
        state, line, trouble = self.link.state(), self._line, self.journal.trouble
        health = [*self.link.health(), *[Health("Storage", "warning", trouble)] * bool(trouble)]
        return {
            "machine": line
            and {"speeds_mps": [MIN_SPEED_MPS, line.belt.max_speed_mps], "gates": line.mechanism.bins},
            "belt": state and asdict(state),
            "health": [each._asdict() for each in health],
            "figures": self.journal.figures(),
            "parts": [sample.shown() for sample, _ in islice(self.journal.recent().values(), SHOWN_PARTS)],
            "waiting": self.store.waiting_count,
            "corrected": self.store.corrected_count,
            "has_kit": bool(self._kit),
        }

    def kit(self) -> dict[str, object]:
        missing = [lot for lot in compare_with_kit(self.journal.kinds(), self._kit) if lot.missing]
        return {
            "wanted": sum(item.quantity for item in self._kit if not item.spare),
            "missing": sum(lot.missing for lot in missing),
            "lots": [lot._asdict() for lot in missing[:SHOWN_LOTS]],
            "more_lots": len(missing[SHOWN_LOTS:]),
        }

    def parts(self) -> list[dict[str, object]]:
        """All that the search can find."""
        return [
            {"part": part.number, "name": part.name, "aliases": part.aliases}
            for part in self._catalogue().parts
        ]

    def queue(self) -> list[dict[str, object]]:
        groups = look_alikes(self.store.waiting(QUEUE_DEPTH))[:SHOWN_GROUPS]
        return [_group(group[:SHOWN_IN_GROUP]) for group in groups]

    def corrections(self) -> list[dict[str, object]]:
        catalogue, ids = self._catalogue(), dict[str, list[str]]()
        for label, sample_id in self.store.corrected_ids():
            ids.setdefault(label, []).append(sample_id)
        parts = {label: catalogue.get(label) for label in ids}
        return [
            {"part": label, "name": part.name, "ids": ids[label], "unrouted": self._unrouted(part)}
            for label, part in parts.items()
        ]

    def png(self, sample_id: str) -> bytes:
        recent = self.journal.recent().get(sample_id)
        return recent[1] if recent else self.store.png(sample_id)

    def relabel(self, labels: Mapping[str, str | None]) -> dict[str, str | None]:
        """An alias, or a known label in another case, is stored as the one label that it means."""
        catalogue, recent = self._catalogue(), self.journal.recent()
        if any(sample_id in recent and not recent[sample_id][0].box for sample_id in labels):
            raise InputError("That part was never seen whole, so nothing can be learned from it.")
        tidy = dict(labels)
        for sample_id, label in labels.items():
            if label:
                check_label(label := label.strip())
                part = catalogue.find(label)
                tidy[sample_id] = part.number if part else label
        return self.store.relabel(tidy, recent)

    def _catalogue(self) -> Catalogue:
        return self._known.with_parts(Part(number=own, name=own, category=own) for own in self.store.labels())

    def _unrouted(self, part: Part) -> bool:
        """Whether no route would take it, even when it is named with confidence."""
        if not self._line:
            return False
        sure = Detection(part.number, part.name, part.category, "", 1, 1, False, (), Box(0, 0, 1, 1))
        by_colour = any(route.colours for route in self._line.routes)
        return not by_colour and Router(self._line).route([sure]).bin == REJECT


def _group(samples: Sequence[Sample]) -> dict[str, object]:
    scores: dict[str, float] = {}
    for sample in samples:
        for part, score in sample.candidates:
            scores[part] = scores.get(part, 0) + score / len(samples)
    return {
        "samples": [sample.shown() for sample in samples],
        "candidates": sorted(scores.items(), key=lambda entry: -entry[1])[:SHOWN_CANDIDATES],
        "colour": Counter(sample.colour for sample in samples).most_common(1)[0][0],
    }
