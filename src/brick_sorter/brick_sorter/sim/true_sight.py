"""Perception without pictures or mistakes, for testing what comes after it."""

import math

from brick_core.detections import Answer, Candidate, Detection, Pose
from brick_core.tracks import Box, Extent, Track, TrackUpdate
from brick_sorter.sim.belt import Belt
from brick_sorter.sim.parts import TruePart, box_in_view
from brick_sorter.sim.score import identity
from brick_sorter.sim.settings import VIEW_HALF_LENGTH_M


class TrueSight:
    """Sees no further than the camera does, and gives parts that touch one track, as motion would."""

    def __init__(self, belt: Belt, decision_line_m: float) -> None:
        self._belt, self._decision_line_m = belt, decision_line_m
        self._answered: set[int] = set()

    def look(self) -> tuple[TrackUpdate, list[Answer]]:
        """The tracks now, and an answer for each one whose middle has just reached the decision line."""
        belt = self._belt
        groups: dict[int, list[TruePart]] = {}
        for part in belt.parts:
            if abs(part.x_m + belt.travel_m) < 3 * VIEW_HALF_LENGTH_M:
                groups.setdefault(part.touches or part.id, []).append(part)
        self._answered &= groups.keys()
        tracks, answers = [], []
        for track_id, parts in groups.items():
            x_min, x_max, y_min, y_max = zip(*(part.extent(belt.travel_m) for part in parts), strict=True)
            whole = Extent(min(x_min), max(x_max), min(y_min), max(y_max))
            seen = whole._replace(
                x_min=max(whole.x_min, -VIEW_HALF_LENGTH_M), x_max=min(whole.x_max, VIEW_HALF_LENGTH_M)
            )
            if not (box := box_in_view(seen)):
                continue
            tracks.append(Track(track_id, box, seen, (belt.speed_mps, 0.0), cut_off=seen != whole))
            if track_id not in self._answered and (whole.x_min + whole.x_max) / 2 >= self._decision_line_m:
                self._answered.add(track_id)
                detections = tuple(self._detection(part, track_id, box) for part in parts)
                answers.append(Answer(track_id, belt.now_ns, detections))
        return TrackUpdate(belt.now_ns, tuple(tracks)), answers

    def _detection(self, part: TruePart, track_id: int, track_box: Box) -> Detection:
        belt, truth = self._belt, identity(part)
        return Detection(
            *truth,
            score=1.0,
            category_score=1.0,
            unknown=False,
            candidates=(Candidate(truth.part, 1.0),),
            box=part.box(belt.travel_m) or track_box,
            id=part.id,
            track_id=track_id,
            stamp_ns=belt.now_ns,
            pose=Pose(part.x_m + belt.travel_m, part.y_m, math.remainder(part.yaw_rad, math.pi)),
            velocity_mps=(belt.speed_mps, 0.0),
        )
