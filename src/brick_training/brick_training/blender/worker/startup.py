"""Starts BlenderProc on PyPI's `bpy`. Left alone, it downloads Blender and runs pip at import."""

import importlib
import os
import sys
from pathlib import Path

import bpy

INSIDE = "INSIDE_OF_THE_INTERNAL_BLENDER_PYTHON_ENVIRONMENT"


def start_blenderproc(temporary_folder: Path) -> None:
    """After this, `blenderproc` has its API."""
    os.environ["IMAGEIO_NO_INTERNET"] = "1"
    os.environ["OUTSIDE_OF_THE_INTERNAL_BLENDER_PYTHON_ENVIRONMENT_BUT_IN_RUN_SCRIPT"] = "1"
    import blenderproc
    from blenderproc.python.utility.SetupUtility import SetupUtility

    SetupUtility.setup = staticmethod(lambda *_, **__: sys.argv)
    # The import below takes one copy of site-packages off the path.
    sys.path.insert(0, str(Path(blenderproc.__file__).parents[1]))
    os.environ[INSIDE] = "1"
    importlib.reload(blenderproc)
    SetupUtility.setup_utility_paths(str(temporary_folder))

    # `blenderproc.init` also sets the language, which the `bpy` wheel refuses.
    from blenderproc.python.utility.Initializer import _Initializer

    blenderproc.clean_up(clean_up_camera=True)
    bpy.context.scene.render.engine = "CYCLES"
    blenderproc.renderer.set_render_devices()
    _Initializer.set_default_parameters()
