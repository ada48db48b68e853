// Four samples of the surface buffer become one pixel of layers, each multiplied by the coverage.
uniform sampler2D surfaces;
uniform sampler2D inside;
layout(location = 0) out vec4 shape;  // normal x and y, walls along the ray, coverage
layout(location = 1) out vec4 light;  // how much it sees of the sky, the floor and each lamp

vec3 place(vec2 at, float depth) { return vec3(camera.xy + at * camera.z, 1.0) * depth; }

// Moulded edges are round and catch the light; LDraw's are sharp.
vec3 bevelled(ivec2 pixel, vec2 at, vec4 surface) {
    vec3 n = surface.xyz, p = place(at, surface.w);
    float stride = float(bevel_px) / SIZE, reach = stride * camera.z * surface.w;
    for (int i = 0; i < 4; i++) {
        ivec2 way = ivec2(i < 2 ? 2 * i - 1 : 0, i < 2 ? 0 : 2 * i - 5);
        float depth = texelFetch(surfaces, pixel + way * bevel_px, 0).w;
        float drop = depth == 0.0 ? 9.0 : dot(p - place(at + way * stride, depth), surface.xyz) / reach;
        n.xy += 0.8 * smoothstep(0.3, 1.0, drop) * way;
    }
    return normalize(n);
}

void main() {
    shape = light = vec4(0.0);
    vec2 seen = vec2(0.0);
    vec3 p = vec3(0.0);
    float all_round = 1e-4;
    for (int s = 0; s < 4; s++) {
        ivec2 corner = ivec2(s & 1, s >> 1), pixel = ivec2(gl_FragCoord.xy) * 2 + corner;
        vec4 surface = texelFetch(surfaces, pixel, 0);
        if (surface.w == 0.0) continue;
        vec2 at = uv + (corner - 0.5) / SIZE;
        shape += 0.25 * vec4(0.5 + 0.5 * bevelled(pixel, at, surface).xy, 0.0, 1.0);
        vec3 n = surface.xyz * rotation;
        p = (place(at, surface.w) - vec3(0.0, 0.0, camera.w)) * rotation + 1.5 * TEXEL * n;
        // The samples share the dome out among them.
        for (int k = s; k < DIRECTIONS; k += 4) {
            vec3 way = towards(k);
            float weight = max(dot(n, way), 0.0), rise = dot(way, plane.xyz);
            float open = weight * reached(k, dome[k] * p);
            // The floor right under the part lies in its shade.
            float clear = min(1.0, 0.3 + 3.0 * (dot(p, plane.xyz) - plane.w) / max(-rise, 0.01));
            seen += open * (rise > 0.0 ? vec2(1.0, 0.0) : vec2(0.0, clear));
            all_round += weight;
        }
    }
    if (shape.w == 0.0) return;
    vec2 lit = vec2(lamp(int(keys.x), p, TEXEL + 0.15 * keys.z, 1.0), lamp(int(keys.y), p, TEXEL + 0.15 * keys.w, 1.0));
    light = vec4(seen / all_round, lit) * shape.w;
    shape.z = texelFetch(inside, ivec2(gl_FragCoord.xy), 0).r * shape.w;
}
