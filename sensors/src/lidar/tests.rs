use std::sync::Arc;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use nalgebra::{Isometry3, Point3, Vector3};
use world::World;
use world::objects::{MeshBuilder, Object, ObjectClass, ObjectSet, SurfaceTexture};

use crate::fixtures::{CARRIER, SensorTestRig, circling, level, model, terrain, variance};
use crate::{LidarPoint, Measurement, Scan};

fn cloud(spec: &str, world: &World) -> Vec<LidarPoint> {
    let Some(Measurement::Returns(points)) = SensorTestRig::new(spec, world.clone()).once().pop() else {
        panic!("no cloud")
    };
    points
}

fn scan(spec: &str, world: &World) -> Scan {
    let Some(Measurement::Scan(scan)) = SensorTestRig::new(spec, world.clone()).once().pop() else {
        panic!("no scan")
    };
    scan
}

fn range(point: &LidarPoint) -> f64 {
    Vector3::from(point.position).cast::<f64>().norm()
}

fn block(min: [f32; 3], max: [f32; 3]) -> Object {
    Object::new(
        ObjectClass::Wall,
        MeshBuilder::default().cuboid(min, max, SurfaceTexture::Plain.coloured(0x808080)).finish(),
        Isometry3::identity(),
    )
}

/// Level ground with a wall across it, 10 m to the east.
fn walled() -> World {
    let mut world = level();
    Arc::make_mut(&mut world.scenery).add([block([10.0, -30.0, 0.0], [11.0, 30.0, 9.0])]);
    world
}

/// Known error: a rendered LiDAR bends flat ground.
#[test]
fn ranges_to_a_tilted_plane_are_right_to_a_millimetre_at_grazing_angles() {
    let points = cloud("lidar_128", &terrain(|at| at.x / 64.0 - at.y / 32.0));
    assert!(points.iter().filter(|point| range(point) > 100.0).count() > 100);
    for point in &points {
        let direction = Vector3::from(point.position).cast::<f64>().normalize();
        assert_abs_diff_eq!(
            range(point),
            2.0 / (direction.x / 64.0 - direction.y / 32.0 - direction.z),
            epsilon = 1e-3
        );
    }
}

#[test]
fn points_come_in_firing_order_with_their_rings_and_times() {
    let points = cloud("lidar", &level());
    assert_eq!(points.len(), 8 * 1800);
    for (index, point) in points.iter().enumerate() {
        let dip = (15.0 - 2.0 * f64::from(point.ring)).to_radians();
        assert_eq!(usize::from(point.ring), index % 8);
        assert_abs_diff_eq!(range(point), 2.0 / libm::sin(dip), epsilon = 1e-3);
        assert_abs_diff_eq!(point.time, (index / 8) as f32 * 0.1 / 1800.0, epsilon = 1e-7);
    }
}

#[test]
fn a_table_gives_each_beam_its_own_direction_from_any_mount() {
    let spec = "lidar: {beams: [45 deg, {elevation: 30 deg, azimuth: 10 deg}], columns: 8, mount: {z: 5 m, roll: 180 deg}}";
    let points = cloud(spec, &level());
    let (sin, cos) = libm::sincosf(10_f32.to_radians());
    assert_eq!(points.len(), 16);
    assert_abs_diff_eq!(
        points[8].position[..],
        [75_f32.sqrt() * cos, 75_f32.sqrt() * sin, 5.0],
        epsilon = 1e-4
    );
    assert_abs_diff_eq!(points[9].position[..], [5.0, 0.0, 5.0], epsilon = 1e-4);
}

/// Known error: clouds lack a time for each point, or have one that does not match.
#[test]
fn turning_beside_a_wall_bends_the_cloud_and_its_own_times_straighten_it() {
    let (drive, rig) = (circling(5.0, 1.0), SensorTestRig::new("lidar_32: {exclude: [terrain]}", walled()));
    let Some((end, Measurement::Returns(points))) = rig.run(1, 0.3, &drive).pop() else { panic!("no cloud") };
    let stamp = end.seconds() - rig.sensor.duration.seconds();
    let worst_error = |share_of_time: f64| {
        let error = |point: &LidarPoint| {
            let pose = drive(stamp + share_of_time * f64::from(point.time)).world_from_body
                * rig.sensor.body_from_sensor;
            ((pose * Point3::from(point.position).cast()).x - 10.0).abs()
        };
        points.iter().map(error).fold(0.0, f64::max)
    };
    assert!(
        points.len() > 10_000 && worst_error(0.0) > 1.0 && worst_error(1.0) < 0.002,
        "{}",
        worst_error(1.0)
    );
}

/// Known error: rings land on the vehicle's own roof; or its body cannot be seen.
#[test]
fn the_own_body_is_ignored_a_shadow_or_hit_and_others_are_always_seen() {
    let mut world = level();
    let own = Object { id: CARRIER, ..block([-3.0, -1.0, 0.5], [3.0, 1.0, 1.6]) };
    world.movers = ObjectSet::new(vec![own, Object { id: 2, ..model("pickup", [0.0, 12.0]) }]);
    let counts = |settings: &str| {
        let points = cloud(&format!("lidar: {{{settings}}}"), &world);
        let on_other = points.iter().filter(|point| range(point) > 5.0 && point.position[2] > -1.9).count();
        (points.iter().filter(|point| range(point) < 5.0).count(), on_other, points.len())
    };
    let (ignored, shadowed, hit) =
        (counts("own_body: ignore"), counts("own_body: shadow"), counts("own_body: hit"));
    assert!(
        ignored.0 == 0
            && shadowed.0 == 0
            && hit.0 > 1000
            && shadowed.2 + hit.0 == ignored.2
            && hit.2 == ignored.2
    );
    assert!(ignored.1 > 100 && shadowed.1 == ignored.1 && hit.1 == ignored.1);
    assert_eq!([counts("exclude: [pickup]").1, counts("exclude: [vehicle]").1], [0, 0]);
}

#[test]
fn noise_bias_and_dropout_are_as_large_as_asked() {
    let points = cloud(
        "lidar: {beams: 4, columns: 8000, elevation: [-30 deg, -30 deg], noise: 3 cm, bias: 10 cm, point_dropout: 25 %}",
        &level(),
    );
    assert_relative_eq!(points.len() as f64, 24_000.0, max_relative = 0.02);
    assert_relative_eq!(variance(points.iter().map(range)), 0.03 * 0.03, max_relative = 0.05);
    assert_abs_diff_eq!(points.iter().map(range).sum::<f64>() / points.len() as f64, 4.1, epsilon = 1e-3);
}

#[test]
fn fog_and_rain_shorten_its_reach_and_put_returns_in_the_air() {
    let in_weather = |visibility, millimetres_per_hour: f64| {
        let mut world = level();
        (world.environment.visibility, world.environment.rain) = (visibility, millimetres_per_hour / 3.6e6);
        let points = cloud("lidar_128", &world);
        (
            points.iter().map(range).fold(0.0, f64::max),
            points.iter().filter(|point| point.position[2] > -1.9).count(),
        )
    };
    let (clear, rain, fog) = (in_weather(20e3, 0.0), in_weather(20e3, 50.0), in_weather(50.0, 0.0));
    assert!(clear.0 > 90.0 && rain.0 < 80.0 && (20.0..30.0).contains(&fog.0), "{clear:?} {rain:?} {fog:?}");
    assert!(clear.1 == 0 && rain.1 > 0 && fog.1 > 0);
}

#[test]
fn only_dense_fog_returns_echoes_and_those_are_near() {
    for (visibility, share) in [(1000.0, 0.0), (200.0, 0.0), (40.0, libm::exp(-5.0)), (16.0, libm::exp(-2.0))]
    {
        let mut world = level();
        world.environment.visibility = visibility;
        let points = cloud("lidar_128: {elevation: [1 deg, 20 deg]}", &world);
        assert_relative_eq!(points.len() as f64 / (128.0 * 1024.0), share, max_relative = 0.1);
        assert!(points.iter().all(|point| range(point) < 10.001));
    }
}

#[test]
fn fog_does_not_hide_a_surface_that_it_lets_an_echo_return_from() {
    let mut world = walled();
    world.environment.visibility = 25.0;
    let ranges = scan("scan: {field_of_view: 20 deg}", &world).ranges;
    assert!(ranges.iter().all(|range| (9.99..10.2).contains(range)));
}

#[test]
fn a_planar_scan_measures_a_wall_by_its_stated_angles() {
    let scan = scan("scan: {field_of_view: 180 deg, columns: 181}", &walled());
    assert_abs_diff_eq!(scan.first_angle + 150.0 * scan.angle_step, 60_f64.to_radians(), epsilon = 1e-9);
    assert_abs_diff_eq!([scan.ranges[90], scan.ranges[150]][..], [10.0, 20.0], epsilon = 1e-4);
    assert_eq!(scan.ranges[175], f32::INFINITY);
}

#[test]
fn an_obstacle_scan_shows_low_things_and_cliffs_but_not_hills_or_boughs() {
    let mut world = terrain(|at| 0.3 * (at.x - 5.0).max(0.0) + if at.x < -20.0 { 3.0 } else { 0.0 });
    Arc::make_mut(&mut world.scenery)
        .add([model("cone", [0.0, 8.0]), block([-3.0, -12.0, 3.0], [3.0, -9.0, 4.0])]);
    let [west, south, east, north] =
        [0, 180, 360, 540].map(|column| scan("obstacle_scan", &world).ranges[column]);
    assert!((20.0..20.3).contains(&west) && (7.75..8.0).contains(&north), "{west} {north}");
    assert_eq!([south, east], [f32::INFINITY; 2]);
}

#[test]
fn a_lost_ray_is_not_free_space() {
    for preset in ["scan", "obstacle_scan"] {
        let ranges = scan(&format!("{preset}: {{point_dropout: 100 %}}"), &walled()).ranges;
        assert!(ranges[360].is_nan() && ranges[0] == f32::INFINITY, "{preset}");
    }
}
