"""The `brick-assembly` command."""

import typer

from brick_assembly.commands.evaluate import evaluate
from brick_assembly.commands.generate import generate
from brick_assembly.commands.read import read
from brick_assembly.commands.step import step
from brick_assembly.commands.train import train
from brick_core.terminal import run

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def describe() -> None:
    """From building instructions to a 3D model."""


app.command()(generate)
app.command()(step)
app.command()(read)
app.command()(evaluate)
app.command()(train)


def main() -> None:
    run(app)
