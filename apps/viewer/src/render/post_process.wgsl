@group(0) @binding(0) var scene: texture_2d<f32>;
@group(0) @binding(1) var blending: sampler;

@vertex
fn smoothing_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index / 2u) * 4.0 - 1.0, f32(index % 2u) * 4.0 - 1.0, 0.0, 1.0);
}

fn colour_at(pixel: vec2f) -> vec3f {
    return textureSampleLevel(scene, blending, pixel / vec2f(textureDimensions(scene)), 0.0).rgb;
}

fn brightness_at(pixel: vec2f) -> f32 {
    return dot(colour_at(pixel), vec3f(0.3, 0.6, 0.1));
}

// Where there is an edge, it blurs along it, after Lottes' FXAA.
@fragment
fn smoothing_fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = position.xy;
    let falling = brightness_at(pixel + vec2f(0.5, 0.5)) - brightness_at(pixel - vec2f(0.5, 0.5));
    let rising = brightness_at(pixel + vec2f(0.5, -0.5)) - brightness_at(pixel - vec2f(0.5, -0.5));
    let edge = vec2f(rising - falling, rising + falling);
    let along = edge / (length(edge) + 1e-5) * 0.6 * smoothstep(0.04, 0.1, length(edge));
    return vec4f(0.5 * (colour_at(pixel + along) + colour_at(pixel - along)), 1.0);
}

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) colour: vec4f,
}

@vertex
fn box_vertex(@location(0) position: vec3f, @location(1) colour: vec4f) -> Corner {
    return Corner(vec4f(position, 1.0), colour);
}

@fragment
fn box_fragment(corner: Corner) -> @location(0) vec4f {
    return corner.colour;
}
