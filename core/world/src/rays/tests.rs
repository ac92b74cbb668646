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

/// Neighbouring bundles share a fan between them.
fn random_scene(seed: u64) -> (World, Isometry3<f64>, Vec<RayBundle>) {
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
    let (width, count) = (between(0.02, 1.5) as f32, [1, 1, 2, 5, GROUP][seed as usize % 5]);
    let mut scatter = |size: f64| std::array::from_fn(|_| between(-size, size) as f32);
    let group = (0..count).map(|bundle| {
        let across = |index: usize, last: usize| (index as f32 / last as f32 - 0.5) * width;
        let central = RayBundle::from_directions(|ray| {
            Vector3::new(1.0, across(bundle * 16 + ray % 16, count * 16 - 1), across(ray / 16, 15))
                .normalize()
        });
        match seed % 3 {
            0 => central,
            1 => RayBundle::parallel([scatter(0.5), scatter(5.0), scatter(0.9)], fan(width).direction(0)),
            _ => {
                let drift = [Vector3::new(0.5, -0.3, 0.2), Vector3::new(1e-3, 0.0, 2e-3)];
                swept(&central, &scatter(1.0), 0.1, drift)
            }
        }
    });
    let group = group.collect();
    (world, Isometry3::from_parts(position.into(), attitude), group)
}

fn cast_all(world: &World, pose: &Isometry3<f64>, group: &[RayBundle], reach: Range<f32>) -> Vec<Hits> {
    let mut hits = vec![Hits::default(); group.len()];
    world.cast_group(&mut hits, pose, group, &reach.into());
    hits
}

/// Gives how many rays met the ground, and how many an object. Of a large group, it tries a part of the rays.
fn check_against_the_plain_caster(
    world: &World,
    pose: &Isometry3<f64>,
    group: &[RayBundle],
    reach: Range<f32>,
    name: &str,
) -> [usize; 2] {
    let (triangles, mut counts) = (triangles(world), [0; 2]);
    for (bundle, (rays, hits)) in group.iter().zip(cast_all(world, pose, group, reach.clone())).enumerate() {
        for ray in (bundle..BUNDLE).step_by(group.len() | 1) {
            let (origin, direction) = (pose * rays.point(ray, 0.0).cast(), pose * rays.direction(ray).cast());
            let (fast, (plain, id)) =
                (f64::from(hits.range[ray]), plain_hit(&triangles, origin, direction, &reach));
            assert!(
                fast == plain || (fast - plain).abs() < 1e-3,
                "{name}, ray {ray}: {fast} against {plain}"
            );
            match world.hit(&hits, ray) {
                Hit::Object(object, _) if object.id == id => counts[1] += 1,
                Hit::Ground(_) if id == 0 => counts[0] += 1,
                other => assert!(matches!(other, Hit::Nothing) && plain.is_infinite(), "{name}, ray {ray}"),
            }
        }
    }
    counts
}

#[test]
fn random_scenes_agree_with_the_plain_caster() {
    let (mut on_ground, mut on_objects) = (0, 0);
    for seed in 0..60 {
        let (world, pose, group) = random_scene(seed);
        let counts =
            check_against_the_plain_caster(&world, &pose, &group, 0.5..25.0, &format!("seed {seed}"));
        (on_ground, on_objects) = (on_ground + counts[0], on_objects + counts[1]);
    }
    assert!(on_ground > 3500 && on_objects > 900, "only {on_ground} and {on_objects} rays hit anything");
}

#[test]
fn rays_that_are_further_apart_than_the_cells_agree_with_the_plain_caster() {
    let area = MapRectangle::centred(Point2::origin(), Vector2::new(5.0, 4.0));
    let height = |point: Point2<f64>| match SmoothNoise(2).at(point.x * 4.0, point.y * 4.0) {
        hole if hole > 0.9 => f64::NAN,
        noise => 0.1 * noise,
    };
    let mut world = world_of(HeightGrid::from_fn(area, 0.04, height));
    let mound = MapRectangle::centred(Point2::new(1.0, 0.5), Vector2::repeat(0.4));
    world.ground.refine(mound.grown(0.02), 0.02);
    world.ground.reshape(mound, &|_, height| height + 0.3);
    let times = std::array::from_fn(|ray| ray as f32 / 256.0);
    for (step, pitch) in [0.1_f64, 0.3, 0.8, 1.5].into_iter().enumerate() {
        let eye = Vector3::new(-9.0 * libm::cos(pitch), 0.0, 9.0 * libm::sin(pitch));
        let moving = swept(&fan(0.4), &times, 0.5, [Vector3::new(0.1, 0.02, 0.0), Vector3::zeros()]);
        let (pose, rays) = (Isometry3::new(eye, Vector3::y() * pitch), [fan(0.4), moving][step % 2].clone());
        let [on_ground, _] = check_against_the_plain_caster(&world, &pose, &[rays], 0.0..20.0, "fine ground");
        assert!(on_ground > 30, "{on_ground}");
    }
}

#[test]
fn a_closed_part_is_seen_from_within_and_from_too_near() {
    use crate::objects::{MeshBuilder, SurfaceTexture};
    let mut world = world_of(HeightGrid::new(Point2::origin(), 1.0, 2, vec![-50.0; 4]));
    let mut sketch = MeshBuilder::default();
    sketch.lump([0.0; 3], [1.0; 3], 0.2, SurfaceTexture::Plain.coloured(0));
    let lump = Object::new(ObjectClass::Object, sketch.finish(), Isometry3::identity());
    assert!(lump.mesh.outward().as_flattened().contains(&1.0));
    world.movers = ObjectSet::new(vec![Object { id: 1, scale: 2.0, ..lump }]);
    let times = std::array::from_fn(|ray| ray as f32 / 256.0);
    let moving = swept(&fan(0.3), &times, 0.5, [Vector3::new(1.0, 0.2, 0.0), Vector3::zeros()]);
    for (step, nearest) in (0..30).zip([0.0, 0.7, 2.0].into_iter().cycle()) {
        let pose = Isometry3::translation(-0.2 * f64::from(step), 0.01, 0.02);
        for rays in [fan(0.3), moving.clone()] {
            let name = format!("step {step}");
            let counts = check_against_the_plain_caster(&world, &pose, &[rays], nearest..20.0, &name);
            assert!(step < 6 || counts[1] > 200, "{name}: {counts:?}");
        }
    }
}

#[test]
fn every_instruction_set_gives_the_same_bits() {
    let mut levels = vec![Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(Level::new().as_avx2().map(Level::Avx2));
    for seed in 0..60 {
        let (world, pose, group) = random_scene(seed);
        for &level in &levels {
            let mut hits = vec![Hits::default(); group.len()];
            world.cast_at_level(level, &mut hits, &pose, &group, &(0.0..50.0).into(), None);
            assert_eq!(hits, cast_all(&world, &pose, &group, 0.0..50.0));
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
fn the_rays_that_are_blocked_are_those_that_hit() {
    let mut counts = [0; 2];
    for seed in (1..120).step_by(3) {
        let (mut world, mut pose, group) = random_scene(seed);
        // Nothing may come at the ground from beneath: through a hole, past its edge, or by starting there.
        let area = world.ground.base().area().grown(60.0);
        let height = |at: Point2<f64>| SmoothNoise(1).at(at.x / 3.0, at.y / 3.0);
        world.ground = Ground::new(HeightGrid::from_fn(area, 1.0, height));
        pose.translation.z += 5.0;
        let blocked = world.blocked(&pose, &group, &(0.0..50.0).into());
        for (hits, blocked) in cast_all(&world, &pose, &group, 0.0..50.0).iter().zip(blocked) {
            for (ray, range) in hits.range.iter().enumerate() {
                let is_blocked = blocked[ray / LANES] >> (ray % LANES) & 1 == 1;
                assert_eq!(is_blocked, range.is_finite(), "seed {seed}, ray {ray}");
                counts[usize::from(is_blocked)] += 1;
            }
        }
    }
    assert!(counts.iter().all(|count| *count > 2000), "{counts:?}");
}

#[test]
fn a_bank_casts_its_shadow_until_the_sun_is_steeper_than_it() {
    let area = MapRectangle::centred(Point2::origin(), Vector2::repeat(200.0));
    // It rises by 10 m, from x = 0 to x = 20.
    let mut world = world_of(HeightGrid::from_fn(area, 1.0, |at| (at.x / 2.0).clamp(0.0, 10.0)));
    let shadow = |world: &World, rise: f32| {
        let origins = [std::array::from_fn(|ray| -0.125 - ray as f32 / 4.0), [0.3; BUNDLE], [0.0001; BUNDLE]];
        let rays = RayBundle::parallel(origins, Vector3::new(1.0, 0.0, rise).normalize());
        let blocked = world.blocked(&Isometry3::identity(), &[rays], &(0.0..200.0).into());
        blocked[0].iter().map(|bits| bits.count_ones()).sum::<u32>() as f32 / 4.0
    };
    assert_eq!([0.2, 0.25, 0.4, 0.51].map(|rise| shadow(&world, rise)), [30.0, 20.0, 5.0, 0.0]);
    world.ground.reshape(MapRectangle::centred(Point2::new(20.0, 0.0), Vector2::new(1.5, 5.0)), &|_, _| 30.0);
    assert_eq!(shadow(&world, 1.0), 10.0);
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
