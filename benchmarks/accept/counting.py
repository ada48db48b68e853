"""Does motion alone give each simulated part exactly one track, and the right extent and velocity?"""

import argparse
import sys
from collections import Counter

import cv2
import numpy as np

from brick_core.boxes import box_iou
from brick_core.terminal import print_table
from brick_perception.motion import Tracker
from brick_sorter.sim.belt import Belt, sim_line
from brick_sorter.sim.camera import Camera
from brick_sorter.sim.settings import BELTS, TRUE_CALIBRATION, frame_stamp_ns, sim_settings


def parts_in(crop, belt):
    """The part that fits the crop's box best, and the other of a close pair if the box holds that too."""
    travel_m = belt.travel_at(crop.stamp_ns)
    boxes = {part: box for part in belt.parts if (box := part.box(travel_m)) and box_iou(box, crop.box)}
    if not boxes:
        return []
    best = max(boxes, key=lambda part: box_iou(boxes[part], crop.box))
    if best.separable or belt.settings.side_by_side:
        return [best]
    return [part for part, box in boxes.items() if part is best or holds(crop.box, box)]


def holds(outer, inner, slack_px=12):
    return all(
        outer[axis] - slack_px <= inner[axis]
        and inner[axis] + inner[axis + 2] <= outer[axis] + outer[axis + 2] + slack_px
        for axis in (0, 1)
    )


def run(settings):
    line = sim_line(settings)
    belt = Belt(settings, line)
    belt.run_free()
    camera, tracker = Camera(belt), Tracker(None, TRUE_CALIBRATION, line.decision_line_m)
    tracks_of, extent_errors_m, speed_errors_mps = Counter(), [], []
    false = late = crops = index = 0

    def report_miscount(part):
        if tracks_of[part.id] != 1:
            print(f"Part {part.id}, a {part.sprite.part}, had {tracks_of[part.id]} tracks.", flush=True)

    belt.on_end.append(report_miscount)
    while not belt.done:
        belt.advance_to(frame_stamp_ns(index))
        index += 1
        update = tracker.update(camera.capture())
        crops += len(update.crops)
        for crop in (each for each in update.crops if each.last):
            parts = parts_in(crop, belt)
            tracks_of.update(part.id for part in parts)
            false += not parts
            if len(parts) == 1:
                track = next(each for each in update.tracks if each.id == crop.track_id)
                extent_m = parts[0].extent(belt.travel_m)
                late += extent_m.x_max > line.decision_line_m
                extent_errors_m.append(np.subtract(track.extent_m, extent_m))
                speed_errors_mps.append(track.velocity_mps[0] - belt.speed_mps)
    return {
        "parts": settings.parts,
        "lost": settings.parts - len(tracks_of),
        "doubled": tracks_of.total() - len(tracks_of),
        "false": false,
        "late": late,
        "crops a part": crops / settings.parts,
        "edge error, 95%, mm": 1000 * float(np.percentile(np.abs(extent_errors_m), 95)),
        "speed error, 95%, mm/s": 1000 * float(np.percentile(np.abs(speed_errors_mps), 95)),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--belt", choices=BELTS, help="default: both")
    parser.add_argument("--parts", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=100)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    results = {
        belt: run(sim_settings(belt, parts=arguments.parts, seed=arguments.seed))
        for belt in ([arguments.belt] if arguments.belt else BELTS)
    }
    rows = [(belt, *result.values()) for belt, result in results.items()]
    print_table(("belt", *results[rows[0][0]]), rows, "Counting by motion alone, simulated")
    return any(result[key] for result in results.values() for key in ("lost", "doubled", "false", "late"))


if __name__ == "__main__":
    sys.exit(main())
