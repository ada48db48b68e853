// One depth map of the part from each direction of the dome, side by side in one texture.
uniform mat3 dome[DIRECTIONS];
in vec3 position;

void main() {
    vec3 p = dome[gl_InstanceID] * position;
    vec2 tile = vec2(gl_InstanceID % DOME_COLUMNS, gl_InstanceID / DOME_COLUMNS);
    gl_Position = vec4((p.xy + 1.0 + 2.0 * tile) / DOME_TILES - 1.0, -p.z, 1.0);
}
