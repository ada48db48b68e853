from typing import Annotated

import typer


def ldraw(
    download: Annotated[bool, typer.Option("--download", help="Even if a library is installed.")] = False,
    url: Annotated[str | None, typer.Option(help="Download from this mirror of complete.zip.")] = None,
) -> None:
    """Find an installed LDraw library or download one, and print its path. The other commands then use it."""
    from brick_training.ldraw import Library
    from brick_training.library_store import OFFICIAL_URL, download_library, installed_library

    path = (None if download or url else installed_library()) or download_library(url or OFFICIAL_URL)
    typer.echo(f"This LDraw library has {len(Library(path).numbers):,} parts:", err=True)
    print(path)
