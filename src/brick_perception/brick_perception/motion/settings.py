"""What users can tune in the motion stage."""

from pydantic import BaseModel, ConfigDict, Field


class MotionSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    view_size_px: int = Field(
        320, ge=80, le=1920, description="Frames are shrunk to about this long side. Raise it for tiny parts."
    )
    min_contrast: float = Field(
        7.0, ge=1, le=128, description="Grey levels by which a part must differ from a quiet belt."
    )
    confirm_frames: int = Field(4, ge=3, le=60, description="Frames of steady travel before a track counts.")
    max_missed_frames: int = Field(8, ge=1, le=300, description="Frames that a track outlives unseen.")
    max_crops: int = Field(3, ge=1, le=10, description="Most views of one track sent to the detector.")
    crop_margin: float = Field(
        0.2, ge=0, le=1, description="Belt around a part in its crop, as a share of the part's long side."
    )
