from typing import Annotated

import typer


def setup_blender(
    python: Annotated[str | None, typer.Option(help="A Python 3.11, if none is on the PATH.")] = None,
) -> None:
    """Install BlenderProc and Blender (about 1.5 GB) in an environment of their own."""
    from rich.console import Console

    from brick_training.blender.environment import environment_folder, set_up

    with Console(stderr=True).status("Installing BlenderProc"):
        set_up(python)
    print(f"BlenderProc is ready in {environment_folder()}")
