// Matt surfaces under sun, sky and headlights, seen through the air: as the simulated cameras shade them.

struct Uniforms {
    clip_from_world: mat4x4f,
    shadow_from_world: mat4x4f,
    rays: array<vec4f, 3>,
    eye: vec3f, pixel_angle: f32,
    towards_sun: vec3f, shadow_texel: f32,
    sun: vec3f, exposure: f32,
    sky: vec3f, darkness: f32,
    horizon: vec3f, extinction: f32,
    zenith: vec3f, drought: f32,
    cloud: vec3f, overcast: f32,
    headlights: array<vec4f, 8>,
}

@group(0) @binding(0) var<uniform> view: Uniforms;
@group(1) @binding(0) var shadows: texture_depth_2d;
@group(1) @binding(1) var comparing: sampler_comparison;
@group(2) @binding(0) var cover: texture_2d<f32>;
@group(2) @binding(1) var blending: sampler;

const ROUGH = 1u;
const FOLIAGE = 2u;
const GLASS = 3u;
const LAMP = 4u;
const TEXTURED = 5u;

// Value noise, from -1 to 1.
fn noise(point: vec2f) -> f32 {
    let cell = vec2u(vec2i(floor(point)));
    var hash = (vec4u(cell.x) + vec4u(0u, 1u, 0u, 1u)) * 0x9e3779b1u ^ (vec4u(cell.y) + vec4u(0u, 0u, 1u, 1u)) * 0x85ebca77u;
    hash = (hash ^ (hash >> vec4u(15u))) * 0x2c1b3c6du;
    let corners = vec4f(hash >> vec4u(16u)) / 32768.0 - 1.0;
    let within = smoothstep(vec2f(0.0), vec2f(1.0), fract(point));
    let sides = mix(corners.xy, corners.zw, within.y);
    return mix(sides.x, sides.y, within.x);
}

// Two sizes of noise, each of which fades where it would be finer than a pixel.
fn mottle(point: vec3f, stretch: vec3f) -> vec2f {
    let sizes = vec2f(0.6, 0.11);
    let slanted = mat3x2f(0.8, -0.6, 0.6, 0.8, 0.9, 0.4) * (point * stretch);
    let footprint = distance(point, view.eye) * view.pixel_angle;
    return vec2f(noise(slanted / sizes.x), noise(slanted / sizes.y)) * saturate(1.2 - 3.0 * footprint / sizes);
}

fn sunlit(point: vec3f, normal: vec3f) -> f32 {
    let lifted = point + (normal * 2.5 + view.towards_sun) * view.shadow_texel;
    let place = (view.shadow_from_world * vec4f(lifted, 1.0)).xyz;
    let texel = place.xy * vec2f(0.5, -0.5) + 0.5;
    let step = 0.7 / vec2f(textureDimensions(shadows));
    let lit = (
        textureSampleCompareLevel(shadows, comparing, texel + step * vec2f(0.0, 1.0), place.z)
        + textureSampleCompareLevel(shadows, comparing, texel + step * vec2f(0.87, -0.5), place.z)
        + textureSampleCompareLevel(shadows, comparing, texel + step * vec2f(-0.87, -0.5), place.z)
    ) / 3.0;
    return mix(lit, 1.0, smoothstep(0.8, 1.0, max(max(abs(place.x), abs(place.y)), abs(2.0 * place.z - 1.0))));
}

fn headlights(point: vec3f, normal: vec3f) -> vec3f {
    var light = 0.0;
    for (var lamp = 0u; lamp < 8u; lamp += 2u) {
        let offset = point - view.headlights[lamp].xyz;
        let outward = normalize(offset);
        let ahead = view.headlights[lamp + 1u].xyz;
        let spread = saturate(dot(outward, ahead) * 4.0 - 3.0);
        let beam = spread * spread * (saturate(0.7 - 9.0 * (outward.z - ahead.z)) + 0.06);
        light += beam * (abs(dot(normal, outward)) * 0.6 + 0.4) / (dot(offset, offset) + 70.0);
    }
    return vec3f(62.0, 57.0, 46.0) * light * view.darkness;
}

// `scattered` is the share of sunlight that gets there whatever is in the way.
fn lighting(point: vec3f, normal: vec3f, scattered: f32) -> vec3f {
    let sunshine = max(dot(normal, view.towards_sun), 0.0) * sunlit(point, normal) + scattered + 0.07 - 0.07 * normal.z;
    var light = view.sun * sunshine + view.sky * (0.7 + 0.3 * normal.z);
    if view.darkness > 0.0 {
        // More than there is, so that the night hides nothing from whoever watches.
        light += headlights(point, normal) + vec3f(0.006, 0.008, 0.014) * view.darkness;
    }
    return light;
}

fn developed(radiance: vec3f) -> vec4f {
    return vec4f(sqrt(saturate(radiance * view.exposure)), 1.0);
}

fn through_air(radiance: vec3f, point: vec3f) -> vec4f {
    return developed(mix(view.horizon, radiance, exp(-view.extinction * distance(point, view.eye))));
}

struct Ground {
    @builtin(position) clip: vec4f,
    @location(0) point: vec3f,
    @location(1) normal: vec3f,
    @location(2) texel: vec2f,
}

@vertex
fn ground_vertex(@location(0) point: vec3f, @location(1) normal: vec3f, @location(2) texel: vec2f) -> Ground {
    return Ground(view.clip_from_world * vec4f(point, 1.0), point, normal, texel);
}

@fragment
fn ground_fragment(ground: Ground) -> @location(0) vec4f {
    let texel = textureSampleLevel(cover, blending, ground.texel, 0.0);
    let nearness = saturate(1.2 - 60.0 * distance(ground.point, view.eye) * view.pixel_angle);
    let grit = clamp(2.5 * noise(mat2x2f(0.6, -0.8, 0.8, 0.6) * ground.point.xy / 0.04), -1.0, 1.0) * nearness;
    let colour = texel.rgb * texel.rgb * (1.0 + texel.a * (dot(mottle(ground.point, vec3f(1.0)), vec2f(0.5, 0.8)) + 0.6 * grit));
    return through_air(colour * lighting(ground.point, normalize(ground.normal), 0.0), ground.point);
}

struct Instance {
    @location(3) place_and_scale: vec4f,
    @location(4) rotation: vec4f,
}

struct Face {
    @builtin(position) clip: vec4f,
    @location(0) point: vec3f,
    @location(1) normal: vec3f,
    @location(2) material: vec4f,
    @location(3) in_texture: vec2f,
}

fn turned(vector: vec3f, rotation: vec4f) -> vec3f {
    return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

fn in_world(position: vec3f, instance: Instance) -> vec3f {
    return turned(position * instance.place_and_scale.w, instance.rotation) + instance.place_and_scale.xyz;
}

@vertex
fn shadow_vertex(@location(0) position: vec3f, instance: Instance) -> @builtin(position) vec4f {
    return view.shadow_from_world * vec4f(in_world(position, instance), 1.0);
}

@vertex
fn object_vertex(
    @location(0) position: vec3f,
    @location(1) normal: vec4f,
    @location(2) material: vec4f,
    @location(5) in_texture: vec2f,
    instance: Instance,
) -> Face {
    let point = in_world(position, instance);
    return Face(view.clip_from_world * vec4f(point, 1.0), point, turned(normal.xyz, instance.rotation), material, in_texture);
}

@fragment
fn object_fragment(face: Face) -> @location(0) vec4f {
    let finish = u32(round(face.material.a * 255.0));
    let outward = normalize(face.point - view.eye);
    var normal = faceForward(face.normal, outward, face.normal);
    var colour = face.material.rgb * face.material.rgb;
    var scattered = 0.0;
    let spot = max(fwidth(face.in_texture.x), fwidth(face.in_texture.y)) * f32(textureDimensions(cover).x);
    if finish == TEXTURED {
        let texel = textureSampleLevel(cover, blending, face.in_texture, log2(max(spot, 1.0))).rgb;
        colour *= texel * texel;
    }
    if finish == ROUGH || finish == FOLIAGE {
        // On an upright face the noise is drawn out into furrows, as on bark.
        let is_furrowed = finish == ROUGH && abs(normal.z) < 0.1;
        let noises = mottle(face.point, select(vec3f(1.0), vec3f(2.2, 2.2, 0.35), is_furrowed));
        colour *= 1.0 + 0.28 * dot(noises, vec2f(0.7, 1.0));
        if finish == FOLIAGE {
            colour = mix(colour, vec3f(0.3, 0.22, 0.09), 0.7 * view.drought);
            normal = normalize(normal + 0.5 * vec3f(noises, 0.6));
            scattered = 0.14;
        }
    }
    var radiance = colour * (lighting(face.point, normal, scattered) + f32(finish == LAMP) * 0.12 * view.darkness);
    if finish == GLASS {
        let slant = saturate(1.0 + dot(normal, outward));
        radiance = mix(radiance, mix(view.horizon, view.zenith, 0.35), pow(slant, 4.0) * 0.7 + 0.06);
    }
    return through_air(radiance, face.point);
}

struct Sky {
    @builtin(position) clip: vec4f,
    @location(0) ray: vec3f,
}

@vertex
fn sky_vertex(@builtin(vertex_index) index: u32) -> Sky {
    let corner = vec2f(f32(index / 2u), f32(index % 2u)) * 4.0 - 1.0;
    return Sky(vec4f(corner, 1.0, 1.0), (view.rays[0] + view.rays[1] * corner.x + view.rays[2] * corner.y).xyz);
}

@fragment
fn sky_fragment(sky: Sky) -> @location(0) vec4f {
    let ray = normalize(sky.ray);
    let off_sun = 1.0 - dot(ray, view.towards_sun);
    let glare = saturate(2.0 - 8e3 * off_sun) * 20.0 + 0.006 / (off_sun + 0.008);
    let aloft = ray.xy / (abs(ray.z) + 0.12);
    let cloud = noise(aloft * 1.4) + 0.45 * noise(aloft * 4.2) + 0.2 * noise(aloft * 11.8) + 0.3 * view.overcast - 0.3;
    var colour = mix(view.horizon, view.zenith, sqrt(saturate(1.3 * ray.z))) + view.sun * glare;
    colour = mix(colour, view.cloud, 0.85 * saturate(1.6 * cloud) * saturate(7.0 * ray.z));
    // Past the edge of the site, the land goes on.
    colour = mix(colour, view.horizon * vec3f(0.3, 0.31, 0.24), saturate(-12.0 * ray.z));
    return developed(mix(view.horizon, colour, exp(-view.extinction * 250.0 / (abs(ray.z) + 0.03))));
}

struct Marking {
    @builtin(position) clip: vec4f,
    @location(0) colour: vec4f,
}

@vertex
fn marking_vertex(@location(0) point: vec3f, @location(1) colour: vec4f) -> Marking {
    let clearness = exp(-0.5 * view.extinction * distance(point, view.eye));
    return Marking(view.clip_from_world * vec4f(point, 1.0), vec4f(colour.rgb, colour.a * clearness));
}

@fragment
fn marking_fragment(marking: Marking) -> @location(0) vec4f {
    return marking.colour;
}
