// Summed over every wall along the ray: what darkens a transparent part.
in vec3 place;
in vec3 facing;
out vec4 walls;

void main() {
    float grazing = 1.0 - abs(dot(normalize(facing), normalize(place)));
    walls = vec4(0.03 + 0.17 * grazing * grazing);
}
