"""Cycles materials for parts and floors."""

import blenderproc as bproc
import bpy

EDGE_RADIUS_CM = 0.02


def plastic(piece):
    material = bproc.material.create("plastic")
    inputs = {
        "Base Color": [*piece["linear_rgb"], 1],
        "Roughness": piece["roughness"],
        "IOR": 1.54,
        "Metallic": piece["metallic"],
        "Transmission Weight": piece["transmission"],
    }
    for name, value in inputs.items():
        material.set_principled_shader_value(name, value)
    # LDraw's edges are perfectly sharp. Moulded ones are rounded, and catch the light.
    bevel = material.new_node("ShaderNodeBevel")
    bevel.samples = 2
    bevel.inputs["Radius"].default_value = EDGE_RADIUS_CM
    material.set_principled_shader_value("Normal", bevel.outputs["Normal"])
    return material


def textured(floor, repeats):
    material = bproc.material.create("floor")
    scaled = material.new_node("ShaderNodeMapping")
    scaled.inputs["Scale"].default_value = [repeats] * 3
    scaled.inputs["Rotation"].default_value[2] = floor["yaw_rad"]
    material.link(material.new_node("ShaderNodeTexCoord").outputs["UV"], scaled.inputs["Vector"])

    def texture(path, colour_space):
        node = material.new_node("ShaderNodeTexImage")
        node.image = bpy.data.images.load(path)
        node.image.colorspace_settings.name = colour_space
        material.link(scaled.outputs["Vector"], node.inputs["Vector"])
        return node.outputs["Color"]

    material.set_principled_shader_value("Base Color", texture(floor["colour"], "sRGB"))
    material.set_principled_shader_value("Roughness", 0.7)
    for key, name in ("roughness", "Roughness"), ("metalness", "Metallic"):
        if floor[key]:
            material.set_principled_shader_value(name, texture(floor[key], "Non-Color"))
    if floor["normal"]:
        normal = material.new_node("ShaderNodeNormalMap")
        material.link(texture(floor["normal"], "Non-Color"), normal.inputs["Color"])
        material.set_principled_shader_value("Normal", normal.outputs["Normal"])
    return material
