// Styles 0 to 2: a ball drawn out from a to b. 3: the quad a, b, c, d. 4: letters, of size b, at a,
// from c in the atlas.
#define DEEP 0
uniform vec2 size;
in vec4 ab;
in vec4 cd;
in vec4 in_color;
in vec2 in_look;  // radius, style
out vec2 local;
flat out vec4 color;
flat out vec3 look;  // radius, style, half the length

#if DEEP
in vec4 in_depth;  // as in depth.py
out float nearness;
flat out float rise;
#endif

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    vec2 pixel;
    color = in_color;
    look = vec3(in_look, 0.0);
    local = vec2(0.0);
    if (in_look.y == 3.0) {
        vec4 side = corner.y == 0.0 ? ab : cd;
        pixel = corner.x == 0.0 ? side.xy : side.zw;
    } else if (in_look.y == 4.0) {
        pixel = ab.xy + corner * ab.zw;
        local = cd.xy + corner * ab.zw;
    } else {
        vec2 span = ab.zw - ab.xy;
        look.z = length(span) / 2.0;
        vec2 along = look.z > 0.0 ? normalize(span) : vec2(1.0, 0.0);
        local = (2.0 * corner - 1.0) * (vec2(look.z, 0.0) + in_look.x + 0.5);
        pixel = ab.xy + span / 2.0 + local.x * along + local.y * vec2(-along.y, along.x);
    }
#if DEEP
    nearness = dot(in_depth.xyz, vec3(pixel, 1.0));
    rise = in_depth.w;
#endif
    gl_Position = vec4((2.0 * pixel / size - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
