in mat3 to_camera;
in vec4 lens;
in vec4 ground;  // the floor's normal in the part's frame, and its height along that normal
in vec4 lamps;   // two directions of the dome, and how soft the shadow of each is
in float bevel;  // in pixels of the surface buffer
flat out mat3 rotation;
flat out vec4 camera;
flat out vec4 plane;
flat out vec4 keys;
flat out int bevel_px;
out vec2 uv;

void main() {
    rotation = to_camera;
    camera = lens;
    plane = ground;
    keys = lamps;
    bevel_px = int(bevel);
    uv = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    gl_Position = vec4(uv.x, (uv.y + 1.0 + 2.0 * gl_InstanceID) / STRIP - 1.0, 0.0, 1.0);
}
