"""A node's rates, drops, latencies and troubles, as /diagnostics shows them."""

import time
from collections import Counter
from collections.abc import Callable

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue


class Diagnostics:
    def __init__(self, name: str, warn: Callable[[str], object]) -> None:
        self.counts = Counter[str]()
        """Each is reported as a total and a rate."""
        self._name = name
        self._warn = warn
        self._troubles: dict[str, str] = {}
        self._worst_s: dict[str, float] = {}
        self._reported = Counter[str]()
        self._reported_s = time.monotonic()

    def time(self, name: str, seconds: float) -> None:
        """The worst since the last report is shown."""
        self._worst_s[name] = max(seconds, self._worst_s.get(name, seconds))

    def trouble(self, kind: str, text: str) -> None:
        """Show a trouble until it is given as empty. It is logged once, when it begins."""
        if text and not self._troubles.get(kind):
            self._warn(text)
        self._troubles[kind] = text

    def report(self, summary: str) -> DiagnosticStatus:
        now_s = time.monotonic()
        # Copied in one call each, since a worker thread may be adding to them.
        counts, worst = dict(self.counts), dict(self._worst_s)
        values = {f"{name}, worst (ms)": f"{worst_s * 1e3:.1f}" for name, worst_s in worst.items()}
        for name, count in counts.items():
            values[name] = str(count)
            values[f"{name} a second"] = f"{(count - self._reported[name]) / (now_s - self._reported_s):.1f}"
        self._worst_s, self._reported, self._reported_s = {}, Counter(counts), now_s
        troubles = " ".join(filter(None, self._troubles.values()))
        return DiagnosticStatus(
            level=DiagnosticStatus.WARN if troubles else DiagnosticStatus.OK,
            name=self._name,
            message=troubles or summary,
            hardware_id=self._name,
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
