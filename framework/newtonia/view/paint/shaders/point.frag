#define FINISH 0  // each finish gets a program of its own, which spares software OpenGL the others
flat in vec3 disc;
flat in vec4 color;
out vec4 result;

void main() {
    result = ball((gl_FragCoord.xy - disc.xy) * vec2(1.0, -1.0), disc.z, color, FINISH);
}
