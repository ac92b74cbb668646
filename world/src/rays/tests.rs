//! The fast caster against closed forms, and against a plain one that tries every triangle.

use nalgebra::{Point2, UnitQuaternion, Vector2};
use rand::RngExt;

use super::*;
use crate::random::{Noise, stream};
use crate::{Area, GeoPoint, Ground, HeightGrid, LocalFrame};

type Triangle = [Point3<f64>; 3];

fn world_of(grid: HeightGrid) -> World {
    World { frame: LocalFrame::about(GeoPoint::default()), ground: Ground::new(grid) }
}

fn fan(width: f32) -> Rays {
    let across = |index: usize| (index as f32 / 15.0 - 0.5) * width;
    Rays::from_directions(|ray| Vector3::new(1.0, across(ray % 16), across(ray / 16)).normalize())
}

fn triangles(grid: &HeightGrid) -> Vec<Triangle> {
    let [columns, rows] = grid.size();
    let vertex = |column, row| grid.position(column, row).coords.push(grid.vertex(column, row).into()).into();
    let cells = (1..rows).flat_map(|row| (1..columns).map(move |column| (column, row)));
    cells
        .flat_map(|(x, y)| {
            [vertex(x - 1, y - 1), vertex(x, y)].map(|tip| [tip, vertex(x, y - 1), vertex(x - 1, y)])
        })
        .collect()
}

/// Möller and Trumbore's test, in double precision.
fn plain_range(
    triangles: &[Triangle],
    origin: Point3<f64>,
    direction: Vector3<f64>,
    reach: &Range<f32>,
) -> f64 {
    let ranges = triangles.iter().filter_map(|[a, b, c]| {
        let (normal, swept) = ((b - a).cross(&(c - a)), (origin - a).cross(&direction));
        let scale = -1.0 / direction.dot(&normal);
        let (u, v) = ((c - a).dot(&swept) * scale, -(b - a).dot(&swept) * scale);
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0).then(|| (origin - a).dot(&normal) * scale)
    });
    ranges.filter(|&range| reach.contains(&(range as f32))).fold(f64::INFINITY, f64::min)
}

fn random_scene(seed: u64) -> (World, Isometry3<f64>, Rays) {
    let mut random = stream(seed, "scene");
    let mut between = |low: f64, high: f64| random.random_range(low..high);
    let area =
        Area::centred(Point2::new(900.0, -400.0), Vector2::new(between(5.0, 50.0), between(5.0, 50.0)));
    let noise = Noise(seed as u32);
    let height = |point: Point2<f64>| match 2.0 * noise.at(point.x / 4.0, point.y / 4.0) {
        hole if hole > 1.7 => f64::NAN,
        height => height,
    };
    let world = world_of(HeightGrid::from_fn(area, between(0.6, 2.0), height));
    let position = Vector3::new(between(890.0, 910.0), between(-410.0, -390.0), between(2.0, 6.0));
    let attitude =
        UnitQuaternion::from_euler_angles(between(-3.0, 3.0), between(0.0, 1.0), between(-3.0, 3.0));
    let mut rays = fan(between(0.02, 1.5) as f32);
    if seed.is_multiple_of(2) {
        rays.origin.as_flattened_mut().fill_with(|| between(-0.5, 0.5) as f32);
    }
    (world, Isometry3::from_parts(position.into(), attitude), rays)
}

#[test]
fn random_scenes_agree_with_the_plain_caster() {
    let reach = 0.5..25.0;
    let mut hit_count = 0;
    for seed in 0..60 {
        let (world, pose, rays) = random_scene(seed);
        let triangles = triangles(world.ground.base());
        let hits = world.cast(&pose, &rays, reach.clone());
        for (ray, &range) in hits.range.iter().enumerate() {
            let (origin, direction) = (pose * rays.point(ray, 0.0).cast(), pose * rays.direction(ray).cast());
            let (fast, plain) = (f64::from(range), plain_range(&triangles, origin, direction, &reach));
            assert!(
                fast == plain || (fast - plain).abs() < 1e-3,
                "seed {seed}, ray {ray}: {fast} against {plain}"
            );
            hit_count += usize::from(range.is_finite());
        }
    }
    assert!(hit_count > 4000, "only {hit_count} rays hit anything");
}

#[test]
fn every_instruction_set_gives_the_same_bits() {
    let mut levels = vec![Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(Level::new().as_avx2().map(Level::Avx2));
    for seed in 0..60 {
        let (world, pose, rays) = random_scene(seed);
        for &level in &levels {
            assert_eq!(
                world.cast_at_level(level, &pose, &rays, 0.0..50.0),
                world.cast(&pose, &rays, 0.0..50.0)
            );
        }
    }
}

#[test]
fn grazing_rays_meet_a_tilted_plane_within_a_millimetre() {
    let area = Area::centred(Point2::origin(), Vector2::repeat(400.0));
    let world = world_of(HeightGrid::from_fn(area, 1.0, |point| point.y / 8.0));
    let pose = Isometry3::new(Vector3::new(0.3, 0.0, 2.0), Vector3::y() * 0.025);
    let rays = fan(0.01);
    for (ray, range) in world.cast(&pose, &rays, 0.0..200.0).range.into_iter().enumerate() {
        let direction = pose * rays.direction(ray).cast::<f64>();
        assert!((f64::from(range) - 2.0 / (direction.y / 8.0 - direction.z)).abs() < 1e-3);
    }
}
