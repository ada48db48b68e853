"""`brick sort`."""

import json
from contextlib import ExitStack, closing
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from brick_core import terminal
from brick_core.atomic import atomic_file
from brick_core.errors import InputError
from brick_sorter.commands import dashboard_options as page
from brick_sorter.commands import source_options as sources
from brick_sorter.commands.options import CatalogueOption, JsonOption, LineOption, ModelOption

if TYPE_CHECKING:
    from brick_sorter.expectations import Comparison
    from brick_sorter.pipeline import Pipeline


class DriverName(str, Enum):
    sim = "sim"
    hardware = "hardware"


@sources.with_source_options
def sort(
    source: sources.SourceArgument,
    model: ModelOption = None,
    catalogue: CatalogueOption = "all",
    line: LineOption = None,
    as_json: JsonOption = False,
    ledger: Annotated[Path | None, typer.Option(metavar="FILE", help="Add each part to this ledger.")] = None,
    expect: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Compare with an earlier run's JSON, or a bag's ground truth."),
    ] = None,
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the comparison as JUnit XML.")
    ] = None,
    motion: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The tracker's settings, as YAML.")
    ] = None,
    driver: Annotated[
        DriverName | None, typer.Option(help="Default: the line file's for a camera, otherwise sim.")
    ] = None,
    real_time: Annotated[
        bool, typer.Option("--real-time", help="Play a recording or the simulator as a camera would.")
    ] = False,
    score: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the score as JSON.", rich_help_panel="Simulator"),
    ] = None,
    dashboard: page.PortOption = None,
    dashboard_host: page.HostOption = None,
    corrections: page.CorrectionsOption = None,
    quota: page.QuotaOption = None,
    kit: page.KitOption = None,
    *,
    options: sources.SourceOptions,
) -> None:
    """Count, name and sort the parts that pass a camera: one record for each physical part."""
    from brick_conveyor.ledger import Ledger
    from brick_conveyor.routing import check_routes
    from brick_core.documents import read_document
    from brick_core.line_file import load_line
    from brick_perception.bundle import read_bundle
    from brick_perception.fusion import Fuser
    from brick_perception.inference.detector import Detector
    from brick_perception.motion import MotionSettings
    from brick_sorter.expectations import Comparison, read_expected
    from brick_sorter.live import LivePipeline
    from brick_sorter.pipeline import Pipeline
    from brick_sorter.rig import open_rig
    from brick_sorter.unattended import LedgerFeed
    from brick_sorter.verdicts import report_verdicts

    if junit and not expect:
        raise InputError("--junit writes the outcome of --expect, so give that too.")
    served = page.settings(
        dashboard, model, catalogue, host=dashboard_host, corrections=corrections, quota_mb=quota, kit=kit
    )
    chosen = options.chosen(source, default_parts=0 if served else None)
    if score and isinstance(chosen, str):
        raise InputError("Only the simulator has a --score. For a recording, use --expect.")
    machine = load_line(line) if line else None
    settings = options.settings(machine)
    motion_settings = read_document(motion, MotionSettings) if motion else None
    comparison = Comparison(read_expected(expect)) if expect else None
    shelf = page.shelf(served, source, line) if served else None
    detector = Detector(read_bundle(shelf.current if shelf else model), catalogue)
    if machine:
        check_routes(machine, detector.catalogue)
    with ExitStack() as stack:
        rig = stack.enter_context(
            open_rig(
                chosen,
                machine,
                settings=settings,
                driver=driver.value if driver else None,
                real_time=real_time or bool(served),
            )
        )
        pipeline = (LivePipeline if rig.source.live else Pipeline)(rig, Fuser(detector), motion_settings)
        if ledger and not rig.driver:
            raise InputError("A ledger records where parts went, so --ledger needs --line.")
        if ledger:
            pipeline.observers.append(LedgerFeed(stack.enter_context(Ledger(ledger))))
        if served and shelf:
            stack.enter_context(page.attached(served, shelf, pipeline))
        _run(pipeline, comparison, score, as_json, attended=bool(served))
    if comparison and not report_verdicts(comparison.verdicts(), source, junit):
        raise typer.Exit(1)


def _run(
    pipeline: "Pipeline", comparison: "Comparison | None", score: Path | None, as_json: bool, attended: bool
) -> None:
    from brick_sorter.run_report import RunReport
    from brick_sorter.stopping import stop_on_signal
    from brick_sorter.unattended import HaltWatch

    rig, report, watch = pipeline.rig, RunReport(as_json), HaltWatch(None if attended else pipeline.stop)
    pipeline.observers += [watch, *filter(None, [comparison])]
    with (
        stop_on_signal(pipeline.stop) as signals,
        terminal.progress_of(lambda: pipeline.frames, "Frames", rig.source.total),
        closing(pipeline.run()) as records,
    ):
        for record in records:
            report.add(record, watch.start_ns or 0)
            if comparison:
                comparison.on_record(record)
    report.finish(pipeline.frames, rig.source.dropped)
    if rig.scorer:
        rows = rig.scorer.score.rows(sorting=rig.driver is not None)
        terminal.print_table(("measure", "parts", "share"), rows, "Simulated score", stderr=as_json)
        if score:
            with atomic_file(score) as partial:
                partial.write_text(json.dumps(rig.scorer.score.record(sorting=rig.driver is not None)) + "\n")
    if watch.cause:
        terminal.complain(watch.cause)
        raise typer.Exit(1)
    # A signal is the normal end of an endless run, but cuts any other short.
    if signals and (rig.source.total or not rig.source.live or comparison):
        raise typer.Exit(128 + signals[0])
