"""How a camera's pixels map to places on the belt.

Pixel coordinates run from the picture's top left corner, so the middle of the first pixel is (0.5, 0.5).
"""

import math
from pathlib import Path
from typing import Literal

import numpy as np
import yaml
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, ConfigDict, Field, PositiveInt, model_validator

from brick_core.atomic import atomic_file
from brick_core.documents import read_document

Row = tuple[float, float, float]


def project(homography: NDArray[np.float64], points: ArrayLike) -> NDArray[np.float64]:
    """Apply a 3x3 homography to points whose last axis is x, y."""
    mapped = np.asarray(points, dtype=np.float64) @ homography[:, :2].T + homography[:, 2]
    return np.asarray(mapped[..., :2] / mapped[..., 2:])


class Calibration(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    version: Literal[1] = Field(1, description="The file's format.")
    frame_size: tuple[PositiveInt, PositiveInt] = Field(
        description="Width and height of the only frames that this calibration fits, in pixels."
    )
    to_belt: tuple[Row, Row, Row] = Field(description="Homography from pixels to metres in the belt frame.")
    camera_height_m: float | None = Field(
        None, gt=0, le=10, description="From lens to belt. Corrects the size of tall parts."
    )

    @model_validator(mode="after")
    def _invertible(self) -> "Calibration":
        if np.linalg.matrix_rank(self.matrix) < 3:
            raise ValueError("to_belt maps the picture to a line or a point; run `brick calibrate` again")
        return self

    @classmethod
    def from_matrix(
        cls, frame_size: tuple[int, int], to_belt: NDArray[np.float64], camera_height_m: float | None = None
    ) -> "Calibration":
        rows = (to_belt / to_belt[2, 2] + 0.0).tolist()
        return cls(frame_size=frame_size, to_belt=rows, camera_height_m=camera_height_m)

    @classmethod
    def overhead(
        cls,
        frame_size: tuple[int, int],
        metres_per_pixel: float,
        travel_rad: float = 0.0,
        camera_height_m: float | None = None,
    ) -> "Calibration":
        """A camera that looks straight down. Travel is 0 to the picture's right and pi/2 to its top."""
        cos, sin = metres_per_pixel * math.cos(travel_rad), metres_per_pixel * math.sin(travel_rad)
        to_belt = np.array([[cos, -sin, 0], [-sin, -cos, 0], [0, 0, 1]])
        to_belt[:2, 2] = -project(to_belt, np.divide(frame_size, 2))
        return cls.from_matrix(frame_size, to_belt, camera_height_m)

    @property
    def matrix(self) -> NDArray[np.float64]:
        return np.array(self.to_belt)

    def to_metres(self, pixels: ArrayLike) -> NDArray[np.float64]:
        return project(self.matrix, pixels)

    def to_pixels(self, metres: ArrayLike) -> NDArray[np.float64]:
        return project(np.linalg.inv(self.matrix).astype(np.float64), metres)

    @property
    def metres_per_pixel(self) -> float:
        """In the middle of the picture."""
        middle, *steps = self.to_metres(np.divide(self.frame_size, 2) + np.array([[0, 0], [1, 0], [0, 1]]))
        return math.sqrt(abs(np.linalg.det(np.array(steps) - middle)))

    def save(self, path: Path) -> None:
        text = yaml.safe_dump(self.model_dump(mode="json"), sort_keys=False, default_flow_style=None)
        with atomic_file(path) as partial:
            partial.write_text(text, encoding="utf-8")


def load_calibration(path: Path) -> Calibration:
    return read_document(path, Calibration)
