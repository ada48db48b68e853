"""Compares a run with ground truth, or with an earlier run of the same recording.

Ids differ between runs, and so does the moment at which a part is best seen. An expected part is therefore
tied to whichever track covered its box at its time.
"""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from brick_core.boxes import box_iou
from brick_core.documents import describe_problems
from brick_core.errors import InputError
from brick_core.tracks import Box, TrackUpdate
from brick_sorter.matching import same_part
from brick_sorter.observer import Observer
from brick_sorter.records import Record

MAX_EXPECTED_BYTES = 256 * 2**20
_ROUNDING_S = 0.001


class Sighting(BaseModel):
    """A part at one moment: a line of `brick sort --json`, or of the simulator's truth."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    time: float
    box: Box | None = Field(description="None for a part that was never named, which cannot be looked for.")
    part: str | None = None
    colour: str | None = None
    unknown: bool = False
    bin: str | None = None

    def __str__(self) -> str:
        name = " ".join(filter(None, (self.colour, self.part))) or "part"
        return f"unknown ({name}?)" if self.unknown and self.part else name


class Difference(NamedTuple):
    kind: Literal["missed", "doubled", "renamed", "rerouted"]
    detail: str


@dataclass(frozen=True)
class Verdict:
    """On one part, expected or not."""

    sighting: Sighting
    differences: tuple[Difference, ...]


def read_expected(path: Path) -> list[Sighting]:
    """Read JSON Lines, or the ground truth in a bag that was recorded from the simulator."""
    if path.is_dir() or path.suffix == ".mcap":
        from brick_sorter.recording import stored_truth

        lines = stored_truth(path)
    elif not path.is_file():
        raise InputError(f"{path} does not exist. Expected parts come from `brick sort --json` or a bag.")
    elif path.stat().st_size > MAX_EXPECTED_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_EXPECTED_BYTES // 2**20} MiB.")
    else:
        try:
            lines = path.read_text(encoding="utf-8-sig").split("\n")
        except UnicodeError:
            raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    expected = []
    for number, line in enumerate(lines, 1):
        try:
            expected += [Sighting.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            raise InputError(
                f"{path}, line {number}, is not a record of `brick sort --json`: {describe_problems(error)}"
            ) from None
    return expected


class Comparison(Observer):
    """Hand it every track update and every record of a run, then ask for the verdicts."""

    def __init__(self, expected: list[Sighting]) -> None:
        self._expected = sorted((each for each in expected if each.box), key=lambda each: each.time)
        self._times = [each.time - _ROUNDING_S for each in self._expected]
        self._track_of: dict[int, int] = {}
        self._reported: defaultdict[int, list[Sighting]] = defaultdict(list)
        self._previous_s = float("-inf")

    def on_tracks(self, update: TrackUpdate) -> None:
        now_s = update.stamp_ns / 1e9
        since_s = now_s - 2 * _ROUNDING_S if now_s < self._previous_s else self._previous_s
        self._previous_s = now_s
        tied = set()
        for index in range(bisect_right(self._times, since_s), bisect_right(self._times, now_s)):
            expected = self._expected[index]
            # A looped bag repeats each sighting, and each repeat waits for its own lap.
            if index in self._track_of or expected in tied or not expected.box:
                continue
            overlaps = [(box_iou(expected.box, track.box), track.id) for track in update.tracks]
            shared, track_id = max(overlaps, default=(0, 0))
            if shared:
                self._track_of[index] = track_id
                tied.add(expected)

    def on_record(self, record: Record) -> None:
        if record.detection:
            self._reported[record.track_id].append(Sighting.model_validate(record.fields()))

    def verdicts(self) -> list[Verdict]:
        """In order of time. A report that no expected part accounts for is `doubled`."""
        by_track: defaultdict[int | None, list[Sighting]] = defaultdict(list)
        for index, expected in enumerate(self._expected):
            by_track[self._track_of.get(index)].append(expected)
        verdicts = []
        for track_id in dict.fromkeys([*by_track, *self._reported]):
            reported = [] if track_id is None else self._reported[track_id]
            verdicts += _judge(by_track[track_id], list(reported))
        return sorted(verdicts, key=lambda verdict: verdict.sighting.time)


def _judge(expected: list[Sighting], reported: list[Sighting]) -> list[Verdict]:
    """Pair the parts of one track, which holds several if they touch, starting with those that agree best."""
    verdicts = []
    while expected and reported:
        pairs = [(_differences(one, other), one, other) for one in expected for other in reported]
        differences, one, other = min(pairs, key=lambda pair: len(pair[0]))
        expected.remove(one)
        reported.remove(other)
        verdicts.append(Verdict(one, differences))
    verdicts += [Verdict(each, (Difference("missed", "not reported"),)) for each in expected]
    return verdicts + [Verdict(each, (Difference("doubled", "one report too many"),)) for each in reported]


def _differences(expected: Sighting, reported: Sighting) -> tuple[Difference, ...]:
    differences = []
    renamed = expected.part is not None and not same_part(expected.part, reported.part or "")
    recoloured = expected.colour not in (None, reported.colour)
    # The best guesses of two runs that both give up on a part mean nothing.
    if expected.unknown != reported.unknown or (not expected.unknown and (renamed or recoloured)):
        differences.append(Difference("renamed", f"reported as {reported}"))
    if expected.bin not in (None, reported.bin):
        went = f"went to {reported.bin}" if reported.bin else "was not sorted, for want of a line file"
        differences.append(Difference("rerouted", f"belongs in {expected.bin}, but {went}"))
    return tuple(differences)
