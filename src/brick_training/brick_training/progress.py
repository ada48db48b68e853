"""Progress on standard error: a bar on a terminal, plain lines in a log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress, TextColumn

LINE_INTERVAL_S = 10.0


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float, str], None]]:
    """Yield `show(fraction_done, note)`."""
    console = Console(stderr=True)
    if console.is_terminal:
        note_column = TextColumn("{task.fields[note]}", markup=False)
        with Progress(*Progress.get_default_columns(), note_column, console=console) as bar:
            task = bar.add_task(title, total=1.0, note="")
            yield lambda done, note: bar.update(task, completed=done, note=note)
        return
    next_line_s = 0.0

    def show(done: float, note: str) -> None:
        nonlocal next_line_s
        if done >= 1 or time.monotonic() >= next_line_s:
            next_line_s = time.monotonic() + LINE_INTERVAL_S
            console.out(f"{title} {done:.0%} {note}", highlight=False)

    yield show
