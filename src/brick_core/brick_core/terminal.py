"""What the commands share. Results go to standard output; progress and complaints go to standard error."""

import json
import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from operator import length_hint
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
    """Yield the items under a progress bar."""
    done = 0
    with progress_of(lambda: done, description, total or length_hint(items) or None):
        for item in items:
            yield item
            done += 1


@contextmanager
def progress_of(count: Callable[[], int], description: str, total: int | None) -> Iterator[None]:
    """Show a bar that follows `count` during the block, if a person is watching standard error."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console, RenderableType
    from rich.live import Live
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True, soft_wrap=True)
    bar = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console)
    task = bar.add_task(escape(description), total=total)

    def draw() -> RenderableType:
        bar.update(task, completed=count())
        return bar.get_renderable()

    # Rich sends what is printed meanwhile to its own console, which must not happen to piped results.
    with Live(console=console, get_renderable=draw, transient=True, redirect_stdout=sys.stdout.isatty()):
        yield
