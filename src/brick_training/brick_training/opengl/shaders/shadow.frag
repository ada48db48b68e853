// The floor around the part, over a wider field than its layers.
out vec4 shade;  // how much of the sky and of each lamp the part hides

void main() {
    vec3 eye = vec3(0.0, 0.0, -camera.w) * rotation;
    vec3 ray = vec3(camera.xy + SHADOW_FIELD * uv * camera.z, 1.0) * rotation;
    vec3 p = eye + ray * (plane.w - dot(eye, plane.xyz)) / min(dot(ray, plane.xyz), -1e-3);
    float hidden = 0.0, sky = 0.0, turn = 6.2832 * dither();
    for (int k = 0; k < DIRECTIONS; k++) {
        float weight = dot(towards(k), plane.xyz);
        if (weight <= 0.0) continue;
        vec3 q = dome[k] * p;
        q.xy += 0.12 * length(p) * vec2(cos(turn + k), sin(turn + k));
        hidden += weight * (1.0 - reached(k, q));
        sky += weight;
    }
    int a = int(keys.x), b = int(keys.y);
    vec2 beyond = max(0.25 - vec2(dot(p, towards(a)), dot(p, towards(b))), 0.05);
    vec2 lit = vec2(lamp(a, p, TEXEL + keys.z * beyond.x, 0.0), lamp(b, p, TEXEL + keys.w * beyond.y, 0.0));
    shade = vec4(hidden / sky, 1.0 - lit, 0.0) * (1.0 - smoothstep(0.65, 1.0, length(uv)));
}
