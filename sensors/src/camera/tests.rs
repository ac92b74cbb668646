use std::sync::Arc;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use fearless_simd::Level;
use nalgebra::{Isometry3, Vector3};
use world::objects::{MeshBuilder, Object, ObjectClass, SurfaceTexture};
use world::rays::RayBundle;
use world::{Environment, World};

use crate::fixtures::{SensorTestRig, build, level, model, terrain};
use crate::shading::Shader;
use crate::{Image, Measurement};

fn with(objects: impl IntoIterator<Item = Object>) -> World {
    let mut world = level();
    Arc::make_mut(&mut world.scenery).add(objects);
    world
}

/// A slab facing the camera: its distance, its extent to the left, and its top.
fn slab(x: f32, [right, left]: [f32; 2], top: f32, colour: u32) -> Object {
    let mesh = MeshBuilder::default()
        .cuboid([x, right, 0.0], [x + 0.01, left, top], SurfaceTexture::Plain.coloured(colour))
        .finish();
    Object::new(ObjectClass::Wall, mesh, Isometry3::identity())
}

/// The green of each pixel, 100 x 60 with a focal length of 50.
fn picture(settings: &str, world: &World) -> impl Fn(usize, usize) -> i32 + use<> {
    let measurements =
        SensorTestRig::new(&format!("camera: {{width: 100, height: 60, {settings}}}"), world.clone()).once();
    let [_, Measurement::Colour(Image { pixels, .. })] = &measurements[..] else { panic!("no picture") };
    let pixels = pixels.clone();
    move |column, row| i32::from(pixels[row * 100 + column][1])
}

fn at_hour(mut world: World, hour: f64) -> World {
    world.environment.unix_time = Environment::at_solar_time(hour * 3600.0, world.frame.origin);
    world
}

#[test]
fn depth_cloud_and_labels_agree_with_each_other_and_with_the_geometry() {
    let spec = "depth_camera: {width: 100, height: 60, labels: true, cloud: {every: 2}}";
    let measurements = SensorTestRig::new(spec, with([model("container", [13.03, 0.0])])).once();
    let [
        _,
        Measurement::Colour(colour),
        _,
        Measurement::Depth(depth),
        Measurement::DepthCloud(cloud),
        Measurement::Classes(classes),
        Measurement::Instances(instances),
    ] = &measurements[..]
    else {
        panic!()
    };
    let [sky, wall, ground] = [2 * 100 + 48, 34 * 100 + 48, 54 * 100 + 10];
    assert_eq!(
        [sky, wall, ground].map(|pixel| classes.pixels[pixel]),
        [ObjectClass::Sky, ObjectClass::Object, ObjectClass::Ground].map(|class| class as u8)
    );
    assert_eq!([sky, wall, ground].map(|pixel| instances.pixels[pixel]), [0, 100_000, 0]);
    assert_eq!(depth.pixels[sky], f32::INFINITY);
    assert_abs_diff_eq!(
        [depth.pixels[wall], depth.pixels[ground]][..],
        [10.0, 2.0 * 50.0 / 24.5],
        epsilon = 1e-4
    );
    let point = cloud.pixels[17 * 50 + 24];
    assert_abs_diff_eq!(point.position[..], [-0.3, 0.9, 10.0], epsilon = 1e-4);
    assert_eq!((cloud.size, &point.rgb.to_be_bytes()[1..]), ([50, 30], &colour.pixels[wall][..]));
}

#[test]
fn a_stereo_pair_has_the_disparity_that_its_calibration_says() {
    let spec = "stereo_camera: {width: 100, height: 60, baseline: 1 m}";
    let measurements = SensorTestRig::new(spec, with([slab(10.0, [-9.0, 0.0], 9.0, 0x000000)])).once();
    let [_, Measurement::Colour(left), Measurement::Calibration(calibration), Measurement::Colour(right)] =
        &measurements[..]
    else {
        panic!()
    };
    let edge = |image: &Image<[u8; 3]>| image.pixels[2000..].iter().position(|pixel| pixel[2] < 50).unwrap();
    assert_relative_eq!(
        (edge(left) - edge(right)) as f64,
        calibration.focal_length[0] * calibration.baseline / 10.0,
        epsilon = 1e-9
    );
}

#[test]
fn skew_and_off_centre_intrinsics_move_the_points_as_the_matrix_says() {
    let spec =
        "depth_camera: {width: 40, height: 30, intrinsics: {fx: 50, fy: 45, cx: 12.2, cy: 3}, skew: 4}";
    let Some(Measurement::DepthCloud(cloud)) = SensorTestRig::new(spec, level()).once().pop() else {
        panic!()
    };
    let [x, y, z] = cloud.pixels[20 * 40 + 33].position;
    assert_abs_diff_eq!(
        [(50.0 * x + 4.0 * y) / z + 12.2, 45.0 * y / z + 3.0][..],
        [33.0, 20.0],
        epsilon = 1e-3
    );
    assert!(
        build("camera: {distortion: [-0.5, 0, 0, 0, 0]}")
            .err()
            .unwrap()
            .contains("no direction falls on pixel")
    );
}

#[test]
fn a_shadow_is_as_long_as_the_suns_height_says() {
    // On the equator at nine by the sun, it is 45 degrees up in the east: a 5 m wall at 10 m shades from 5 m on.
    let world = at_hour(with([slab(10.0, [-9.0, 9.0], 5.0, 0x808080)]), 9.0);
    let (shaded, plain) = (picture("", &world), picture("shadows: false", &world));
    assert!(shaded(50, 48) < plain(50, 48) * 3 / 4 && shaded(50, 51) == plain(50, 51));
}

#[test]
fn fog_leaves_a_twentieth_of_the_contrast_at_the_visibility() {
    let mut world =
        with([slab(50.0, [-20.0, 0.0], 30.0, 0x000000), slab(140.0, [0.0, 50.0], 60.0, 0x000000)]);
    world.environment.visibility = 50.0;
    let green = picture("", &world);
    assert_abs_diff_eq!(
        1.0 - (f64::from(green(51, 28)) / f64::from(green(48, 28))).powi(2),
        0.05,
        epsilon = 0.012
    );
}

#[test]
fn at_night_only_what_headlights_reach_is_bright() {
    let mut world = at_hour(level(), 0.0);
    let dark = picture("", &world);
    world.headlights.push(Isometry3::translation(0.0, 0.0, 1.0));
    let lit = picture("", &world);
    assert!(
        dark(50, 40) < 35 && lit(50, 40) > 100 && lit(0, 40) < 35 && lit(50, 5) < 35,
        "{} {}",
        dark(50, 40),
        lit(50, 40)
    );
}

#[test]
fn exposure_is_by_time_and_aperture_and_drought_turns_the_ground_brown() {
    let mut world = level();
    let light = |settings: &str, world: &World| f64::from(picture(settings, world)(50, 50)).powi(2);
    let sunny_16 = light("exposure: 10 ms, aperture: 16", &world);
    assert_relative_eq!(light("exposure: 5 ms, aperture: 8", &world), 2.0 * sunny_16, max_relative = 0.03);
    assert_relative_eq!(light("", &world), sunny_16, max_relative = 0.2);
    world.environment.vegetation_health = 0.0;
    let Measurement::Colour(dry) = &SensorTestRig::new("camera", world).once()[1] else { panic!() };
    assert!(dry.pixels[640 * 200..].iter().all(|[red, green, _]| red > green));
}

#[test]
fn what_is_out_of_focus_blurs_by_its_circle_of_confusion() {
    // A lens of 50 mm / 0.5 = 100 mm, focused at 0.5 m, blurs what is at 10 m by 0.1 (1/0.5 - 1/10) 50 = 9.5 pixels.
    let world = with([slab(10.0, [-9.0, 0.0], 9.0, 0x000000), slab(10.0, [0.0, 9.0], 9.0, 0xffffff)]);
    let blur = |focus: &str| {
        let green =
            picture(&format!("sensor_width: 100 mm, aperture: 0.5, focus: {focus}, samples: 100"), &world);
        (35..65).filter(|&column| (10..green(30, 20) * 94 / 100).contains(&green(column, 20))).count()
    };
    assert!((7..=10).contains(&blur("0.5 m")) && blur("10 m") <= 1, "{}", blur("0.5 m"));
}

#[test]
fn every_instruction_set_shades_alike() {
    let mut world = at_hour(terrain(|at| libm::sin(at.x / 3.0) * libm::cos(at.y / 5.0)), 17.9);
    Arc::make_mut(&mut world.scenery)
        .add([model("pickup", [9.0, 2.0]), Object { scale: 9.0, ..model("conifer", [14.0, -3.0]) }]);
    let pose = Isometry3::translation(0.0, 0.0, 2.0);
    world.headlights.push(pose);
    let rays = RayBundle::from_directions(|ray| {
        Vector3::new(14.0, (ray % 16) as f32 - 7.5, (ray / 16) as f32 - 7.5).normalize()
    });
    let (hits, shader) =
        (world.cast(&pose, &rays, &(0.0..100.0).into()), Shader::for_camera(&world, &pose, 0.01, true));
    let (group, hits, [mut first, mut second]) = ([rays], [hits], Default::default());
    assert_eq!(
        shader.shade_at_level(Level::baseline(), &group, &hits, &mut first),
        shader.shade(&group, &hits, &mut second)
    );
}
