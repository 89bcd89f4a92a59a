uniform sampler2D atlas;
in vec2 local;
flat in vec4 color;
flat in vec3 look;
out vec4 result;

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
}
