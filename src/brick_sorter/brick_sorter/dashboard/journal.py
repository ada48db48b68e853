"""Follows the line for the page. The line only hands over references: pictures are made in another thread."""

import statistics
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from queue import Full, Queue

from brick_conveyor.reports.counts import Kind, kind_of
from brick_core.detections import Answer, Detection
from brick_core.errors import InputError
from brick_core.sorting import REJECT, SortEvent
from brick_core.tracks import Crop, TrackUpdate
from brick_sorter.dashboard.samples import Sample, take_sample
from brick_sorter.dashboard.store import Store
from brick_sorter.observer import Observer
from brick_sorter.records import Record, Records

MAX_TRACKS = 256
MAX_RECENT = 200
MAX_UNFILED = 256
RATE_WINDOW_S = 60.0


@dataclass
class Passage:
    """What is known of one track."""

    crops: list[Crop] = field(default_factory=list)
    answer: Answer | None = None

    def crop_of(self, detection: Detection | None) -> Crop | None:
        if detection is None:
            return max(self.crops, key=lambda crop: crop.quality, default=None)
        return next((crop for crop in self.crops if crop.stamp_ns == detection.stamp_ns), None)


class Journal(Observer):
    """Use it in `with`. Its readers may be in any thread."""

    def __init__(self, store: Store, sorting: bool, now_ns: Callable[[], int]) -> None:
        self.passages: dict[int, Passage] = {}
        self.trouble = ""
        """Why crops are not being kept."""
        self._store, self._now_ns = store, now_ns
        self._records = Records(sorting)
        self._lock = threading.Lock()
        self._recent: deque[tuple[Sample, bytes]] = deque(maxlen=MAX_RECENT)
        self._latencies_s: deque[float] = deque(maxlen=20)
        self._ended_s: deque[float] = deque()
        self._began_s = time.monotonic()
        self._total, self._rejects, self._kinds = 0, Counter[str](), Counter[Kind]()
        self._unfiled: Queue[tuple[Record, Passage] | None] = Queue(MAX_UNFILED)
        self._filer = threading.Thread(target=self._file, name="crops", daemon=True)

    def __enter__(self) -> "Journal":
        self._filer.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._filer.is_alive():
            self._unfiled.put(None)
            self._filer.join()

    def on_tracks(self, update: TrackUpdate) -> None:
        for crop in update.crops:
            passage = self._passage(crop.track_id)
            passage.crops.append(crop)
            if passage.answer:
                passage.crops = [*filter(None, map(passage.crop_of, passage.answer.detections[:1]))]

    def on_answer(self, answer: Answer) -> None:
        self._passage(answer.track_id).answer = answer
        with self._lock:
            self._latencies_s.append(max(self._now_ns() - answer.stamp_ns, 0) / 1e9)
        self._records.on_answer(answer)
        self._hand_over()

    def on_events(self, events: Sequence[SortEvent]) -> None:
        self._records.on_events(events)
        self._hand_over()

    def recent(self) -> dict[str, tuple[Sample, bytes]]:
        """The last parts with their pictures, by id, newest first."""
        with self._lock:
            return {sample.id: (sample, png) for sample, png in self._recent}

    def kinds(self) -> Counter[Kind]:
        with self._lock:
            return self._kinds.copy()

    def count_again(self) -> None:
        with self._lock:
            self._total, self._rejects, self._kinds = 0, Counter(), Counter()

    def figures(self) -> dict[str, object]:
        with self._lock:
            now_s = self._forget_old()
            window_s = min(RATE_WINDOW_S, max(now_s - self._began_s, 10))
            return {
                "total": self._total,
                "per_minute": len(self._ended_s) * 60 / window_s,
                "rejects": self._rejects.most_common(),
                "latency_s": statistics.median(self._latencies_s) if self._latencies_s else None,
            }

    def _passage(self, track_id: int) -> Passage:
        passage = self.passages.setdefault(track_id, Passage())
        if len(self.passages) > MAX_TRACKS:
            del self.passages[next(iter(self.passages))]
        return passage

    def _forget_old(self) -> float:
        now_s = time.monotonic()
        while self._ended_s and now_s - self._ended_s[0] > RATE_WINDOW_S:
            self._ended_s.popleft()
        return now_s

    def _hand_over(self) -> None:
        for record in self._records.take():
            with self._lock:
                self._ended_s.append(self._forget_old())
                self._total += 1
                if record.event:
                    self._kinds[kind_of(record.event)] += 1
                    if record.event.bin == REJECT:
                        self._rejects[record.event.reason.value] += 1
            try:
                self._unfiled.put_nowait((record, self.passages.get(record.track_id, Passage())))
            except Full:
                self.trouble = "The disk is too slow, so some pictures are not kept."

    def _file(self) -> None:
        while job := self._unfiled.get():
            record, passage = job
            found = passage.answer.detections if passage.answer and record.detection else ()
            others = [other for other in found if other is not record.detection]
            sample, png = take_sample(
                record.detection, record.event, passage.crop_of(record.detection), others
            )
            with self._lock:
                self._recent.appendleft((sample, png))
            if sample.wants_review:
                try:
                    self._store.add(sample, png)
                    self.trouble = ""
                except InputError as error:
                    self.trouble = f"Pictures are not being kept. {error}"
