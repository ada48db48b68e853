"""Options that mean the same in every command."""

from pathlib import Path
from typing import Annotated

import typer

ModelOption = Annotated[
    Path | None, typer.Option("--model", metavar="DIR", help="A model bundle. Default: the shipped one.")
]
CatalogueOption = Annotated[
    str,
    typer.Option(
        "--catalogue",
        metavar="NAME_OR_FILE",
        help="The parts to expect: technic, system, paper, all, or a part list.",
    ),
]
LineOption = Annotated[
    Path | None, typer.Option("--line", metavar="FILE", help="The line file that describes the machine.")
]
JsonOption = Annotated[
    bool, typer.Option("--json", help="Print JSON Lines on standard output, and nothing else there.")
]
