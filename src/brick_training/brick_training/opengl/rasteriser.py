"""Draws a part's layers with OpenGL 3.3 through EGL, on a GPU or on Mesa's software driver."""

from contextlib import ExitStack
from dataclasses import dataclass
from importlib.resources import files

import moderngl
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull

from brick_training.ldraw import Mesh
from brick_training.opengl.context import open_context
from brick_training.opengl.views import (
    CAMERA,
    DIRECTIONS,
    SHADOW_FIELD,
    SHADOW_SIZE,
    SIZE,
    Floats,
    choose_views,
    dome,
)

STRIP = 16
"""Views drawn at once."""
DOME_PX = 192
DOME_COLUMNS = 8

VIEW = np.dtype([("layers", "u1", (2, SIZE, SIZE, 4)), ("shadows", "u1", (SHADOW_SIZE, SHADOW_SIZE, 4))])
"""One view's pixels; `layers.frag` and `shadow.frag` name the channels."""

_HEADER = f"""#version 330
#define SIZE {SIZE}.0
#define STRIP {STRIP}.0
#define SHADOW_FIELD {SHADOW_FIELD}
#define DIRECTIONS {DIRECTIONS}
#define DOME_PX {DOME_PX}
#define DOME_COLUMNS {DOME_COLUMNS}
#define DOME_TILES vec2({DOME_COLUMNS}, {DIRECTIONS // DOME_COLUMNS})
"""


@dataclass(frozen=True)
class Views:
    pixels: NDArray[np.void]
    facts: NDArray[np.void]


class Rasteriser:
    def __init__(self) -> None:
        self._gl = gl = open_context()
        self._dome = self._program("dome.vert", "dome.frag")
        self._surface = self._program("part.vert", "surface.frag")
        self._inside = self._program("part.vert", "inside.frag")
        self._layers = self._program("screen.vert", "light.glsl", "layers.frag")
        self._shadow = self._program("screen.vert", "light.glsl", "shadow.frag")
        for program in (self._dome, self._layers, self._shadow):
            program["dome"] = [tuple(frame.T.ravel()) for frame in dome()]
        self._layers["surfaces"], self._layers["inside"] = 1, 2

        depths = gl.depth_texture((DOME_PX * DOME_COLUMNS, DOME_PX * DIRECTIONS // DOME_COLUMNS))
        depths.compare_func = ""
        fine, coarse = (2 * SIZE, 2 * SIZE * STRIP), (SIZE, SIZE * STRIP)
        surfaces, inside = gl.texture(fine, 4, dtype="f4"), gl.texture(coarse, 1)
        self._dome_target = gl.framebuffer(depth_attachment=depths)
        self._surface_target = gl.framebuffer([surfaces], gl.depth_renderbuffer(fine))
        self._inside_target = gl.framebuffer([inside])
        self._layers_target = gl.framebuffer([gl.renderbuffer(coarse), gl.renderbuffer(coarse)])
        self._shadow_target = gl.framebuffer([gl.renderbuffer((SHADOW_SIZE, SHADOW_SIZE * STRIP))])
        for unit, texture in enumerate((depths, surfaces, inside)):
            texture.use(unit)
        self._cameras = gl.buffer(reserve=STRIP * CAMERA.itemsize, dynamic=True)
        gl.blend_func = moderngl.ONE, moderngl.ONE

    def render(self, mesh: Mesh, poses: Floats, rng: np.random.Generator) -> Views:
        """One view for each of `poses`, the rotations that lay the part on the floor."""
        corners = mesh.triangles.reshape(-1, 3).astype(np.float64)
        corners -= (corners.min(axis=0) + corners.max(axis=0)) / 2
        radius_mm = float(np.linalg.norm(corners, axis=1).max()) * 1.03
        corners /= radius_mm
        cameras, facts = choose_views(
            corners[ConvexHull(corners, qhull_options="QJ").vertices], radius_mm, poses, rng
        )
        pixels = np.empty(len(poses), VIEW)
        with ExitStack() as stack:
            vertices = self._gl.buffer(np.hstack([corners, mesh.normals.reshape(-1, 3)]).astype("f4"))
            stack.callback(vertices.release)

            def bind(program: moderngl.Program, *content: tuple[object, ...]) -> moderngl.VertexArray:
                array = self._gl.vertex_array(program, list(content))
                stack.callback(array.release)
                return array

            part = (
                (vertices, "3f 3f", "position", "normal"),
                (self._cameras, "9f 4f 36x/i", "to_camera", "lens"),
            )
            screen = (self._cameras, "9f 4f 4f 4f/i", "to_camera", "lens", "ground", "lamps")
            surface, inside = bind(self._surface, *part), bind(self._inside, *part)
            layers = bind(self._layers, (self._cameras, "9f 4f 4f 4f f/i", *screen[2:], "bevel"))
            shadow = bind(self._shadow, (self._cameras, "9f 4f 4f 4f 4x/i", *screen[2:]))
            self._begin(self._dome_target, moderngl.DEPTH_TEST)
            bind(self._dome, (vertices, "3f 12x", "position")).render(instances=DIRECTIONS)
            for start in range(0, len(poses), STRIP):
                strip = pixels[start : start + STRIP]
                self._cameras.write(cameras[start : start + STRIP].tobytes())
                self._begin(self._surface_target, moderngl.DEPTH_TEST)
                surface.render(instances=len(strip))
                self._begin(self._inside_target, moderngl.BLEND)
                inside.render(instances=len(strip))
                for target, quad in ((self._layers_target, layers), (self._shadow_target, shadow)):
                    self._begin(target, moderngl.NOTHING)
                    quad.render(moderngl.TRIANGLE_STRIP, vertices=4, instances=len(strip))
                for attachment in range(2):
                    strip["layers"][:, attachment] = _read(self._layers_target, attachment, len(strip))
                strip["shadows"] = _read(self._shadow_target, 0, len(strip))
        return Views(pixels, facts)

    def _begin(self, target: moderngl.Framebuffer, flags: int) -> None:
        target.use()
        target.clear()
        self._gl.enable_only(flags)

    def _program(self, vertex: str, *fragment: str) -> moderngl.Program:
        def source(*names: str) -> str:
            folder = files("brick_training.opengl") / "shaders"
            return _HEADER + "".join((folder / name).read_text("utf-8") for name in names)

        return self._gl.program(vertex_shader=source(vertex), fragment_shader=source(*fragment))


def _read(target: moderngl.Framebuffer, attachment: int, count: int) -> NDArray[np.uint8]:
    size = target.width
    data = target.read((0, 0, size, size * count), components=4, attachment=attachment)
    return np.frombuffer(data, np.uint8).reshape(count, size, size, 4)
