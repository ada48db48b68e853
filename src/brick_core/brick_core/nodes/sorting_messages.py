"""What the conveyor reports and exchanges with a simulated belt, to and from brick_msgs."""

from collections.abc import Iterable

from brick_msgs import msg

from brick_core.nodes.geometry import extent_to_message, grasp_to_message, header, stamp_from_message
from brick_core.sorting import ActuatorCommand, BeltPart, BeltState, EncoderReading, Reason, SortEvent

_EVENT_FIELDS = ("track_id", "detection_id", "bin", "part", "name", "category", "colour", "score", "unknown")
_PART_FIELDS = ("track_id", "detection_id", "part", "category", "colour", "bin", "claimed_by")


def event_to_message(event: SortEvent, frame_id: str) -> msg.SortEvent:
    return msg.SortEvent(
        header=header(event.stamp_ns, frame_id),
        reason=event.reason.value,
        **{name: getattr(event, name) for name in _EVENT_FIELDS},
    )


def event_from_message(message: msg.SortEvent) -> SortEvent:
    return SortEvent(
        stamp_ns=stamp_from_message(message.header.stamp),
        reason=Reason(message.reason),
        **{name: getattr(message, name) for name in _EVENT_FIELDS},
    )


def state_to_message(state: BeltState, frame_id: str) -> msg.BeltState:
    return msg.BeltState(
        header=header(state.stamp_ns, frame_id),
        state=state.state.value,
        detail=state.detail,
        speed=float(state.speed_mps),
        set_speed=float(state.set_speed_mps),
        travel=float(state.travel_m),
        feeder=float(state.feeder),
        backlog=int(state.backlog),
        bins=[msg.BinLevel(name=each.name, count=each.count, capacity=each.capacity) for each in state.bins],
    )


def parts_to_message(parts: Iterable[BeltPart], state: BeltState, frame_id: str) -> msg.BeltPartArray:
    return msg.BeltPartArray(
        header=header(state.stamp_ns, frame_id),
        speed=float(state.speed_mps),
        parts=[
            msg.BeltPart(
                x=float(part.x_m),
                y=float(part.y_m),
                yaw=float(part.yaw_rad),
                extent=extent_to_message(part.extent_m),
                has_grasp=part.grasp is not None,
                grasp=grasp_to_message(part.grasp) if part.grasp else msg.Grasp(),
                **{name: getattr(part, name) for name in _PART_FIELDS},
            )
            for part in parts
        ],
    )


def command_to_message(command: ActuatorCommand, frame_id: str) -> msg.ActuatorCommand:
    return msg.ActuatorCommand(
        header=header(command.stamp_ns, frame_id),
        enabled=command.enabled,
        belt_speed=float(command.belt_speed_mps),
        feeder=float(command.feeder),
        open_gates=list(command.open_gates),
        chute=-1 if command.chute is None else command.chute,
    )


def command_from_message(message: msg.ActuatorCommand) -> ActuatorCommand:
    return ActuatorCommand(
        stamp_ns=stamp_from_message(message.header.stamp),
        enabled=message.enabled,
        belt_speed_mps=message.belt_speed,
        feeder=message.feeder,
        open_gates=tuple(message.open_gates),
        chute=None if message.chute < 0 else message.chute,
    )


def reading_to_message(reading: EncoderReading, frame_id: str) -> msg.EncoderReading:
    return msg.EncoderReading(header=header(reading.stamp_ns, frame_id), travel=float(reading.travel_m))


def reading_from_message(message: msg.EncoderReading) -> EncoderReading:
    return EncoderReading(stamp_from_message(message.header.stamp), message.travel)
