"""The choices that a source leaves open."""

from pydantic import BaseModel, ConfigDict, Field


class SourceSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    topic: str = Field("", description="The image topic to read from a bag that has several.")
    frame_rate_hz: float = Field(
        30.0, gt=0, le=1000, description="The rate asked of a camera, and the rate of an image folder."
    )
    width: int = Field(1280, ge=16, le=8192, description="The width asked of a camera, in pixels.")
    height: int = Field(720, ge=16, le=8192, description="The height asked of a camera, in pixels.")
