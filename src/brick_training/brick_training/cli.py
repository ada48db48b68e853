"""The `brick-train` command."""

import sys

import typer

from brick_core.errors import InputError

app = typer.Typer(
    help="From part numbers to a model bundle, with no photo taken.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def main() -> None:
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
