"""Where the page is served, and where it keeps what it is taught."""

from pathlib import Path

from pydantic import Field

from brick_core.documents import Section


class DashboardSettings(Section):
    port: int = Field(ge=0, le=65535, description="The page's port; 0 takes a free one.")
    host: str = Field(
        "127.0.0.1", min_length=1, description="The address to listen on. Any but loopback needs a token."
    )
    corrections: Path | None = Field(
        None, description="The folder for crops, corrections and taught bundles."
    )
    quota_mb: float = Field(200, gt=0, le=100_000, description="Disk for crops that nobody has corrected.")
    kit: Path | None = Field(None, description="A kit's part list, whose missing parts the page shows.")
    model: Path | None = Field(None, description="The bundle that the line starts with.")
    catalogue: str = Field("all", description="The parts that the detector expects.")

    def folder(self, line_name: str) -> Path:
        """Each line has its own, since crops from one camera would mislead another."""
        from platformdirs import user_data_path

        return (self.corrections or user_data_path("brick-sorter") / line_name).absolute()
