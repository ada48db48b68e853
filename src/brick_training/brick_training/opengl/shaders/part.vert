// One instance for each view, stacked in a strip. Camera axes: x right, y down, z forward.
in vec3 position;
in vec3 normal;
in mat3 to_camera;
in vec4 lens;  // the frame's centre and half width as tangents, and the camera's distance
out vec3 place;
out vec3 facing;

void main() {
    place = to_camera * position + vec3(0.0, 0.0, lens.w);
    facing = to_camera * normal;
    vec2 p = (place.xy - lens.xy * place.z) / lens.z;
    p.y = (p.y + (1.0 + 2.0 * gl_InstanceID) * place.z) / STRIP - place.z;
    gl_Position = vec4(p, (place.z - lens.w) * lens.w + 1.0, place.z);
}
