"""Settles each item's bin from its route, its neighbours, the bins' fill and the time left."""

from collections.abc import Iterator, Sequence

from brick_conveyor.bins import Bins
from brick_conveyor.item import Item, Pace
from brick_conveyor.mechanisms import Mechanism
from brick_conveyor.routing import Verdict, rejected
from brick_core.sorting import REJECT, Reason


def bunches(
    riding: Sequence[Item], mechanism: Mechanism, top_mps: float, late_s: float
) -> Iterator[list[Item]]:
    """Runs of items that are too close together to part, by a command that may come `late_s` late."""
    bunch: list[Item] = []
    last = None
    for item in riding:
        if last and mechanism.separates(last, item, top_mps, late_s):
            yield bunch
            bunch, last = [], None
        bunch.append(item)
        if last is None or item.tail_m < last.tail_m:
            last = item
    if bunch:
        yield bunch


def plan(bunched: Sequence[list[Item]], mechanism: Mechanism, bins: Bins, pace: Pace) -> None:
    """A verdict may change on any tick until the item passes its bin's deadline."""
    expected = dict(bins.counts)
    for bunch in bunched:
        undecided = [item for item in bunch if not item.committed]
        for item in bunch:
            if not item.committed:
                aim = bins.divert(_wish(item, pace.now_ns), len(item.detections), expected)
                item.committed = aim.bin != REJECT and item.nose_m >= mechanism.deadline_m(
                    aim.bin, pace.top_mps
                )
                if item.committed and aim.bin != item.aim.bin:
                    aim = rejected(Reason.CLAIMED if item.claims else Reason.LATE)
                item.verdict = item.aim = aim
            expected[item.verdict.bin] += len(item.detections)
        if len(bunch) > 1 and len({item.verdict.bin for item in bunch}) > 1:
            for item in undecided:
                if item.verdict.bin != REJECT:
                    expected[item.verdict.bin] -= len(item.detections)
                    item.verdict = rejected(Reason.TOO_CLOSE)


def _wish(item: Item, now_ns: int) -> Verdict:
    if any(claim.until_ns > now_ns for claim in item.claims.values()):
        return rejected(Reason.CLAIMED)
    if item.slipping and item.routed.bin != REJECT:
        return rejected(Reason.SLIPPING)
    return item.routed
