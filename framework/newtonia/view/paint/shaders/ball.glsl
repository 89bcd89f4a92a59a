// The color of a ball at `offset` pixels from its centre. As `shading` and `glow` in raster.py.
vec4 ball(vec2 offset, float radius, vec4 color, int finish) {
    float distance = length(offset);
    if (finish == 2) {
        float glow = clamp(1.0 - distance / radius, 0.0, 1.0);
        return vec4(color.rgb, glow * glow);
    }
    if (finish == 1) {
        vec2 p = offset / radius;
        float z = sqrt(max(0.0, 1.0 - dot(p, p)));
        float shadow = 0.5 * (1.0 - clamp(0.25 - 0.36 * p.x - 0.46 * p.y + 0.72 * z, 0.0, 1.0));
        vec2 q = p + vec2(0.33, 0.4);
        float spot = clamp(1.0 - dot(q, q) / 0.42, 0.0, 1.0);
        color.rgb = mix(color.rgb * (1.0 - shadow), vec3(1.0), 0.55 * spot * spot * spot);
    }
    return vec4(color.rgb, color.a * clamp(radius + 0.5 - distance, 0.0, 1.0));
}
