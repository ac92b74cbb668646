//! The fast caster against closed forms, and against a plain one that tries every triangle.

use nalgebra::{Point2, Point3, UnitQuaternion, Vector2, Vector3};
use rand::RngExt;

use super::*;
use crate::objects::models::MODELS;
use crate::objects::{ObjectClass, ObjectSet};
use crate::random::{SmoothNoise, stream};
use crate::{GeoPoint, Ground, HeightGrid, LocalFrame, MapRectangle};

type Triangle = [Point3<f64>; 3];

fn world_of(grid: HeightGrid) -> World {
    World::new(LocalFrame::about(GeoPoint::default()), Ground::new(grid))
}

fn fan(width: f32) -> RayBundle {
    let across = |index: usize| (index as f32 / 15.0 - 0.5) * width;
    RayBundle::from_directions(|ray| Vector3::new(1.0, across(ray % 16), across(ray / 16)).normalize())
}

fn swept(still: &RayBundle, times: &[f32; BUNDLE], middle: f32, drift: [Vector3<f32>; 2]) -> RayBundle {
    let mut rays = RayBundle::default();
    rays.sweep(still, times, middle, drift);
    rays
}

/// Each triangle of the world, with the id of its object, or 0 for the ground.
fn triangles(world: &World) -> Vec<(Triangle, u32)> {
    let objects = world.scenery.all().into_iter().chain(world.movers.all());
    let of_objects = objects.flat_map(|object| {
        object
            .mesh
            .triangles()
            .map(|triangle| (triangle.corners.map(|corner| object.in_world(corner)), object.id))
    });
    of_ground(&world.ground).into_iter().map(|triangle| (triangle, 0)).chain(of_objects).collect()
}

fn of_ground(ground: &Ground) -> Vec<Triangle> {
    let grid = ground.base();
    let [columns, rows] = grid.size();
    let vertex = |column, row| grid.position(column, row).coords.push(grid.vertex(column, row).into()).into();
    let cells = (0..rows - 1).flat_map(|row| (0..columns - 1).map(move |column| (column, row)));
    let coarse = cells.filter(|(x, y)| ground.finer([x / 4, y / 4]).is_none()).flat_map(|(x, y)| {
        [vertex(x, y), vertex(x + 1, y + 1)].map(|tip| [tip, vertex(x + 1, y), vertex(x, y + 1)])
    });
    coarse
        .chain(grid.blocks_under(grid.area()).filter_map(|block| ground.finer(block)).flat_map(of_ground))
        .collect()
}

/// Möller and Trumbore's test, in double precision.
fn plain_hit(
    triangles: &[(Triangle, u32)],
    origin: Point3<f64>,
    direction: Vector3<f64>,
    reach: &Range<f32>,
) -> (f64, u32) {
    let hits = triangles.iter().filter_map(|([a, b, c], id)| {
        let (normal, swept) = ((b - a).cross(&(c - a)), (origin - a).cross(&direction));
        let scale = -1.0 / direction.dot(&normal);
        let (u, v) = ((c - a).dot(&swept) * scale, -(b - a).dot(&swept) * scale);
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0).then(|| ((origin - a).dot(&normal) * scale, *id))
    });
    let within_reach = hits.filter(|hit| reach.contains(&(hit.0 as f32)));
    within_reach.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((f64::INFINITY, 0))
}

fn random_scene(seed: u64) -> (World, Isometry3<f64>, RayBundle) {
    let mut random = stream(seed, "scene");
    let mut between = |low: f64, high: f64| random.random_range(low..high);
    let area = MapRectangle::centred(
        Point2::new(900.0, -400.0),
        Vector2::new(between(5.0, 50.0), between(5.0, 50.0)),
    );
    let noise = SmoothNoise(seed as u32);
    let height = |point: Point2<f64>| match 2.0 * noise.at(point.x / 4.0, point.y / 4.0) {
        hole if hole > 1.7 => f64::NAN,
        height => height,
    };
    let mut world = world_of(HeightGrid::from_fn(area, between(0.6, 2.0), height));
    let mound = MapRectangle::centred(area.centre(), Vector2::repeat(between(0.2, 2.0)));
    world.ground.refine(mound.grown(0.1), 0.1);
    world.ground.reshape(mound, &|_, height| height + 1.5);
    let mut objects = (1..).map(|id| {
        let place = Vector3::new(between(885.0, 915.0), between(-415.0, -385.0), between(-1.0, 2.0));
        let pose = Isometry3::new(place, Vector3::from_fn(|_, _| between(-2.0, 2.0)));
        let mesh = MODELS[between(0.0, MODELS.len() as f64) as usize].mesh(id);
        Object { id, scale: between(0.5, 3.0), ..Object::new(ObjectClass::Object, mesh, pose) }
    });
    world.movers = ObjectSet::new(objects.by_ref().take(seed as usize % 4).collect());
    world.scenery = ObjectSet::new(objects.take(seed as usize).collect()).into();
    let position = Vector3::new(between(890.0, 910.0), between(-410.0, -390.0), between(2.0, 6.0));
    let attitude =
        UnitQuaternion::from_euler_angles(between(-3.0, 3.0), between(0.0, 1.0), between(-3.0, 3.0));
    let central = fan(between(0.02, 1.5) as f32);
    let mut scatter = |size: f64| std::array::from_fn(|_| between(-size, size) as f32);
    let rays = match seed % 3 {
        0 => central,
        1 => RayBundle::parallel(Box::new([scatter(0.5), scatter(5.0), scatter(0.9)]), central.direction(0)),
        _ => {
            swept(&central, &scatter(1.0), 0.1, [Vector3::new(0.5, -0.3, 0.2), Vector3::new(1e-3, 0.0, 2e-3)])
        }
    };
    (world, Isometry3::from_parts(position.into(), attitude), rays)
}

#[test]
fn random_scenes_agree_with_the_plain_caster() {
    let reach = 0.5..25.0;
    let (mut on_ground, mut on_objects) = (0, 0);
    for seed in 0..60 {
        let (world, pose, rays) = random_scene(seed);
        let triangles = triangles(&world);
        let hits = world.cast(&pose, &rays, &reach.clone().into());
        for (ray, &range) in hits.range.iter().enumerate() {
            let (origin, direction) = (pose * rays.point(ray, 0.0).cast(), pose * rays.direction(ray).cast());
            let (fast, (plain, id)) = (f64::from(range), plain_hit(&triangles, origin, direction, &reach));
            assert!(
                fast == plain || (fast - plain).abs() < 1e-3,
                "seed {seed}, ray {ray}: {fast} against {plain}"
            );
            match world.hit(&hits, ray) {
                Hit::Object(object, _) if object.id == id => on_objects += 1,
                Hit::Ground(_) if id == 0 => on_ground += 1,
                other => {
                    assert!(matches!(other, Hit::Nothing) && plain.is_infinite(), "seed {seed}, ray {ray}")
                }
            }
        }
    }
    assert!(on_ground > 4000 && on_objects > 1000, "only {on_ground} and {on_objects} rays hit anything");
}

#[test]
fn every_instruction_set_gives_the_same_bits() {
    let mut levels = vec![Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(Level::new().as_avx2().map(Level::Avx2));
    for seed in 0..60 {
        let (world, pose, rays) = random_scene(seed);
        for &level in &levels {
            let mut hits = Hits::default();
            world.cast_at_level(level, &mut hits, &pose, &rays, &(0.0..50.0).into(), None);
            assert_eq!(hits, world.cast(&pose, &rays, &(0.0..50.0).into()));
        }
    }
}

#[test]
fn grazing_rays_meet_a_tilted_plane_within_a_millimetre() {
    let area = MapRectangle::centred(Point2::origin(), Vector2::repeat(400.0));
    let world = world_of(HeightGrid::from_fn(area, 1.0, |point| point.y / 8.0));
    let pose = Isometry3::new(Vector3::new(0.3, 0.0, 2.0), Vector3::y() * 0.025);
    let rays = fan(0.01);
    for (ray, range) in world.cast(&pose, &rays, &(0.0..200.0).into()).range.into_iter().enumerate() {
        let direction = pose * rays.direction(ray).cast::<f64>();
        assert!((f64::from(range) - 2.0 / (direction.y / 8.0 - direction.z)).abs() < 1e-3);
    }
}

#[test]
fn rays_see_the_floor_of_a_rut() {
    let area = MapRectangle::centred(Point2::origin(), Vector2::repeat(40.0));
    let mut world = world_of(HeightGrid::from_fn(area, 1.0, |point| point.x / 10.0));
    world.ground.press(MapRectangle::centred(Point2::origin(), Vector2::new(6.0, 0.4)), |_| 0.3);
    let (pose, rays) = (Isometry3::new(Vector3::z() * 3.0, Vector3::y() * 1.5), fan(0.4));
    let mut in_the_rut = 0;
    for (ray, range) in world.cast(&pose, &rays, &(0.0..50.0).into()).range.into_iter().enumerate() {
        let point = pose * rays.point(ray, range).cast::<f64>();
        assert!((point.z - world.ground.at(point.xy()).unwrap().height).abs() < 1e-3);
        in_the_rut += usize::from((point.z - (point.x / 10.0 - 0.3)).abs() < 1e-3);
    }
    assert!(in_the_rut >= 4 * 16, "{in_the_rut}");
}

#[test]
fn the_rays_that_are_blocked_are_those_asked_about_that_hit() {
    let (sight, asked) =
        ((0.0..25.0).into(), std::array::from_fn(|packet| 0xb6d3_u16.wrapping_mul(packet as u16)));
    let mut count = 0;
    for seed in (1..60).step_by(3) {
        let (mut world, mut pose, rays) = random_scene(seed);
        // Nothing may come at the ground from beneath: through a hole, past its edge, or by starting there.
        let area = world.ground.base().area().grown(40.0);
        world.ground =
            Ground::new(HeightGrid::from_fn(area, 1.0, |at| SmoothNoise(1).at(at.x / 3.0, at.y / 3.0)));
        pose.translation.z += 5.0;
        let (hits, blocked) = (world.cast(&pose, &rays, &sight), world.blocked(&pose, &rays, &asked, &sight));
        for (ray, range) in hits.range.iter().enumerate() {
            let bit = |bits: [u16; LANES]| bits[ray / LANES] >> (ray % LANES) & 1 == 1;
            assert_eq!(bit(blocked), bit(asked) && range.is_finite(), "seed {seed}, ray {ray}");
            count += usize::from(bit(blocked));
        }
    }
    assert!(count > 500, "only {count} rays were blocked");
}

#[test]
fn no_ray_slips_between_triangles() {
    let world = world_of(HeightGrid::from_fn(
        MapRectangle::centred(Point2::origin(), Vector2::repeat(64.0)),
        0.5,
        |_| 0.0,
    ));
    let pose = Isometry3::translation(0.0, 0.0, 4.0);
    // Each is aimed at a vertex, or at the middle of an edge.
    let aim =
        |ray: usize| Vector3::new(3.0 + (ray % 16) as f32 / 4.0, (ray / 16) as f32 / 4.0, -4.0).normalize();
    let central = RayBundle::from_directions(aim);
    for rays in [swept(&central, &[0.0; BUNDLE], 0.0, [Vector3::zeros(); 2]), central] {
        assert!(world.cast(&pose, &rays, &(0.0..50.0).into()).range.iter().all(|range| range.is_finite()));
    }
}

#[test]
fn a_true_cylinder_is_met_where_its_triangles_are() {
    use crate::objects::{Mesh, MeshBuilder, SurfaceTexture};
    let mesh = || {
        let rings = [-1.0, 1.0].map(|z| MeshBuilder::ring(Point3::new(0.0, 0.0, z), Vector3::z(), 0.5, 400));
        Mesh::new(MeshBuilder::default().loft(&rings, SurfaceTexture::Plain.coloured(0)).finish().triangles())
    };
    let (mut random, mut hits, mut differences) = (stream(1, "cylinders"), 0, 0);
    for round in 0..200 {
        let mut any = |size: f64| Vector3::from_fn(|_, _| random.random_range(-size..size));
        // Some are seen along their axis, some square to it, and some from within.
        let turn = [any(3.0), Vector3::zeros(), Vector3::y() * std::f64::consts::FRAC_PI_2][round % 3];
        let pose = Isometry3::new(Vector3::new(0.02 * round as f64, 0.0, 50.0) + any(0.2), turn);
        let [plain, fast] = [mesh(), mesh().with_true_cylinder(0.5, 1.0)].map(|mesh| {
            let area = MapRectangle::centred(Point2::origin(), Vector2::repeat(4.0));
            let mut world = world_of(HeightGrid::from_fn(area, 1.0, |_| 0.0));
            let object = Object { id: 1, scale: 1.5, ..Object::new(ObjectClass::Object, mesh.into(), pose) };
            world.movers = ObjectSet::new(vec![object]);
            let hits = world.cast(&Isometry3::translation(0.0, 0.0, 50.0), &fan(0.8), &(0.01..20.0).into());
            let normal =
                |ray| if let Hit::Object(_, face) = world.hit(&hits, ray) { Some(face.normal) } else { None };
            (0..BUNDLE).map(|ray| normal(ray).map(|normal| (hits.range[ray], normal))).collect::<Vec<_>>()
        });
        for pair in plain.into_iter().zip(fast) {
            hits += usize::from(pair.0.is_some());
            differences += usize::from(match pair {
                (Some(plain), Some(fast)) => {
                    (plain.0 - fast.0).abs() > 1e-3 || plain.1.dot(&fast.1).abs() < 0.998
                }
                (plain, fast) => plain != fast,
            });
        }
    }
    // A ray that grazes the outline may meet only one of the two.
    assert!(hits > 40_000 && differences < 20, "{differences} of {hits}");
}
