"""One self-contained page of figures for each part, confusions and the worst pictures."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

import cv2

from brick_core.atomic import atomic_file
from brick_core.errors import InputError
from brick_perception.inference.views import resize
from brick_training.datasets.coco import Picture
from brick_training.datasets.photos import read_photo
from brick_training.evaluation.metrics import Match, Scores, Tally
from brick_training.evaluation.published import PUBLISHED, Figures

WORST_PICTURES = 12
PICTURE_PX = 900
SUMMARY = ("", "AP50", "Not detected", "Misclassified", "Score")
_RIGHT, _WRONG, _MISSED = (70, 180, 60), (0, 150, 255), (50, 50, 230)
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .8rem; border-bottom: 1px solid #ccc; text-align: right }
th:first-child, td:first-child { text-align: left }
figure { margin: 1.5rem 0 } img { max-width: 100% }
"""


def summary_rows(name: str, scores: Scores) -> list[list[str]]:
    """Under `SUMMARY`, with the paper's figures if `name` is one of its test sets."""
    rows = {"This model": Figures(scores.ap50, *Tally.of(scores.every_match)[1:])}
    rows |= {f"The paper, {training}": figures for training, figures in PUBLISHED.get(name, {}).items()}
    return [[label, *(f"{value:.1%}" for value in figures)] for label, figures in rows.items()]


def headline(scores: Scores) -> str:
    basis = "masks" if scores.on_masks else "boxes, since not every annotation and detection has a mask"
    return f"{len(scores.every_match)} parts in {len(scores.pictures)} images, scored on {basis}."


def write_report(path: Path, sets: Mapping[str, Scores]) -> None:
    body = "".join(_section(name, scores) for name, scores in sets.items())
    head = f'<meta charset="utf-8"><title>Evaluation</title><style>{_STYLE}</style>'
    page = f'<!doctype html><html lang="en">{head}{body}</html>'
    with atomic_file(path) as partial:
        partial.write_text(page, encoding="utf-8", errors="replace")


def _section(name: str, scores: Scores) -> str:
    classes = [
        [label, tally.parts, *(f"{value:.1%}" for value in (scores.class_ap50[label], *tally[1:]))]
        for label, tally in sorted(scores.by_class().items(), key=lambda item: item[1].score)
    ]
    confusions = [[*pair, count] for pair, count in scores.confusions().most_common()]
    errors = [sum(not match.right for match in matches) for matches in scores.matches]
    worst = sorted(range(len(errors)), key=lambda index: -errors[index])[:WORST_PICTURES]
    figures = "".join(
        _figure(scores.pictures[index], scores.matches[index]) for index in worst if errors[index]
    )
    return (
        f"<h1>{escape(name)}</h1><p>{headline(scores)}</p>{_table(SUMMARY, summary_rows(name, scores))}"
        f"<h2>Each part, worst first</h2>{_table(('Part', 'Count', *SUMMARY[1:]), classes)}"
        f"<h2>Confusions</h2>{_table(('True part', 'Taken for', 'Count'), confusions)}"
        "<h2>Worst pictures</h2><p>True boxes: green is right, orange misclassified and red not detected.</p>"
        f"{figures or '<p>None has an error.</p>'}"
    )


def _table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    head = "".join(f"<th>{column}</th>" for column in columns)
    body = "".join(f"<tr>{''.join(f'<td>{escape(str(cell))}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table><tr>{head}</tr>{body}</table>" if body else "<p>None.</p>"


def _figure(picture: Picture, matches: list[Match]) -> str:
    wrong = [match for match in matches if not match.right]
    notes = (
        f"{number}. {truth.category.name} {f'taken for {found.category.name}' if found else 'not detected'}"
        for number, (truth, found) in enumerate(wrong, 1)
    )
    caption = f"<figcaption><b>{escape(picture.file_name)}</b>: {escape('; '.join(notes))}</figcaption>"
    try:
        image = read_photo(picture)
    except InputError:  # A results file is scored with no images at hand.
        return f"<figure>{caption}</figure>"
    scale = PICTURE_PX / max(image.shape[:2])
    canvas = resize(image, scale)
    for number, match in enumerate([*wrong, *(match for match in matches if match.right)], 1):
        x, y, width, height = (round(value * scale) for value in match.truth.box)
        ink = _RIGHT if match.right else _WRONG if match.detection else _MISSED
        cv2.rectangle(canvas, (x, y), (x + width, y + height), ink, 1 if match.right else 2)
        if not match.right:
            cv2.putText(
                canvas, str(number), (x, max(14, y - 4)), cv2.FONT_HERSHEY_SIMPLEX, 0.55, ink, 2, cv2.LINE_AA
            )
    data = base64.b64encode(cv2.imencode(".jpg", canvas, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].data).decode()
    return f'<figure><img alt="" src="data:image/jpeg;base64,{data}">{caption}</figure>'
