"""What the commands share. Results go to standard output; progress and complaints go to standard error."""

import json
import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from brick_core.errors import InputError

Item = TypeVar("Item")

REFUSED = 2
"""The exit status for input that cannot be used. A check that ran and failed exits with 1."""


def run(command: Callable[[], object]) -> None:
    """Run a command line, with a message in place of a traceback where the cause is the user's to fix."""
    logging.basicConfig(format="%(levelname)s: %(message)s", level=logging.WARNING)
    try:
        command()
    except (InputError, OSError) as error:
        complain(error)
        sys.exit(REFUSED)


def complain(error: Exception | str) -> None:
    """Report one bad input, as a batch does before it goes on to the next."""
    print(f"Error: {error}", file=sys.stderr)


def print_json(record: Mapping[str, Any]) -> None:
    """Print one line of JSON Lines, at once, since a program may be following a live camera."""
    print(json.dumps(record), flush=True)


def print_table(
    columns: Sequence[str], rows: Iterable[Sequence[object]], title: str = "", *, stderr: bool = False
) -> None:
    """Print cells as plain text, never as markup. Floats get two decimals and None is left empty."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(title=Text(title, style="bold"), title_justify="left", box=box.SIMPLE_HEAD)
    for column in columns:
        table.add_column(Text(column), overflow="fold")
    for row in rows:
        table.add_row(*(Text(_cell(value)) for value in row))
    console = Console(stderr=stderr)
    if not console.is_terminal:
        console.width = 240  # A log or a pipe keeps each row on one line.
    console.print(table)


def _cell(value: object) -> str:
    if value is None:
        return ""
    return f"{value:.2f}" if isinstance(value, float) else str(value)


def progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items under a progress bar, if a person is watching standard error."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
        # Rich sends what is printed meanwhile to its own console, which must not happen to piped results.
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        yield from bar.track(items, total=total, description=escape(description))
