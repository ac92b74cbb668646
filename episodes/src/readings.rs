//! Measurements as arrays of a fixed shape.

use bytemuck::cast_slice;
use nalgebra::{Isometry3, Vector3};
use scenario::Scenario;
use sensors::{
    Detection, Measurement, MeasurementKind, MotionHistory, MountedSensor, Sensor, SensorScene, mover_id,
};
use world::{Motion, Tick};

use crate::field::{ANY, ObservationField};

/// The nearest of them are given.
const MOST_DETECTIONS: usize = 16;
const NUMBERS_OF_DETECTION: usize = 10;

/// The field of each of a sensor's outputs. The calibration and the cloud of a camera have none.
pub(crate) fn fields(
    mounted: &MountedSensor,
    scenario: &Scenario,
    vehicle: usize,
) -> Vec<Option<ObservationField>> {
    let (sensor, track) = (&mounted.sensor, MotionHistory::new(scenario.vehicles[vehicle].start.motion()));
    let scene =
        SensorScene { world: &scenario.world, track: &track, carrier: mover_id(vehicle), tick: Tick(0) };
    // Only a measurement tells its size.
    let samples = sensor.start(scenario.seed, &mounted.name).measure(scene);
    let in_sight =
        [0.0, sensor.depth_range().or(sensor.sight_range.map(|range| range as f32)).unwrap_or(ANY[1])];
    let field = |(index, output): (usize, &sensors::SensorOutput)| {
        let name = &format!("{}{}", mounted.name, output.topic);
        let numbers = |shape: &[usize], bounds| Some(ObservationField::numbers(name, shape, bounds));
        match (output.kind, samples.get(index)) {
            (_, Some(Measurement::Returns(_))) => {
                sensor.range_image(&[]).and_then(|image| numbers(&[image.size[1], image.size[0]], in_sight))
            }
            (_, Some(Measurement::Detections(_))) => numbers(&[MOST_DETECTIONS, NUMBERS_OF_DETECTION], ANY),
            (_, Some(Measurement::Scan(scan))) => numbers(&[scan.ranges.len()], [0.0, scan.reach.end]),
            (_, Some(Measurement::Colour(it))) => {
                Some(ObservationField::bytes(name, &[it.size[1], it.size[0], 3]))
            }
            (_, Some(Measurement::Classes(it))) => {
                Some(ObservationField::bytes(name, &[it.size[1], it.size[0]]))
            }
            (_, Some(Measurement::Depth(it))) => numbers(&[it.size[1], it.size[0]], in_sight),
            (_, Some(Measurement::Instances(it))) => {
                numbers(&[it.size[1], it.size[0]], [0.0, u32::MAX as f32])
            }
            (_, Some(Measurement::Range { reach, .. })) => numbers(&[1], [0.0, reach.end]),
            (MeasurementKind::Odometry, _) => numbers(&[12], ANY),
            (MeasurementKind::Imu, _) => numbers(&[9], ANY),
            (MeasurementKind::Fix, _) => numbers(&[4], ANY),
            (MeasurementKind::Velocity, _) => numbers(&[3], ANY),
            (MeasurementKind::Battery, _) => numbers(&[2], ANY),
            (MeasurementKind::Range | MeasurementKind::Pressure, _) => numbers(&[1], ANY),
            _ => None,
        }
    };
    sensor.outputs.iter().enumerate().map(field).collect()
}

/// With `ros.planar`, a stack is told nothing of height and tilt.
pub(crate) fn as_published(mut motion: Motion, scenario: &Scenario) -> Motion {
    if scenario.ros.is_planar {
        motion.world_from_body =
            Isometry3::new(motion.position().coords.push(0.0), Vector3::z() * motion.yaw());
        (motion.velocity.z, motion.angular_velocity.x, motion.angular_velocity.y) = (0.0, 0.0, 0.0);
    }
    motion
}

pub(crate) fn write(
    measurement: &Measurement,
    sensor: &Sensor,
    scenario: &Scenario,
    field: &ObservationField,
    bytes: &mut Vec<u8>,
) {
    let narrow = |parts: &[&[f64]]| parts.concat().into_iter().map(|number| number as f32);
    match measurement {
        Measurement::Returns(points) => {
            field.write(sensor.range_image(points).map(|it| it.pixels).unwrap_or_default(), bytes)
        }
        Measurement::Detections(found) => {
            let row = |&Detection {
                           position: [x, y, z],
                           size: [length, width, height],
                           yaw,
                           visible,
                           class,
                           id,
                       }| {
                [x, y, z, length, width, height, yaw, visible, class as f32, id as f32]
            };
            let padded = found.iter().flat_map(row).chain(std::iter::repeat(0.0));
            field.write(padded.take(MOST_DETECTIONS * NUMBERS_OF_DETECTION), bytes)
        }
        Measurement::Scan(scan) => field.write(scan.ranges.iter().copied(), bytes),
        Measurement::Colour(image) => cast_slice::<_, u8>(&image.pixels).clone_into(bytes),
        Measurement::Classes(image) => image.pixels.clone_into(bytes),
        Measurement::Depth(image) => field.write(image.pixels.iter().copied(), bytes),
        Measurement::Instances(image) => field.write(image.pixels.iter().map(|id| *id as f32), bytes),
        Measurement::Odometry(odometry) => {
            field.write(narrow(&[&as_published(odometry.motion, scenario).with_angles()]), bytes)
        }
        Measurement::Imu(imu) => {
            let angles: [f64; 3] = imu.orientation.euler_angles().into();
            field.write(
                narrow(&[&angles, imu.angular_velocity.as_slice(), imu.acceleration.as_slice()]),
                bytes,
            )
        }
        // Degrees would lose metres in 32 bits.
        Measurement::Fix(fix) => {
            let (frame, has_fix) = (&scenario.world.frame, fix.altitude.is_finite());
            let (place, origin) =
                (frame.to_local(fix.place), frame.elevation_m + scenario.world.datum.above_ellipsoid(None));
            field.write(narrow(&[&[place.x, place.y, fix.altitude - origin, has_fix.into()]]), bytes)
        }
        Measurement::Range { range, .. } => field.write([*range], bytes),
        Measurement::Velocity { velocity, .. } => field.write(narrow(&[velocity.as_slice()]), bytes),
        Measurement::Battery(it) => field.write(narrow(&[&[it.energy / it.capacity, it.power]]), bytes),
        Measurement::Pressure { pressure, .. } => field.write([*pressure as f32], bytes),
        Measurement::DepthCloud(_) | Measurement::Calibration(_) => {}
    }
}
