"""The belt, its bins and the parts on it, for RViz and Foxglove."""

from collections.abc import Iterable

from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from brick_core.line_file import Gates, Line
from brick_core.nodes.geometry import flat_pose, header, vector
from brick_core.nodes.topics import Topic
from brick_core.sorting import REJECT, BeltPart, BeltState

MARKERS = Topic("markers", MarkerArray, 1)

_BELT_START_M = -0.25
_PART_HEIGHT_M = 0.008
_LETTER_M = 0.016
_GREY, _WHITE = (0.3, 0.3, 0.3), (1.0, 1.0, 1.0)
_GREEN, _AMBER, _BLUE = (0.1, 0.7, 0.3), (1.0, 0.6, 0.0), (0.2, 0.5, 1.0)

Triple = tuple[float, float, float]


def line_markers(line: Line, parts: Iterable[BeltPart], state: BeltState, frame_id: str) -> MarkerArray:
    """Parts are green on their way to a bin, amber on their way to reject, and blue while claimed."""
    head = header(state.stamp_ns, frame_id)
    markers = [Marker(header=head, action=Marker.DELETEALL)]

    def add(group: str, place: Triple, size: Triple, colour: Triple, text: str = "") -> None:
        markers.append(
            Marker(
                header=head,
                ns=group,
                id=len(markers),
                type=Marker.TEXT_VIEW_FACING if text else Marker.CUBE,
                pose=flat_pose(place[0], place[1], z_m=place[2]),
                scale=vector(*size),
                color=ColorRGBA(r=colour[0], g=colour[1], b=colour[2], a=1.0),
                text=text,
            )
        )

    belt, letters = line.belt, (0, 0, _LETTER_M)
    length_m = belt.end_m - _BELT_START_M
    add("belt", (_BELT_START_M + length_m / 2, 0, -0.002), (length_m, belt.width_m, 0.004), _GREY)
    add("belt", (0, belt.width_m, 0), letters, _WHITE, state.state.value)
    places_m = {}
    if isinstance(line.mechanism, Gates):
        places_m = {gate.bin: gate.x_m for gate in line.mechanism.gates}
        for x_m in places_m.values():
            add("gates", (x_m, belt.width_m / 2, 0.01), (line.mechanism.reach_m, 0.004, 0.02), _WHITE)
    for index, level in enumerate(state.bins):
        place = (places_m.get(level.name, belt.end_m + 0.1), belt.width_m, 0.03 * (index % 2))
        place = place if places_m else (place[0], 0, 0.03 * index)
        add("bins", place, letters, _WHITE, f"{level.name}:{level.count}")
    for part in parts:
        extent = part.extent_m
        size = (extent.x_max - extent.x_min, extent.y_max - extent.y_min, _PART_HEIGHT_M)
        middle = (extent.x_min + size[0] / 2, extent.y_min + size[1] / 2, _PART_HEIGHT_M / 2)
        add("parts", middle, size, _BLUE if part.claimed_by else _AMBER if part.bin == REJECT else _GREEN)
        add("names", (part.x_m, part.y_m, 0.03), letters, _WHITE, part.part or "?")
    return MarkerArray(markers=markers)
