"""Which surface of which brick each pixel shows. Colours and outlines are derived from that."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import cv2
import moderngl
import numpy as np
from numpy.typing import NDArray

from brick_assembly.bricks import Brick
from brick_assembly.camera import Camera
from brick_assembly.shapes import Floats, Surface
from brick_core.tracks import Box
from brick_training.opengl.context import open_context

FAR_LDU = 8000.0
KIND_BITS, PATCH_BITS = 3, 7
SLOT = 1 << (KIND_BITS + PATCH_BITS)
"""A label is `SLOT` times the brick's number from 1, plus its patch and kind. The background's is 0."""
CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))

_VERTEX = """#version 330
uniform mat4 camera;
uniform vec4 brick;
in vec4 corner;
flat out float label;
out float nearness;
void main() {
    gl_Position = camera * vec4(corner.xyz + brick.xyz, 1.0);
    label = brick.w + corner.w;
    nearness = 1.0 - gl_Position.z;
}"""
_FRAGMENT = """#version 330
flat in float label;
in float nearness;
out vec2 seen;
void main() { seen = vec2(label, nearness); }"""


class Raster(NamedTuple):
    labels: Floats
    """Whole numbers, kept as floats for OpenCV's morphology."""
    nearness: Floats

    @property
    def slots(self) -> NDArray[np.int32]:
        return self.labels.astype(np.int32) >> (KIND_BITS + PATCH_BITS)

    @property
    def kinds(self) -> NDArray[np.int32]:
        return self.labels.astype(np.int32) & ((1 << KIND_BITS) - 1)

    @property
    def outlines(self) -> NDArray[np.uint8]:
        """1 on both sides of each border between patches."""
        return np.asarray(cv2.morphologyEx(self.labels, cv2.MORPH_GRADIENT, CROSS) > 0).view(np.uint8)


def rasterise(bricks: Sequence[Brick], camera: Camera, window: Box, *, rough: bool = False) -> Raster:
    """The part of the camera's picture within `window`. A rough one shows bodies without studs."""
    x, y, width, height = window
    to_clip = np.diag([2 / width, 2 / height, -1 / FAR_LDU, 1])
    to_clip[:2, 3] = -2 * x / width - 1, -2 * y / height - 1
    with _context() as gl:
        target = _target(*(max(64, 1 << (side - 1).bit_length()) for side in (width, height)))
        target.viewport = target.scissor = (0, 0, width, height)
        target.use()
        target.clear(viewport=target.viewport)
        gl.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        gl.front_face = "cw"  # Rows run downwards, which mirrors OpenGL's picture.
        _program()["camera"] = tuple((to_clip @ camera.matrix).T.ravel())
        for slot, brick in enumerate(bricks, 1):
            _program()["brick"] = (*brick.corner_ldu.tolist(), slot * SLOT)
            _vertices(brick.shape.body if rough else brick.shape.surface).render()
        seen = np.empty((height, width, 2), np.float32)
        target.read_into(seen, target.viewport, components=2, dtype="f4")
    return Raster(seen[..., 0].copy(), (seen[..., 1] - 1) * FAR_LDU)


_context = cache(open_context)


@cache
def _program() -> moderngl.Program:
    return _context().program(vertex_shader=_VERTEX, fragment_shader=_FRAGMENT)


@cache
def _target(width: int, height: int) -> moderngl.Framebuffer:
    gl = _context()
    return gl.framebuffer(
        gl.renderbuffer((width, height), 2, dtype="f4"), gl.depth_renderbuffer((width, height))
    )


@cache
def _vertices(surface: Surface) -> moderngl.VertexArray:
    labels = (surface.patches % (1 << PATCH_BITS) << KIND_BITS) + surface.kinds
    corners = np.column_stack([surface.triangles.reshape(-1, 3), labels.repeat(3)]).astype(np.float32)
    return _context().vertex_array(_program(), [(_context().buffer(corners), "4f", "corner")])
