uniform sampler2D picture;  // whose colors are multiplied by their opacity, so that they mix truly
uniform float opacity;
in vec2 share;
noperspective in float nearness;
out vec4 result;

void main() {
    vec4 found = texture(picture, share);
    result = vec4(found.rgb / max(found.a, 0.001), found.a * opacity);
    gl_FragDepth = 1.0 / (1.0 + nearness);
}
