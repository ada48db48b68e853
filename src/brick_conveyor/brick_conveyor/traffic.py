"""Everything on the belt: where it is, what it is, and that each part is reported once."""

from brick_conveyor.item import Item
from brick_conveyor.odometer import Odometer
from brick_conveyor.routing import Router, rejected
from brick_core.detections import Answer, Pose
from brick_core.line_file import Line
from brick_core.sorting import BeltPart, Reason, SortEvent
from brick_core.tracks import Extent, Track, TrackUpdate

MAX_ITEMS = 2000
MAX_EARLY_ANSWERS = 1000
"""Answers that overtook their track on the way here."""
ANSWER_WAIT_NS = 5_000_000_000
"""How long a rejected part's event waits for its name."""
MAX_SLIP_M = 0.015
UNSEEN_ID = -1
"""Stands for whatever already lay past the decision line when the controller started."""
UNSEEN_REACH_M = 0.2
"""A part that is this far behind it is in no danger from it."""


class Traffic:
    def __init__(self, line: Line, odometer: Odometer) -> None:
        self._line = line
        self._odometer = odometer
        self._router = Router(line)
        self._items: dict[int, Item] = {}
        self._early: dict[int, Answer] = {}
        self._stamp_ns = 0
        self._unseen_m: float | None = None
        self.riding: list[Item] = []
        """What has not landed, furthest downstream first, as of the last `locate`."""

    def __len__(self) -> int:
        return len(self._items)

    @property
    def pending(self) -> int:
        return sum(item.owed for item in self._items.values())

    def on_tracks(self, update: TrackUpdate, stamp_ns: int) -> None:
        if stamp_ns - self._stamp_ns > self._line.timing.watchdog_s * 1e9:
            self._lose_view()
        self._stamp_ns = stamp_ns
        travel_m = self._odometer.travel_at(stamp_ns)
        if self._unseen_m is None:
            self._unseen_m = self._line.decision_line_m - travel_m
        seen = {track.id for track in update.tracks}
        for item in [item for item in self._items.values() if item.in_view and item.track_id not in seen]:
            item.in_view = False
            # The camera has since seen bare belt there: it was a flicker, or it joined another track.
            if not item.confirmed and item.extent_m.x_max + travel_m < self._line.decision_line_m:
                del self._items[item.track_id]
        for track in update.tracks:
            if track.extent_m:
                self._observe(track, _shifted(track.extent_m, -travel_m))

    def on_answer(self, answer: Answer) -> None:
        item = self._items.get(answer.track_id)
        if item is None:
            self._early[answer.track_id] = answer
            if len(self._early) > MAX_EARLY_ANSWERS:
                del self._early[next(iter(self._early))]
        elif not item.answered:
            item.answered = item.confirmed = True
            item.detections, item.several = list(answer.detections), len(answer.detections) > 1
            if item.detections:
                offset_ns = round(self._line.timing.stamp_offset_s * 1e9)
                item.answer_travel_m = self._odometer.travel_at(item.detections[0].stamp_ns + offset_ns)
            self.reroute(item)

    def reroute(self, item: Item) -> None:
        item.routed = self._router.route(item.detections) if item.detections else rejected(Reason.UNNAMED)
        if item.landed_ns is not None and item.verdict.reason is Reason.UNNAMED:
            item.verdict = rejected(Reason.LATE)

    def interrupt(self, now_ns: int) -> None:
        """Places can no longer be trusted: whatever is on the belt rides to the reject bin."""
        self._lose_view()
        self._early.clear()
        for item in self._items.values():
            if item.landed_ns is None:
                item.give_up(Reason.INTERRUPTED)
            else:
                item.landed_ns = min(item.landed_ns, now_ns)

    def locate(self, lag_m: float) -> None:
        """`lag_m` is how far the belt may have run since its travel was last measured."""
        travel_m, margin_m = self._odometer.travel_m, self._line.timing.margin_m
        self.riding = [item for item in self._items.values() if item.landed_ns is None]
        for item in self.riding:
            doubt_m = margin_m + self._odometer.doubt_m - item.doubt_origin_m
            x_min, x_max, _, _ = item.extent_m
            item.tail_m = x_min + travel_m - doubt_m
            item.nose_m = x_max + travel_m + doubt_m + lag_m
            item.middle_m = item.tail_m + (0.0 if item.several else (x_max - x_min) / 2)
        self.riding.sort(key=lambda item: -item.nose_m)

    def collect(self, now_ns: int, keep: int = MAX_ITEMS) -> list[SortEvent]:
        """The events of what has landed, and of the oldest items beyond `keep`, which are forgotten."""
        events = []
        for item in list(self._items.values()):
            evicted = len(self._items) > keep
            if item.landed_ns is None:
                if not evicted:
                    continue
                item.give_up(Reason.INTERRUPTED)
            elif item.owed and not item.answered and not evicted and now_ns - item.landed_ns < ANSWER_WAIT_NS:
                continue
            if item.owed:
                named = [item.event(each, item.verdict, now_ns) for each in item.detections]
                events += named or [item.event(None, item.verdict, now_ns)]
            item.reported = True
            if evicted or not item.in_view:
                del self._items[item.track_id]
        return events

    def parts(self, now_ns: int) -> list[BeltPart]:
        travel_m, speed_mps = self._odometer.travel_at(now_ns), self._odometer.speed_mps
        parts = []
        for item in self._items.values():
            if item.landed_ns is not None or item.track_id == UNSEEN_ID:
                continue
            extent = _shifted(item.extent_m, travel_m)
            middle = Pose((extent.x_min + extent.x_max) / 2, (extent.y_min + extent.y_max) / 2, 0.0)
            if not item.detections:
                parts.append(BeltPart(item.track_id, 0, *middle, extent, speed_mps=speed_mps))
            moved_m = travel_m - item.answer_travel_m
            for each in item.detections:
                part = BeltPart(
                    item.track_id,
                    each.id,
                    *(each.pose._replace(x_m=each.pose.x_m + moved_m) if each.pose else middle),
                    extent,
                    part=each.part,
                    category=each.category,
                    colour=each.colour,
                    bin=item.verdict.bin,
                    claimed_by=item.claimant(each.id, now_ns),
                    speed_mps=speed_mps,
                    grasp=each.grasp._replace(x_m=each.grasp.x_m + moved_m) if each.grasp else None,
                )
                parts.append(part)
        return parts

    def holding(self, detection_id: int) -> Item | None:
        riding = (item for item in self._items.values() if item.landed_ns is None)
        return next(
            (item for item in riding if any(each.id == detection_id for each in item.detections)), None
        )

    def _lose_view(self) -> None:
        for item in self._items.values():
            item.lost = item.lost or item.in_view

    def _observe(self, track: Track, extent: Extent) -> None:
        item = self._items.get(track.id)
        if item is None:
            item = self._items[track.id] = Item(track.id, extent)
            self._allow_for_unseen(extent)
            if track.id in self._early:
                self.on_answer(self._early.pop(track.id))
        if track.confirmed and not item.confirmed:
            item.confirmed = True
            self._replace_lost(extent)
        if track.cut_off and not item.slipping:
            old = item.extent_m
            extent = Extent(min(old.x_min, extent.x_min), max(old.x_max, extent.x_max), *extent[2:])
        elif track.confirmed:
            first = item.first_extent_m = item.first_extent_m or extent
            shifts = extent.x_min - first.x_min, extent.x_max - first.x_max
            item.slipping = item.slipping or min(shifts) > MAX_SLIP_M or max(shifts) < -MAX_SLIP_M
        item.extent_m, item.doubt_origin_m = extent, self._odometer.doubt_m
        item.in_view, item.lost = True, False

    def _allow_for_unseen(self, extent: Extent) -> None:
        if self._unseen_m is not None and extent.x_max > self._unseen_m - UNSEEN_REACH_M:
            place = Extent(self._unseen_m, max(self._unseen_m, extent.x_max), 0.0, 0.0)
            unseen = Item(UNSEEN_ID, place, self._odometer.doubt_m, in_view=False)
            self._items.setdefault(UNSEEN_ID, unseen)

    def _replace_lost(self, extent: Extent) -> None:
        """A new track on a lost item's spot is the same part, and must not be counted twice."""
        for item in [item for item in self._items.values() if item.lost and not item.in_view]:
            old = item.extent_m
            along = old.x_min < extent.x_max and extent.x_min < old.x_max
            if along and old.y_min < extent.y_max and extent.y_min < old.y_max:
                del self._items[item.track_id]


def _shifted(extent: Extent, by_m: float) -> Extent:
    return Extent(extent.x_min + by_m, extent.x_max + by_m, extent.y_min, extent.y_max)
