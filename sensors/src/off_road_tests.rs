//! What leaves, water, dust, snow and a hidden sky do to sensors.

use std::sync::Arc;

use approx::assert_relative_eq;
use nalgebra::{Isometry3, Point3};
use world::cover::Surface;
use world::objects::{MeshBuilder, Object, ObjectClass, SurfaceTexture};
use world::{DustPuff, Motion, World};

use crate::fixtures::{SensorTestRig, level, variance};
use crate::{GnssFix, GnssSolution, Measurement};

fn with_blocks(class: ObjectClass, finish: SurfaceTexture, blocks: &[[[f32; 3]; 2]]) -> World {
    let block = |[min, max]: &[[f32; 3]; 2]| {
        Object::new(
            class,
            MeshBuilder::default().cuboid(*min, *max, finish.coloured(0x808080)).finish(),
            Isometry3::identity(),
        )
    };
    let mut world = level();
    Arc::make_mut(&mut world.scenery).add(blocks.iter().map(block));
    world
}

/// Those of 2000 rays that go nearly straight ahead.
fn ranges(world: World, pitch: f64) -> Vec<f64> {
    let spec = format!("scan: {{columns: 2000, field_of_view: 6 deg, mount: {{pitch: {pitch} rad}}}}");
    let [Measurement::Scan(scan)] = &SensorTestRig::new(&spec, world).once()[..] else { panic!() };
    scan.ranges.iter().filter(|range| range.is_finite()).map(|range| f64::from(*range)).collect()
}

#[test]
fn pulses_go_into_leaves_by_an_exponential_law() {
    let hedge =
        with_blocks(ObjectClass::Bush, SurfaceTexture::Foliage, &[[[10.0, -5.0, 0.0], [13.0, 5.0, 4.0]]]);
    let deeper = ranges(hedge, 0.0).iter().filter(|range| **range > 10.2).count();
    assert_relative_eq!(deeper as f64 / 2000.0, libm::exp(-1.0), max_relative = 0.08);
}

#[test]
fn still_water_returns_few_pulses() {
    let mut lake = level();
    lake.cover.surfaces[0] = Surface { class: ObjectClass::Water, ..Surface::firm_ground() };
    assert_eq!(ranges(level(), 0.3).len(), 2000);
    assert!((30..90).contains(&ranges(lake, 0.3).len()));
}

#[test]
fn dust_echoes_only_below_a_transmittance_of_72_per_cent() {
    for (optical_depth, share) in [(0.3, 0.0), (0.515, 0.5), (0.75, 1.0)] {
        let mut world = level();
        let cross_section = optical_depth * std::f64::consts::PI * 64.0 / 2.5;
        world.dust.push(DustPuff { centre: Point3::new(10.0, 0.0, 2.0), radius: 8.0, cross_section });
        approx::assert_abs_diff_eq!(ranges(world, 0.0).len() as f64 / 2000.0, share, epsilon = 0.04);
    }
}

/// 5.54 dB/km at 1 mm/h, by ITU-R P.1817.
#[test]
fn falling_snow_dims_the_view_and_gives_echoes() {
    let mut world = level();
    let clear = world.environment.extinction();
    world.environment.snowfall = 1e-3 / 3600.0;
    assert_relative_eq!(world.environment.extinction() - clear, 5.54e-3 / 4.343, max_relative = 1e-3);
    assert!((4..30).contains(&ranges(world, 0.0).len()));
}

fn fixes(world: World) -> Vec<GnssFix> {
    let all = SensorTestRig::new("gnss: {receiver: rtk, rate: 0.2 Hz}", world)
        .run(1, 2500.0, &|_| Motion::default());
    all.into_iter().map(|(_, it)| if let Measurement::Fix(fix) = it { fix } else { panic!() }).collect()
}

#[test]
fn the_solution_and_its_error_follow_from_the_sky() {
    let canopy = |west: f32| {
        with_blocks(ObjectClass::Tree, SurfaceTexture::Foliage, &[[[west, -99.0, 8.0], [99.0, 99.0, 9.0]]])
    };
    // Under a closed canopy, Cățeanu and Moroianu (2024) measured 2.03 m for both axes together.
    for (world, solution, deviation) in [
        (level(), GnssSolution::RtkFixed, 0.01),
        (canopy(-2.0), GnssSolution::RtkFloat, 0.38),
        (canopy(-99.0), GnssSolution::Single, 1.44),
    ] {
        let all = fixes(world);
        assert!(all.iter().all(|fix| fix.solution == solution), "{solution:?}: {:?}", all[0]);
        assert_relative_eq!(all[0].variances.xy().mean().sqrt(), deviation, max_relative = 0.15);
        assert_relative_eq!(
            variance(all.iter().map(|fix| fix.place.lon * 111_319.49)),
            all[0].variances.x,
            max_relative = 0.25
        );
    }
    let tunnel =
        with_blocks(ObjectClass::Rock, SurfaceTexture::Plain, &[[[-99.0, -99.0, 8.0], [99.0, 99.0, 9.0]]]);
    assert!(fixes(tunnel).iter().all(|fix| fix.altitude.is_nan()));
}

#[test]
fn between_walls_the_fix_jumps_by_more_than_its_covariance_says() {
    let street = [[[-99.0, 5.0, 0.0], [99.0, 9.0, 14.0]], [[-99.0, -9.0, 0.0], [99.0, -5.0, 14.0]]];
    let all = fixes(with_blocks(ObjectClass::Building, SurfaceTexture::Plain, &street));
    let stated = all.iter().map(|fix| fix.variances.y).sum::<f64>() / all.len() as f64;
    assert!(variance(all.iter().map(|fix| fix.place.lat * 110_574.0)) > 2.0 * stated);
}
