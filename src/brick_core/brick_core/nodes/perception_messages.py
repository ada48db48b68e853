"""Tracks, crops and detections to and from brick_msgs."""

import numpy as np
from brick_msgs import msg

from brick_core.detections import Answer, Candidate, Detection, Pose, Size
from brick_core.nodes import geometry
from brick_core.nodes.geometry import header, stamp_from_message, vector
from brick_core.tracks import Crop, Track, TrackUpdate, Vector

_DETECTION_FIELDS = {
    "id": int,
    "track_id": int,
    "part": str,
    "name": str,
    "category": str,
    "colour": str,
    "score": float,
    "category_score": float,
    "colour_score": float,
    "unknown": bool,
    "cut_off": bool,
}


def tracks_to_message(update: TrackUpdate, frame_id: str) -> msg.TrackArray:
    return msg.TrackArray(
        header=header(update.stamp_ns, frame_id),
        tracks=[_track_to_message(track) for track in update.tracks],
        restarted=update.restarted,
    )


def tracks_from_message(message: msg.TrackArray) -> TrackUpdate:
    tracks = tuple(
        Track(
            id=track.id,
            box=geometry.box_from_message(track.box),
            extent_m=geometry.extent_from_message(track.extent) if track.has_extent else None,
            velocity_mps=_velocity(track),
            confirmed=track.confirmed,
            cut_off=track.cut_off,
        )
        for track in message.tracks
    )
    return TrackUpdate(stamp_from_message(message.header.stamp), tracks, restarted=message.restarted)


def crop_to_message(crop: Crop, frame_id: str) -> msg.Crop:
    head = header(crop.stamp_ns, frame_id)
    return msg.Crop(
        header=head,
        track_id=int(crop.track_id),
        image=geometry.image_to_message(crop.image, head),
        origin_x=int(crop.origin[0]),
        origin_y=int(crop.origin[1]),
        box=geometry.box_to_message(crop.box),
        quality=float(crop.quality),
        last=bool(crop.last),
        cut_off=bool(crop.cut_off),
        to_belt=[] if crop.to_belt is None else crop.to_belt.ravel().tolist(),
        camera_height=float(crop.camera_height_m or 0),
        has_velocity=crop.velocity_mps is not None,
        velocity=vector(*crop.velocity_mps or ()),
    )


def crop_from_message(message: msg.Crop) -> Crop:
    return Crop(
        track_id=message.track_id,
        stamp_ns=stamp_from_message(message.header.stamp),
        image=geometry.image_from_message(message.image),
        origin=(message.origin_x, message.origin_y),
        box=geometry.box_from_message(message.box),
        quality=message.quality,
        last=message.last,
        cut_off=message.cut_off,
        to_belt=np.array(message.to_belt).reshape(3, 3) if message.to_belt else None,
        camera_height_m=message.camera_height or None,
        velocity_mps=_velocity(message),
    )


def answer_to_message(answer: Answer, frame_id: str) -> msg.DetectionArray:
    return msg.DetectionArray(
        header=header(answer.stamp_ns, frame_id),
        track_id=int(answer.track_id),
        detections=[_detection_to_message(detection, frame_id) for detection in answer.detections],
    )


def answer_from_message(message: msg.DetectionArray) -> Answer:
    detections = tuple(map(_detection_from_message, message.detections))
    return Answer(message.track_id, stamp_from_message(message.header.stamp), detections)


def _velocity(message: msg.Track | msg.Crop | msg.Detection) -> Vector | None:
    return (message.velocity.x, message.velocity.y) if message.has_velocity else None


def _track_to_message(track: Track) -> msg.Track:
    message = msg.Track(
        id=int(track.id),
        box=geometry.box_to_message(track.box),
        has_velocity=track.velocity_mps is not None,
        velocity=vector(*track.velocity_mps or ()),
        confirmed=bool(track.confirmed),
        cut_off=bool(track.cut_off),
    )
    if track.extent_m:
        message.has_extent, message.extent = True, geometry.extent_to_message(track.extent_m)
    return message


def _detection_to_message(detection: Detection, frame_id: str) -> msg.Detection:
    message = msg.Detection(
        header=header(detection.stamp_ns, frame_id),
        candidates=[msg.Candidate(part=part, score=float(score)) for part, score in detection.candidates],
        box=geometry.box_to_message(detection.box),
        has_size=detection.size is not None,
        size=vector(*detection.size or ()),
        has_velocity=detection.velocity_mps is not None,
        velocity=vector(*detection.velocity_mps or ()),
        **{name: kind(getattr(detection, name)) for name, kind in _DETECTION_FIELDS.items()},
    )
    if detection.mask is not None:
        message.mask = geometry.image_to_message(detection.mask.astype(np.uint8) * 255, message.header)
    if detection.pose:
        message.has_pose, message.pose = True, geometry.flat_pose(*detection.pose)
    if detection.grasp:
        message.has_grasp, message.grasp = True, geometry.grasp_to_message(detection.grasp)
    return message


def _detection_from_message(message: msg.Detection) -> Detection:
    place, size = message.pose.position, message.size
    pose = Pose(place.x, place.y, geometry.yaw_from_message(message.pose.orientation))
    return Detection(
        stamp_ns=stamp_from_message(message.header.stamp),
        candidates=tuple(Candidate(each.part, each.score) for each in message.candidates),
        box=geometry.box_from_message(message.box),
        mask=geometry.image_from_message(message.mask) > 0 if message.mask.data else None,
        pose=pose if message.has_pose else None,
        size=Size(size.x, size.y, size.z) if message.has_size else None,
        velocity_mps=_velocity(message),
        grasp=geometry.grasp_from_message(message.grasp) if message.has_grasp else None,
        **{name: getattr(message, name) for name in _DETECTION_FIELDS},
    )
