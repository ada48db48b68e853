"""The options of `brick sort` that concern the operator's page."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from brick_core.errors import InputError
from brick_sorter.commands.source_options import is_simulator

if TYPE_CHECKING:
    from brick_sorter.dashboard.settings import DashboardSettings
    from brick_sorter.dashboard.teacher import Shelf
    from brick_sorter.pipeline import Pipeline


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Operator's page")


PortOption = Annotated[int | None, _option("PORT", "Serve the page, and run in real time until stopped.")]
HostOption = Annotated[
    str | None, _option("ADDRESS", "In place of loopback. 0.0.0.0 lets a tablet in, by a QR code.")
]
CorrectionsOption = Annotated[Path | None, _option("DIR", "Keep crops, corrections and taught bundles here.")]
QuotaOption = Annotated[
    float | None, _option("MB", "Disk for crops that nobody has corrected; 200 by default.")
]
KitOption = Annotated[Path | None, _option("FILE", "A kit's part list: shows what is still missing.")]


def settings(
    port: int | None, model: Path | None, catalogue: str, **options: Any
) -> "DashboardSettings | None":
    from pydantic import ValidationError

    from brick_core.documents import describe_problems
    from brick_sorter.dashboard.settings import DashboardSettings

    given = {name: value for name, value in options.items() if value is not None}
    if port is None:
        if given:
            raise InputError("--dashboard-host, --corrections, --quota and --kit need --dashboard PORT.")
        return None
    try:
        return DashboardSettings(port=port, model=model, catalogue=catalogue, **given)
    except ValidationError as error:
        raise InputError(f"The page's {describe_problems(error)}.") from None


def shelf(served: "DashboardSettings", source: str, line: Path | None) -> "Shelf":
    from brick_sorter.dashboard.teacher import Shelf

    name = "sim" if is_simulator(source) else (line or Path(source)).stem
    return Shelf(served.folder(name), served.model)


@contextmanager
def attached(served: "DashboardSettings", shelf: "Shelf", pipeline: "Pipeline") -> Iterator[str]:
    """Serve the page for a line that has not yet started, and yield its address."""
    from brick_sorter.dashboard.local import LocalLink
    from brick_sorter.dashboard.server import open_dashboard

    rig, link = pipeline.rig, LocalLink(pipeline, served.catalogue)
    with open_dashboard(served, shelf, link, rig.line if rig.driver else None) as dashboard:
        pipeline.observers.append(dashboard.journal)
        yield dashboard.url
