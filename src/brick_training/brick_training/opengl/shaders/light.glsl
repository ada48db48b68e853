uniform mat3 dome[DIRECTIONS];
uniform sampler2D depths;
flat in mat3 rotation;
flat in vec4 camera;
flat in vec4 plane;
flat in vec4 keys;
flat in int bevel_px;
in vec2 uv;

const float TEXEL = 2.0 / DOME_PX;

vec3 towards(int k) { return vec3(dome[k][0].z, dome[k][1].z, dome[k][2].z); }

float dither() { return fract(52.9829 * fract(dot(gl_FragCoord.xy, vec2(0.0671106, 0.0058372)))); }

// Whether light from direction k reaches p, which is given in that direction's frame.
float reached(int k, vec3 p) {
    ivec2 tile = ivec2(k % DOME_COLUMNS, k / DOME_COLUMNS) * DOME_PX;
    ivec2 texel = clamp(ivec2((p.xy + 1.0) / TEXEL), 0, DOME_PX - 1);
    float depth = texelFetch(depths, tile + texel, 0).r;
    return float(depth == 1.0 || 1.0 - 2.0 * depth < p.z + TEXEL);
}

// The same for a lamp of some size, whose shadow blurs with distance from the part.
float lamp(int k, vec3 p, float radius, float slack) {
    vec3 q = dome[k] * p;
    float lit = 0.0, turn = 6.2832 * dither();
    for (int i = 0; i < 6; i++) {
        float r = radius * sqrt((i + 0.5) / 6.0), a = turn + 2.39996 * i;
        lit += reached(k, q + r * vec3(cos(a), sin(a), slack));
    }
    return lit / 6.0;
}
