"""Turns a library part into a catalogue entry."""

import re

import numpy as np

from brick_core.catalogue import Part, Rest, plain_number
from brick_training.ldraw.library import Library
from brick_training.ldraw.mesh import Mesh
from brick_training.ldraw.poses import convex_hull, outline_from_above, resting_poses

SAME_OUTLINE_MM = 0.3

_CATEGORIES = (
    (r"^Technic (Brick|Plate|Tile)", "technic-bricks"),
    (r"^Technic Panel", "panels"),
    (r"^(Wheel|Tyre)|^Technic .*(Gear|Wheel Tyre|Belt Wheel|Pulley|Sprocket|Disc|Turntable|Cam\b)", "gears"),
    (r"^Technic (Axle )?Pin(?! (Joiner|Connector))(?!.*(Hole|Double))", "pins"),
    (r"^Technic Axle [\d.]+( |$)", "axles"),
    (
        r"^Technic (Pin(?! Joiner)|Axle [\d.]+L|Axle with)|^Technic .*(\bPins|(with|and) Pin$)",
        "special-connectors",
    ),
    (r"^Technic Beam.*(Bent|shaped|Triang|Open)", "bent-liftarms"),
    (r"^Technic Beam", "straight-liftarms"),
    (r"^Technic .*(Joiner|Connector|Cross Block|Bush)", "axle-connectors"),
    (r"^Technic", "special-connectors"),
    (r"^Brick +\d+ x \d+( x \d+| Corner)?$", "bricks"),
    (r"^Plate +\d+ x \d+( Corner)?$", "plates"),
    (r"^(Brick|Plate).* Round|^(Cone|Dish|Cylinder)", "round-parts"),
    (r"^(Brick|Arch)", "modified-bricks"),
    (r"^(Wedge|Wing)|^Plate.*without Corner", "wedges"),
    (r"^(Plate|Bracket)", "modified-plates"),
    (r"^Tile", "tiles"),
    (r"^Slope", "slopes"),
    (r"^(Hinge|Turntable)", "hinges"),
    (r"^(Panel|Window|Door|Fence|Windscreen|Glass)", "panels"),
    (r"^(Bar|Antenna)\b", "bars"),
    (r"^Plant", "plants"),
    (r"^Minifig", "minifig-parts"),
)


def category_of(title: str) -> str:
    return next((category for pattern, category in _CATEGORIES if re.search(pattern, title)), "other")


def describe_part(library: Library, number: str) -> Part:
    """The entry has the number as given, and LDraw's current one among its aliases."""
    given, current = plain_number(number), library.resolve(number)
    header, mesh = library.header(current), library.mesh(current)
    name = header.title.lstrip("~=_|")
    x, y, z = (round(float(side), 2) for side in mesh.size_mm)
    poses = _rests(mesh)
    return Part(
        number=given,
        name=name,
        category=category_of(name),
        aliases=tuple(sorted({current, *header.shop_numbers.values()} - {given})),
        bricklink=header.shop_numbers.get("bricklink", ""),
        rebrickable=header.shop_numbers.get("rebrickable", ""),
        size_mm=(x, y, z),
        poses=poses,
    )


def _rests(mesh: Mesh) -> tuple[Rest, ...]:
    """Poses with the same outline and height are one."""
    points = mesh.vertices[convex_hull(mesh.vertices).vertices]
    shares: dict[tuple[float, ...], float] = {}
    for rotation, probability in zip(*resting_poses(mesh), strict=True):
        lying = points @ rotation.T
        outline = outline_from_above(lying)
        sizes = (outline.length, outline.width, float(np.ptp(lying[:, 2])), outline.span, outline.waist)
        same = next((seen for seen in shares if np.allclose(seen, sizes, atol=SAME_OUTLINE_MM)), sizes)
        shares[same] = shares.get(same, 0) + float(probability)
    names = ("length_mm", "width_mm", "height_mm", "span_mm", "waist_mm")
    return tuple(
        Rest(
            probability=round(share, 3),
            **{n: max(round(s, 1), 0.1) for n, s in zip(names, sizes, strict=True)},
        )
        for sizes, share in sorted(shares.items(), key=lambda item: -item[1])
    )
