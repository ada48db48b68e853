"""The parameters that tell a node where the camera's pixels lie on the belt."""

from pathlib import Path

from pydantic import BaseModel, Field

from brick_core.calibration import Calibration, load_calibration
from brick_core.errors import InputError
from brick_core.line_file import load_line


class ViewSettings(BaseModel):
    line: Path | None = Field(None, description="The line file, for its calibration and decision line.")
    calibration: Path | None = Field(None, description="A calibration file, where there is no line file.")

    def read_view(self) -> tuple[Calibration | None, float | None]:
        """The calibration, and the decision line in metres."""
        if self.line and self.calibration:
            raise InputError("Give `line` or `calibration`, not both: a line file names its calibration.")
        if self.line:
            line = load_line(self.line)
            return line.read_calibration(), line.decision_line_m
        return load_calibration(self.calibration) if self.calibration else None, None
