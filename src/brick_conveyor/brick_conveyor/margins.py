"""Whether a line's geometry leaves enough time, for `brick check`."""

from brick_conveyor.controller import mechanism_of
from brick_core.line_file import Chute, Line
from brick_core.sorting import REJECT

ANSWER_S = 0.3
"""A fair time from a part's last crop to its name."""
HALF_PART_M = 0.06
"""From the middle of a 15-hole beam to its nose."""


def timing_problems(line: Line, answer_s: float = ANSWER_S) -> list[str]:
    """What will cost parts at the line's normal speed, each with what to change."""
    top_mps = line.belt.speed_mps * (1 + line.belt.speed_tolerance)
    mechanism = mechanism_of(line)
    deadline_m, name = min(
        (mechanism.deadline_m(name, top_mps), name) for name in line.mechanism.bins if name != REJECT
    )
    short_m = line.decision_line_m + HALF_PART_M + top_mps * answer_s - deadline_m
    problems = []
    if short_m > 0:
        problems.append(
            f"Names that take {answer_s:.2f} s come too late for '{name}'. Slow the belt, or put "
            f"{short_m * 1000:.0f} mm more between decision_line_m and that bin."
        )
    if not isinstance(line.mechanism, Chute):
        tick_m = top_mps * line.timing.reaction_s
        if line.mechanism.kind == "jets" and tick_m > line.mechanism.reach_m:
            problems.append(
                f"The belt runs {tick_m * 1000:.0f} mm in timing.reaction_s, more than mechanism.reach_m, "
                "so a jet can miss a small part. Slow the belt."
            )
    return problems
