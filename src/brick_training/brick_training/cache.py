"""Where downloads and the BlenderProc environment are kept between commands."""

import os
from pathlib import Path


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "brick-sorter"
