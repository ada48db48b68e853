"""The crops that wait for the detector on a line that runs in real time."""

import threading
from collections import OrderedDict, deque

from brick_core.tracks import Crop

MAX_WAITING_CROPS = 256
MAX_WAIT_NS = 1_000_000_000
"""An answer any later would find its part past the first gates."""
BEHIND_NS = 150_000_000
"""From this wait on, each track gets one look only, so that more parts get one."""


class Backlog:
    """One thread may put while another takes. Waits are measured against the newest crop's stamp."""

    def __init__(self) -> None:
        self.skipped = 0
        self._crops: deque[Crop] = deque(maxlen=MAX_WAITING_CROPS)
        self._looked_at: OrderedDict[int, None] = OrderedDict()
        self._changed = threading.Condition()

    def __len__(self) -> int:
        return len(self._crops)

    def put(self, crop: Crop) -> None:
        with self._changed:
            self.skipped += len(self._crops) == MAX_WAITING_CROPS
            self._crops.append(crop)
            self._changed.notify()

    def take(self, timeout_s: float = 0) -> tuple[Crop, bool] | None:
        """The oldest crop, and whether there is time to look at it; None if none came."""
        with self._changed:
            if not self._changed.wait_for(self.__len__, timeout_s):
                return None
            waited_ns = self._crops[-1].stamp_ns - self._crops[0].stamp_ns
            crop = self._crops.popleft()
            look = waited_ns < (BEHIND_NS if crop.track_id in self._looked_at else MAX_WAIT_NS)
            self.skipped += not look
            if look:
                self._looked_at[crop.track_id] = None
                if len(self._looked_at) > MAX_WAITING_CROPS:
                    self._looked_at.popitem(last=False)
            return crop, look
