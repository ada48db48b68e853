"""The `brick` command."""

import typer

from brick_core import terminal

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def brick() -> None:
    """Find, name and sort LEGO parts."""


def main() -> None:
    terminal.run(app)
