// A corner of a picture. Its distance from the eye makes the texture follow the perspective.
uniform vec2 size;
in vec4 in_corner;  // x, y, distance, and the nearness of depth.py
in vec2 in_share;
out vec2 share;
noperspective out float nearness;

void main() {
    share = in_share;
    nearness = in_corner.w;
    gl_Position = vec4((2.0 * in_corner.xy / size - 1.0) * vec2(1.0, -1.0), 0.0, 1.0) * in_corner.z;
}
