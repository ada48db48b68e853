in vec3 place;
in vec3 facing;
out vec4 surface;

void main() {
    vec3 n = normalize(facing);
    // A few LDraw files have faces wound the wrong way.
    surface = vec4(dot(n, normalize(place)) > 0.25 ? -n : n, place.z);
}
