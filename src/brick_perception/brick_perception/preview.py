"""The small, slow copy of the camera's picture that a person watches."""

import cv2

from brick_core.tracks import Pixels
from brick_perception.inference.views import resize

PREVIEW_PX = 640
PREVIEW_PERIOD_S = 0.095
"""Every third frame at 30 fps."""


def preview_jpeg(image: Pixels) -> bytes:
    small = resize(image, min(1.0, PREVIEW_PX / max(image.shape[:2])))
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
