from pathlib import Path
from typing import Annotated

import typer

from brick_training.commands.options import IgnoreOption, ModelOption


def evaluate(
    data: Annotated[
        Path | None,
        typer.Argument(help="A COCO file or folder, a rendered data set, or the paper's test set."),
    ] = None,
    model: ModelOption = None,
    catalogue: Annotated[
        str | None,
        typer.Option(
            metavar="NAME_OR_FILE", help="The parts to expect. Default: all, or paper on its test set."
        ),
    ] = None,
    truth: Annotated[
        Path | None, typer.Option(metavar="FILE", help="COCO annotations, for --results.")
    ] = None,
    results: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Score these instead of a bundle.")
    ] = None,
    ignore: IgnoreOption = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write an HTML page of details.")
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print one JSON line for each set.")] = False,
) -> None:
    """Score a bundle or a results file with mask AP50 and the Brickognize paper's metric."""

    from brick_core.errors import InputError
    from brick_core.terminal import print_json, print_table
    from brick_perception.bundle import read_bundle
    from brick_training.datasets.coco import coco_file_in, read_coco, read_pictures
    from brick_training.evaluation.classes import ignoring
    from brick_training.evaluation.detections import detect_all, read_results
    from brick_training.evaluation.metrics import score
    from brick_training.evaluation.published import PUBLISHED, paper_sets
    from brick_training.evaluation.report import SUMMARY, headline, summary_rows, write_report

    source = data or truth
    if source is None or (data and truth) or (results and (model or catalogue)):
        raise InputError("Give a COCO set to score a bundle on, or else --truth and --results.")
    if report and (report.suffix.lower() not in (".html", ".htm") or report.is_dir()):
        raise InputError(f"--report takes the name of an .html file, not {report}.")
    of_paper = paper_sets(source)
    if results and len(of_paper) > 1:
        raise InputError(f"{source} holds two sets. Name the one that the results are for.")
    scored = {}
    for name, path in (of_paper or {str(source.absolute()): source}).items():
        if results:
            file = read_coco(coco_file_in(path))
            pictures, found = ignoring(file.pictures, ignore or []), read_results(results, file)
        else:
            pictures = ignoring(read_pictures(path), ignore or [])
            expected = catalogue or ("paper" if of_paper else "all")
            found = detect_all(read_bundle(model), expected, pictures)
        scores = scored[name] = score(pictures, found)
        typer.echo(headline(scores), err=True)
        if json:
            paper = {training: figures._asdict() for training, figures in PUBLISHED.get(name, {}).items()}
            print_json({"set": name} | scores.record() | ({"paper": paper} if paper else {}))
        else:
            print_table(SUMMARY, summary_rows(name, scores), name)
    if report:
        write_report(report, scored)
