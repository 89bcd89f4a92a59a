#define DEEP 0
uniform sampler2D atlas;
in vec2 local;
flat in vec4 color;
flat in vec3 look;
out vec4 result;
#if DEEP
in float nearness;
flat in float rise;
#endif

void main() {
    int style = int(look.y);
    if (style == 3) {
        result = color;
    } else if (style == 4) {
        result = vec4(color.rgb, color.a * texelFetch(atlas, ivec2(local), 0).r);
    } else {
        vec2 offset = vec2(local.x - clamp(local.x, -look.z, look.z), local.y);
        result = ball(offset, look.x, color, style);
    }
#if DEEP
    if (result.a < 0.01) discard;
    float height = style == 1 ? sqrt(max(0.0, look.x * look.x - dot(local, local))) : 0.0;
    gl_FragDepth = 1.0 / (1.0 + nearness + rise * height);
#endif
}
