"""The `brick` command."""

import atexit
import gc
import os

import typer

from brick_core import terminal
from brick_core.threads import ONE_THREAD
from brick_sorter.commands.bench import bench
from brick_sorter.commands.calibrate import calibrate
from brick_sorter.commands.check import check
from brick_sorter.commands.detect import detect
from brick_sorter.commands.identify import identify
from brick_sorter.commands.record import record
from brick_sorter.commands.report import report
from brick_sorter.commands.sort import sort
from brick_sorter.commands.teach import teach

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def brick() -> None:
    """Find, name and sort LEGO parts."""


app.command()(sort)
app.command()(record)
app.command()(calibrate)
app.command()(check)
app.command()(detect)
app.command()(identify)
app.command()(teach)
app.command()(report)
app.command()(bench)


def main() -> None:
    os.environ.update(ONE_THREAD | dict(os.environ))
    # Collecting every loaded module on the way out would take a tenth of a second.
    atexit.register(gc.freeze)
    terminal.run(app)
