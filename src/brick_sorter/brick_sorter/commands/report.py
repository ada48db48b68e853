"""`brick report`: what a ledger adds up to."""

import sys
from collections import Counter
from datetime import datetime
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from brick_core import terminal
from brick_core.atomic import atomic_file
from brick_core.errors import InputError
from brick_sorter.commands.options import JsonOption


class Format(str, Enum):
    TABLE = "table"
    CSV = "csv"
    BRICKLINK = "bricklink"
    REBRICKABLE = "rebrickable"


def report(
    ledger: Annotated[Path, typer.Argument(help="The ledger that a line wrote. It may still be running.")],
    by: Annotated[
        str, typer.Option(help="What to count by: any of bin, part, colour, category and reason.")
    ] = "bin,part,colour",
    kit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A kit's part list: shows what is missing or extra.")
    ] = None,
    bins: Annotated[
        list[str] | None, typer.Option("--bin", metavar="NAME", help="Count only this bin. May be repeated.")
    ] = None,
    since: Annotated[
        datetime | None,
        typer.Option(
            formats=[
                "%Y-%m-%d",
                "%Y-%m-%d %H:%M",
                "%Y-%m-%dT%H:%M",
                "%Y-%m-%d %H:%M:%S",
                "%Y-%m-%dT%H:%M:%S",
            ],
            metavar="'YYYY-MM-DD HH:MM'",
            help="Count only from this local time on.",
        ),
    ] = None,
    last_run: Annotated[
        bool, typer.Option("--last-run", help="Count only the last run that sorted anything.")
    ] = False,
    form: Annotated[
        Format | None,
        typer.Option(
            "--format",
            help="Default: a table, or csv with --out. With --kit, shop lists hold what is missing.",
        ),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write to this file.")] = None,
    json: JsonOption = False,
) -> None:
    """Count the parts in a ledger, list them for a shop, or compare them with a kit."""
    from brick_conveyor.reports import exports
    from brick_conveyor.reports.counts import UNKNOWN, grouped, read_counts
    from brick_conveyor.reports.kit import Difference, compare_with_kit
    from brick_core.inventory import read_inventory
    from brick_core.sorting import REJECT

    if json and (form or out):
        raise InputError("--json prints to standard output, and goes with neither --format nor --out.")
    if out and form is Format.TABLE:
        raise InputError("--out takes --format csv, bricklink or rebrickable.")
    if out and out.exists() and any(path and path.exists() and out.samefile(path) for path in (ledger, kit)):
        raise InputError(f"--out would overwrite {out}, which this report reads.")
    form = form or (Format.CSV if out else Format.TABLE)

    counts = read_counts(ledger, since.timestamp() if since else 0.0, last_run)
    if bins:
        used = sorted({kind.bin for kind in counts})
        if stray := [name for name in bins if name not in used]:
            raise InputError(f"No part went to '{stray[0]}'. Bins used: {', '.join(used) or 'none'}.")
        counts = Counter({kind: count for kind, count in counts.items() if kind.bin in bins})
    columns, rows = grouped(counts, by.split(","))
    title = f"{counts.total()} parts"
    lots = [
        exports.Lot(kind.part, kind.colour, count)
        for kind, count in sorted(counts.items())
        if kind.part != UNKNOWN and (kind.bin != REJECT or (bins and not kit))
    ]
    uncounted = counts.total() - sum(lot.quantity for lot in lots)
    if uncounted and (kit or form in (Format.BRICKLINK, Format.REBRICKABLE)):
        print(f"{uncounted} rejected or unknown parts are not counted.", file=sys.stderr)
    if kit:
        differences = compare_with_kit(counts, read_inventory(kit))
        columns, rows = list(Difference._fields), list(differences)
        missing, extra = sum(row.missing for row in differences), sum(row.extra for row in differences)
        title = f"{missing} missing, {extra} extra"
        lots = [exports.Lot(row.part, row.colour, row.missing) for row in differences if row.missing]

    if json:
        for row in rows:
            terminal.print_json(dict(zip(columns, row, strict=True)))
    elif form is Format.TABLE:
        terminal.print_table([column.replace("_", " ") for column in columns], rows, title)
    elif form is Format.CSV:
        # Without the mark, Excel garbles accents.
        _write(exports.csv_text(columns, rows), out, "utf-8-sig")
    elif form is Format.BRICKLINK:
        _write(exports.bricklink_text(lots, wanted=kit is not None), out, "utf-8")
    else:
        _write(exports.rebrickable_text(lots), out, "utf-8")


def _write(text: str, out: Path | None, encoding: str) -> None:
    if out is None:
        sys.stdout.write(text)
        return
    with atomic_file(out) as partial:
        partial.write_text(text, encoding=encoding, newline="")
