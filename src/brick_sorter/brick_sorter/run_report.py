"""What `brick sort` shows a person while a line runs, and at its end."""

import sys
from collections import Counter

from brick_core.terminal import print_json, print_table
from brick_sorter.records import Record

_ROW = "{id:>5} {time:>8} {part:<7} {name:<30.30} {colour:<17.17} {score:>5} {bin:<18} {reason}"


class RunReport:
    """Prints each record as it comes and keeps only counts, since a line may run for days."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._counts: Counter[tuple[str, str]] = Counter()
        self._sorting = False

    def add(self, record: Record, start_ns: int) -> None:
        fields = record.fields()
        self._sorting = record.event is not None
        if not self._sorting:
            outcome = {"bin": fields["category"], "reason": "unknown" if fields["unknown"] else ""}
        else:
            outcome = {"bin": fields["bin"], "reason": fields["reason"]}
        cells = {key: "" if value is None else value for key, value in (fields | outcome).items()}
        if self._as_json:
            print_json(fields)
        else:
            if not self._counts:
                print(_ROW.format_map({key: key for key in cells} | self._headings()).rstrip())
            cells |= {"time": f"{(record.stamp_ns - start_ns) / 1e9:.2f}", "score": f"{fields['score']:.2f}"}
            print(_ROW.format_map(cells).rstrip(), flush=True)
        self._counts[cells["bin"], cells["reason"]] += 1

    def finish(self, frames: int, dropped: int) -> None:
        total = self._counts.total()
        title = f"{total} part{'s' * (total != 1)} in {frames} frames"
        title += f"; {dropped} more could not be read" * bool(dropped)
        if self._counts and not self._as_json:
            print()
            rows = [(*key, count) for key, count in sorted(self._counts.items())]
            print_table((*self._headings().values(), "parts"), rows)
        print(f"{title}.", file=sys.stderr if self._as_json else sys.stdout)

    def _headings(self) -> dict[str, str]:
        return {"bin": "bin", "reason": "reason"} if self._sorting else {"bin": "category", "reason": "doubt"}
