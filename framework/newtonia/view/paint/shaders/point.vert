uniform vec2 size;
in vec3 in_disc;  // x, y, radius
in vec4 in_color;
flat out vec3 disc;
flat out vec4 color;

void main() {
    disc = vec3(in_disc.x, size.y - in_disc.y, in_disc.z);
    color = in_color;
    gl_PointSize = 2.0 * disc.z + 1.0;
    gl_Position = vec4(2.0 * disc.xy / size - 1.0, 0.0, 1.0);
}
