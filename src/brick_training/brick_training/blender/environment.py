"""BlenderProc's own Python environment. `bpy` needs Python 3.11, and it and BlenderProc are GPL."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from brick_core.errors import InputError
from brick_training.cache import cache_folder

WORKER = Path(__file__).with_name("worker")
REQUIREMENTS = WORKER / "requirements.txt"


def environment_folder() -> Path:
    return cache_folder() / "blenderproc"


def is_ready() -> bool:
    """The copy of the requirements is written last, so a broken-off or outdated install does not count."""
    installed = environment_folder() / REQUIREMENTS.name
    return installed.is_file() and installed.read_bytes() == REQUIREMENTS.read_bytes()


def worker_python() -> Path:
    if not is_ready():
        raise InputError("BlenderProc is not set up on this host. Run `brick-train setup-blender`.")
    return environment_folder() / "bin" / "python"


def clean_variables() -> dict[str, str]:
    """A sourced ROS workspace would put another Python's packages and libraries ahead of the worker's."""
    foreign = ("PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH")
    return {name: value for name, value in os.environ.items() if name not in foreign}


def set_up(python: str | None = None) -> None:
    if is_ready():
        return
    interpreter = shutil.which(
        python or (sys.executable if sys.version_info[:2] == (3, 11) else "python3.11")
    )
    probe = "import sys; sys.exit(sys.version_info[:2] != (3, 11))"
    if not interpreter or subprocess.run([interpreter, "-c", probe], capture_output=True).returncode:
        raise InputError(
            "Blender's module needs Python 3.11. Install it, for instance with `uv python install 3.11`, "
            "and give its path with --python."
        )
    folder = environment_folder()
    own_python = folder / "bin" / "python"
    steps: dict[str, list[str | Path]] = {
        "make a virtual environment": [interpreter, "-m", "venv", "--clear", folder],
        "install BlenderProc": [own_python, "-m", "pip", "install", "-r", REQUIREMENTS],
        "load Blender, which needs the system's X11 and OpenGL libraries": [own_python, "-c", "import bpy"],
    }
    for purpose, command in steps.items():
        done = subprocess.run(command, env=clean_variables(), capture_output=True, text=True)
        if done.returncode:
            raise InputError(f"Could not {purpose}:\n{(done.stdout + done.stderr)[-1000:]}")
    shutil.copy(REQUIREMENTS, folder)
