//! A sensor on a vehicle that moves as it is told to.

use nalgebra::{Isometry3, Point2, Point3, Vector2, Vector3};
use world::objects::Object;
use world::objects::models::BuiltInModel;
use world::{GeoPoint, Ground, HeightGrid, LocalFrame, MapRectangle, Motion, Tick, World};

use crate::{DefaultMounts, Measurement, MotionHistory, Sensor, SensorScene, SensorSpec};

/// The id of the vehicle that carries the sensor.
pub const CARRIER: u32 = 1;

pub fn terrain(height: impl Fn(Point2<f64>) -> f64) -> World {
    let grid =
        HeightGrid::from_fn(MapRectangle::centred(Point2::origin(), Vector2::repeat(300.0)), 1.0, height);
    World::new(LocalFrame::about(GeoPoint::default()), Ground::new(grid))
}

pub fn level() -> World {
    terrain(|_| 0.0)
}

/// A level bed, under so many metres of water.
pub fn sea(depth: f64) -> World {
    let mut world = level();
    world.environment.sea_level = Some(depth);
    world
}

pub fn model(name: &str, [x, y]: [f64; 2]) -> Object {
    let model = BuiltInModel::named(name).unwrap();
    Object {
        name: Some(name.into()),
        ..Object::new(model.class, model.mesh(0), Isometry3::translation(x, y, 0.0))
    }
}

/// From the origin, eastwards and turning left.
pub fn circling(speed: f64, yaw_rate: f64) -> impl Fn(f64) -> Motion {
    move |time| {
        let yaw = yaw_rate * time;
        let position = Vector3::new(libm::sin(yaw), 1.0 - libm::cos(yaw), 0.0) * speed / yaw_rate;
        let world_from_body = Isometry3::new(position, Vector3::z() * yaw);
        Motion { world_from_body, velocity: Vector3::x() * speed, angular_velocity: Vector3::z() * yaw_rate }
    }
}

pub fn variance(values: impl Iterator<Item = f64>) -> f64 {
    nalgebra::DVector::from_vec(values.collect()).variance()
}

/// Both default mounts are 2 m above `base_link`.
pub fn build(spec: &str) -> Result<Sensor, String> {
    let spec = config::YamlDocument::parse(spec, "test".as_ref())
        .unwrap()
        .decode()
        .map_err(|errors| errors.to_string())?;
    let mounts = DefaultMounts { roof: Point3::new(0.0, 0.0, 2.0), front: Point3::new(0.0, 0.0, 2.0) };
    SensorSpec::build(&spec, &mounts).map_err(|error| error.to_string())
}

pub struct SensorTestRig {
    pub sensor: Sensor,
    pub world: World,
}

impl SensorTestRig {
    pub fn new(spec: &str, world: World) -> Self {
        Self { sensor: build(spec).unwrap(), world }
    }

    /// One measurement, standing at the origin and facing east.
    pub fn once(&self) -> Vec<Measurement> {
        self.run(1, 0.0, &|_| Motion::default()).into_iter().map(|(_, measurement)| measurement).collect()
    }

    /// All measurements of a drive, each with the tick at which it ended.
    pub fn run(&self, seed: u64, seconds: f64, drive: &dyn Fn(f64) -> Motion) -> Vec<(Tick, Measurement)> {
        let (mut running, mut track, mut all) =
            (self.sensor.start(seed, "test"), MotionHistory::new(drive(0.0)), Vec::new());
        for tick in (0..=Tick::from_seconds(seconds).0).map(Tick) {
            track.push(drive(tick.seconds()));
            if self.sensor.schedule.is_due(tick) {
                let measurements = running.measure(SensorScene {
                    world: &self.world,
                    track: &track,
                    carrier: CARRIER,
                    tick,
                });
                assert!((1..=self.sensor.outputs.len()).contains(&measurements.len()));
                all.extend(measurements.into_iter().map(|measurement| (tick, measurement)));
            }
        }
        all
    }
}
