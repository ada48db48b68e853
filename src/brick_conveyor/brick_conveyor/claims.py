"""Lets an arm reserve a part, so that no gate and no other arm takes it."""

from brick_conveyor.item import Claim, Item
from brick_conveyor.routing import Verdict
from brick_conveyor.traffic import Traffic
from brick_core.errors import InputError
from brick_core.sorting import REJECT, Reason, SortEvent

MAX_HOLD_S = 600.0
MAX_NAME_LENGTH = 80


def claim(traffic: Traffic, detection_id: int, claimant: str, hold_s: float, now_ns: int) -> None:
    if not 0 < len(claimant) <= MAX_NAME_LENGTH:
        raise InputError(f"A claim needs the claimant's name, of up to {MAX_NAME_LENGTH} characters.")
    if not 0 < hold_s <= MAX_HOLD_S:
        raise InputError(f"A claim lasts more than 0 s and at most {MAX_HOLD_S:g} s, not {hold_s:g} s.")
    item = _holding(traffic, detection_id)
    if (holder := item.claimant(detection_id, now_ns)) not in ("", claimant):
        raise InputError(f"Part {detection_id} is claimed by '{holder}'.")
    if item.committed and item.verdict.bin != REJECT:
        raise InputError(f"Part {detection_id} is too close to the bin '{item.verdict.bin}' to be claimed.")
    item.claims[detection_id] = Claim(claimant, now_ns + round(hold_s * 1e9))


def finish(
    traffic: Traffic, detection_id: int, claimant: str, picked: bool, bin_name: str, now_ns: int
) -> list[SortEvent]:
    """A lapsed claim can still be finished, since a part that was picked is gone whatever the time."""
    item = _holding(traffic, detection_id)
    if detection_id not in item.claims or item.claims[detection_id].claimant != claimant:
        raise InputError(f"Part {detection_id} is not claimed by '{claimant}'.")
    if len(bin_name) > MAX_NAME_LENGTH:
        raise InputError(f"A bin's name has at most {MAX_NAME_LENGTH} characters.")
    item.claims[detection_id] = Claim(claimant, 0)
    if not picked:
        return []
    detection = next(each for each in item.detections if each.id == detection_id)
    item.detections.remove(detection)
    traffic.reroute(item)
    if not item.detections:
        item.landed_ns = now_ns
    return [item.event(detection, Verdict(bin_name or claimant, Reason.PICKED), now_ns)]


def _holding(traffic: Traffic, detection_id: int) -> Item:
    item = traffic.holding(detection_id)
    if item is None:
        raise InputError(f"Part {detection_id} is not on the belt.")
    return item
