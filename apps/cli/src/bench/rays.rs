//! `fieldtrial bench rays`: a LiDAR and a depth camera in a forest that is given by formulas, on one thread.

use std::f64::consts::TAU;
use std::path::Path;
use std::sync::Arc;

use config::{InputErrors, YamlDocument};
use nalgebra::{Isometry3, Point2, Point3, UnitQuaternion, Vector3};
use sensors::{DefaultMounts, MotionHistory, SensorScene, SensorSpec};
use serde::Serialize;
use serde_json::json;
use world::objects::{Mesh, MeshBuilder, Object, ObjectClass, SurfaceTexture};
use world::{GeoPoint, Ground, HeightGrid, LocalFrame, MapRectangle, Motion, Tick, World};

use super::{cpu_timed, peak_memory_mib};
use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

const SIDE: f64 = 1024.0;
const TREES: usize = 20_000;
/// Each frame is cast so often, and its fastest cast counts.
const REPEATS: usize = 5;
const LIDAR: &str = "lidar_64: {columns: 2048, range: [0, 120]}";
const DEPTH: &str = "depth_camera: {width: 1280, height: 720, range: [0, 120]}";

#[derive(Serialize)]
struct RayTimings {
    mrays_per_cpu_s: f64,
    hits: usize,
    mean_range_m: f64,
}

pub fn execute(terminal: Terminal) -> CommandResult {
    _ = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global();
    let (world, build_cpu_s) = cpu_timed(forest);
    let lidar = measure(&world, LIDAR, (0..20).map(|number| MotionHistory::new(standing(number))))?;
    let moving_lidar = measure(&world, LIDAR, (0..20).map(uneven_drive))?;
    let depth = measure(&world, DEPTH, [0, 6, 12, 18].map(|number| MotionHistory::new(standing(number))))?;

    let memory_mib = peak_memory_mib();
    let mut text = "Million rays per CPU second, on one thread:".to_owned();
    for (name, measured) in
        [("LiDAR", &lidar), ("LiDAR, tilted and moving", &moving_lidar), ("depth camera", &depth)]
    {
        let RayTimings { mrays_per_cpu_s, hits, mean_range_m } = measured;
        text += &format!(
            "\n  {name:25} {mrays_per_cpu_s:6.1}   ({hits} hits, at a mean range of {mean_range_m:.5} m)"
        );
    }
    text += &format!("\nThe scene took {build_cpu_s:.2} s to build.");
    text.extend(memory_mib.map(|memory| format!(" The whole process took at most {memory:.0} MiB.")));
    let document = json!({ "lidar": lidar, "depth": depth, "moving_lidar": moving_lidar, "build_cpu_s": build_cpu_s, "memory_mib": memory_mib });
    terminal.result(&document, text);
    Ok(ExitStatus::Passed)
}

fn measure(
    world: &World,
    spec: &str,
    tracks: impl IntoIterator<Item = MotionHistory>,
) -> Result<RayTimings, InputErrors> {
    let spec = YamlDocument::parse(spec, Path::new("bench"))?.decode()?;
    let sensor =
        SensorSpec::build(&spec, &DefaultMounts { roof: Point3::origin(), front: Point3::origin() })?;
    let running = sensor.start(1, "bench");
    let (mut rays, mut hits, mut total_range, mut cpu_time) = (0, 0, 0.0, 0.0);
    for track in tracks {
        let cast =
            || cpu_timed(|| running.ranges(SensorScene { world, track: &track, carrier: 0, tick: Tick(0) }));
        let (ranges, taken) = (1..REPEATS).fold(cast(), |best, _| (best.0, best.1.min(cast().1)));
        let found = ranges.iter().filter(|range| range.is_finite());
        (rays, hits, cpu_time) = (rays + ranges.len(), hits + found.clone().count(), cpu_time + taken);
        total_range += found.map(|&range| f64::from(range)).sum::<f64>();
    }
    Ok(RayTimings {
        mrays_per_cpu_s: rays as f64 / cpu_time / 1e6,
        hits,
        mean_range_m: total_range / hits as f64,
    })
}

fn height(x: f64, y: f64) -> f64 {
    use libm::{cos, sin};
    8.0 * sin(0.011 * x) * cos(0.013 * y)
        + 2.5 * sin(0.047 * x + 0.031 * y)
        + 0.6 * sin(0.19 * x - 0.23 * y)
        + 0.15 * sin(0.83 * x) * sin(0.71 * y)
}

fn forest() -> World {
    let grid = HeightGrid::from_fn(
        MapRectangle { min: Point2::origin(), max: Point2::new(SIDE, SIDE) },
        1.0,
        |at| height(at.x, at.y),
    );
    let mut world = World::new(LocalFrame::about(GeoPoint::default()), Ground::new(grid));
    // Knuth's linear congruential generator, which any other ray caster can repeat.
    let mut state = 1_u64;
    let mut draw = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 40) as f64 / f64::from(1 << 24)
    };
    let mesh = tree();
    Arc::make_mut(&mut world.scenery).add((0..TREES).map(|_| {
        let (x, y, yaw, scale) = (SIDE * draw(), SIDE * draw(), TAU * draw(), 0.7 + 0.6 * draw());
        Object {
            scale,
            ..Object::new(
                ObjectClass::Tree,
                mesh.clone(),
                Isometry3::new([x, y, height(x, y)].into(), Vector3::z() * yaw),
            )
        }
    }));
    world
}

/// An open trunk and four closed cones: 96 triangles.
fn tree() -> Arc<Mesh> {
    let (mut sketch, material) = (MeshBuilder::default(), SurfaceTexture::Plain.coloured(0x40_6030));
    let ring = |z: f32, radius: f32, sides: usize| {
        MeshBuilder::ring(Point3::new(0.0, 0.0, z), Vector3::z(), radius, sides)
    };
    sketch.tube(&[ring(-0.5, 0.2, 8), ring(3.0, 0.2, 8)], material);
    for cone in [0.0, 1.0, 2.0, 3.0] {
        let base = 3.0 + 1.5 * cone;
        sketch.tube(
            &[ring(base, 0.0, 10), ring(base, 2.0 - 0.4 * cone, 10), ring(base + 2.5, 0.0, 10)],
            material,
        );
    }
    sketch.finish()
}

fn standing(number: u32) -> Motion {
    let (x, y) = (200.25 + 150.0 * f64::from(number % 5), 212.75 + 200.0 * f64::from(number / 5));
    Motion {
        world_from_body: Isometry3::new(
            [x, y, height(x, y) + 2.0].into(),
            Vector3::z() * 0.3 * f64::from(number),
        ),
        ..Motion::default()
    }
}

/// Coming to the same place at 10 m/s, rolled by 10° and pitched by 8°, and turning about all axes at 1 rad/s in all.
fn uneven_drive(number: u32) -> MotionHistory {
    let end = standing(number).world_from_body
        * UnitQuaternion::from_euler_angles(10_f64.to_radians(), -8_f64.to_radians(), 0.0);
    let motion = |ago: u64| {
        let time = -Tick(ago).seconds();
        Motion {
            world_from_body: end
                * Isometry3::new(Vector3::x() * 10.0 * time, Vector3::new(0.48, 0.36, 0.8) * time),
            ..Motion::default()
        }
    };
    let mut track = MotionHistory::new(motion(MotionHistory::LENGTH.0));
    (0..MotionHistory::LENGTH.0).rev().for_each(|ago| track.push(motion(ago)));
    track
}
