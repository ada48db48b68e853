"""An OpenGL 3.3 context through EGL, which needs no display."""

import os

import moderngl

from brick_core.errors import InputError


def open_context() -> moderngl.Context:
    # Work is already split into one process a core, so Mesa's own threads would only contend.
    os.environ.setdefault("LP_NUM_THREADS", "0")
    try:
        return moderngl.create_context(standalone=True, require=330, backend="egl")  # type: ignore[arg-type]
    except Exception as error:
        raise InputError(
            f"OpenGL is not available ({error}). "
            "On Debian or Ubuntu: apt install libegl1 libgl1 libgl1-mesa-dri"
        ) from error
