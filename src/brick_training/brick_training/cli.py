"""The `brick-train` command."""

import typer

from brick_core.terminal import run
from brick_training.commands.catalogue import catalogue
from brick_training.commands.enrol import enrol
from brick_training.commands.evaluate import evaluate
from brick_training.commands.export import export
from brick_training.commands.finetune import finetune
from brick_training.commands.ldraw import ldraw
from brick_training.commands.render import render
from brick_training.commands.setup_blender import setup_blender
from brick_training.commands.train import train

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def describe() -> None:
    """From part numbers to a model bundle, with no photo taken."""


app.command()(ldraw)
app.command()(setup_blender)
app.command()(render)
app.command()(train)
app.command()(export)
app.command()(enrol)
app.command()(finetune)
app.command()(evaluate)
app.command()(catalogue)


def main() -> None:
    run(app)
