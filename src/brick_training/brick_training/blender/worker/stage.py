"""Builds one scene, as `brick_training.blender.scene` describes it. One Blender unit is a centimetre."""

import math

import blenderproc as bproc
import bpy
import materials
import numpy as np

SLAB_CM = 20
"""Fast parts pass through a thin floor."""


def build(scene, shapes):
    bproc.clean_up()
    pieces = [_piece(piece, shapes) for piece in scene["pieces"]]
    if scene["drop"]:
        _drop(pieces, scene["room_cm"])
    for number, (piece, description) in enumerate(zip(pieces, scene["pieces"], strict=True), 1):
        piece.blender_obj.pass_index = number
        piece.replace_materials(materials.plastic(description))
    _room(scene)
    _lamp(scene["lamp"])
    _cameras(scene)


def _piece(piece, shapes):
    vertices, faces, normals = (
        shapes[f"{piece['shape']}.{name}"] for name in ("vertices", "faces", "normals")
    )
    mesh = bpy.data.meshes.new("part")
    mesh.from_pydata(vertices.tolist(), [], faces.tolist(), shade_flat=False)
    mesh.normals_split_custom_set(normals.tolist())
    made = bproc.object.create_from_blender_mesh(mesh)
    made.set_local2world_mat(np.array(piece["pose"]))
    return made


def _drop(pieces, room_cm):
    slab = bproc.object.create_primitive("CUBE", scale=[room_cm, room_cm, SLAB_CM], location=[0, 0, -SLAB_CM])
    slab.enable_rigidbody(False, collision_shape="BOX", friction=1)
    for piece in pieces:
        piece.enable_rigidbody(True, mass=1, friction=0.6, angular_damping=0.5, linear_damping=0.2)
    # `simulate_physics_and_fix_final_poses` copies the whole scene to undo the run, which is not needed.
    bproc.object.simulate_physics(6, 20, 6, object_stopped_location_threshold=0.1)
    poses = [piece.blender_obj.matrix_world.copy() for piece in pieces]
    bpy.ops.rigidbody.world_remove()
    slab.delete()
    for piece, pose in zip(pieces, poses, strict=True):
        piece.blender_obj.matrix_world = pose


def _room(scene):
    half = scene["room_cm"] / 2

    def plane(location, rotation):
        return bproc.object.create_primitive(
            "PLANE", scale=[half, half, 1], location=location, rotation=rotation
        )

    floor, ceiling = plane([0, 0, 0], [0, 0, 0]), plane([0, 0, half], [math.pi, 0, 0])
    glow = bproc.material.create("ceiling")
    glow.make_emissive(scene["ceiling_strength"], replace=True, emission_color=[*scene["ceiling_rgb"], 1])
    ceiling.replace_materials(glow)
    bproc.renderer.set_output_format(enable_transparency=not scene["floor"])
    if not scene["floor"]:
        floor.blender_obj.is_shadow_catcher = True
        return
    texture = materials.textured(scene["floor"], scene["room_cm"] / scene["floor"]["tile_cm"])
    floor.replace_materials(texture)
    for turn in np.arange(4) * math.pi / 2:
        wall = plane([-half * math.sin(turn), half * math.cos(turn), 0], [math.pi / 2, 0, turn])
        wall.replace_materials(texture)


def _lamp(lamp):
    light = bproc.types.Light("POINT")
    light.set_location(lamp["position_cm"])
    light.set_color(lamp["rgb"])
    light.set_radius(lamp["radius_cm"])
    # A white surface that faces a lamp of P watts, d units away, shows P / (4 pi^2 d^2).
    light.set_energy(lamp["strength"] * 4 * math.pi**2 * sum(axis**2 for axis in lamp["position_cm"]))


def _cameras(scene):
    width, height = scene["size_px"]
    bproc.camera.set_intrinsics_from_K_matrix(scene["intrinsics"], width, height, 0.5, 4 * scene["room_cm"])
    for pose in scene["cameras"]:
        bproc.camera.add_camera_pose(np.array(pose))
