"""Finds an installed LDraw library, or downloads one."""

import http.client
import os
import urllib.request
from pathlib import Path

from brick_core.atomic import atomic_file
from brick_core.errors import InputError
from brick_training.cache import cache_folder
from brick_training.ldraw import Library
from brick_training.progress import progress_bar

OFFICIAL_URL = "https://library.ldraw.org/library/updates/complete.zip"
MAX_DOWNLOAD_BYTES = 1 << 30
TIMEOUT_S = 30
SYSTEM_PLACES = ("~/ldraw", "~/LDraw", "~/.local/share/ldraw", "/usr/local/share/ldraw", "/usr/share/ldraw")


def downloaded_library() -> Path:
    return cache_folder() / "ldraw.zip"


def installed_library() -> Path | None:
    """LDRAWDIR, which LDraw's own tools read, then our download, then the usual places."""
    if named := os.environ.get("LDRAWDIR"):
        return Path(named)
    if downloaded_library().is_file():
        return downloaded_library()
    places = (Path(place).expanduser() for place in SYSTEM_PLACES)
    return next((place for place in places if (place / "parts").is_dir()), None)


def open_library(path: Path | None) -> Library | None:
    """The one given, else an installed one. With neither, only the shipped meshes can be rendered."""
    path = path or installed_library()
    return Library(path) if path else None


def download_library(url: str = OFFICIAL_URL) -> Path:
    """An earlier download is replaced only by a whole library. The zip file is read as it is."""
    with atomic_file(downloaded_library()) as partial:
        try:
            _fetch(url, partial)
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise InputError(f"Cannot download {url}: {error}") from None
        try:
            Library(partial).colours()
        except InputError:
            raise InputError(f"{url} did not give a whole LDraw library as a zip file.") from None
    return downloaded_library()


def _fetch(url: str, path: Path) -> None:
    request = urllib.request.Request(url, headers={"User-Agent": "brick-train"})
    with (
        urllib.request.urlopen(request, timeout=TIMEOUT_S) as response,
        path.open("wb") as file,
        progress_bar("Downloading") as show,
    ):
        total = int(response.headers.get("Content-Length") or 0)
        while block := response.read(1 << 20):
            file.write(block)
            if max(total, file.tell()) > MAX_DOWNLOAD_BYTES:
                raise ValueError(f"it is larger than the limit of {MAX_DOWNLOAD_BYTES >> 30} GiB")
            show(file.tell() / total if total else 0, f"{file.tell() >> 20} MiB")
