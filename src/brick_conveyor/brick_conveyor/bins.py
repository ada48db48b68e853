"""How full each bin is, and where parts go when theirs is full."""

from collections.abc import Mapping

from brick_conveyor.routing import Verdict
from brick_core.errors import InputError
from brick_core.line_file import Line
from brick_core.sorting import REJECT, BinLevel, Reason


class Bins:
    def __init__(self, line: Line) -> None:
        self._limits = line.bins
        self.counts = dict.fromkeys(line.bin_names, 0)

    def divert(self, verdict: Verdict, parts: int, expected: Mapping[str, int]) -> Verdict:
        """Follow overflows while `parts` more would not fit. `expected` includes parts on their way."""
        while (limit := self._limits.get(verdict.bin)) and limit.overflow:
            if expected[verdict.bin] + parts <= limit.capacity:
                break
            verdict = Verdict(
                limit.overflow, Reason.BIN_FULL if limit.overflow == REJECT else Reason.OVERFLOW
            )
        return verdict

    def problem(self) -> str:
        """Why the line must pause, if it must."""
        for name, limit in self._limits.items():
            if not limit.overflow and self.counts[name] >= limit.capacity:
                return f"The bin '{name}' is full. Empty it, report it emptied, and start again."
        return ""

    def empty(self, name: str) -> None:
        if name not in self.counts:
            raise InputError(f"There is no bin '{name}'. Bins: {', '.join(self.counts)}.")
        self.counts[name] = 0

    def levels(self) -> tuple[BinLevel, ...]:
        return tuple(
            BinLevel(name, count, self._limits[name].capacity if name in self._limits else 0)
            for name, count in self.counts.items()
        )
