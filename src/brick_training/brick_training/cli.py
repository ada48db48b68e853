"""The `brick-train` command."""

import typer

from brick_core.terminal import run
from brick_training.commands.setup_blender import setup_blender

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def describe() -> None:
    """From part numbers to a model bundle, with no photo taken."""


app.command()(setup_blender)


def main() -> None:
    run(app)
