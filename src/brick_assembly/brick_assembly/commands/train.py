"""`brick-assembly train`"""

from pathlib import Path
from typing import Annotated

import typer


def train(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The run's folder. The same command resumes it.")],
    booklets: Annotated[int, typer.Option(min=1, help="How many to generate and learn from.")] = 100,
    steps: Annotated[int, typer.Option(min=1, help="Optimiser steps.")] = 1000,
) -> None:
    """Train the network that proposes new bricks."""
    from brick_assembly.learning import train_proposer

    print(f"The network is {train_proposer(out, booklets, steps)}.")
