//! Ideal odometry: the true motion of `base_link`.

use input::{Fault, Placed};
use nalgebra::Isometry3;
use serde::Deserialize;
use world::{Motion, Schedule, World};

use crate::{Build, Instrument, Kind, Measurement, Mounts, Rate, Sensor};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct OdometrySpec {
    name: Option<Placed<String>>,
    rate: Option<Rate>,
}

struct Odometry;

impl Build for OdometrySpec {
    fn build(&self, _mounts: &Mounts) -> Result<Sensor, Fault> {
        Ok(Sensor {
            kind: Kind::Odometry,
            name: self.name.clone(),
            body_from_sensor: Isometry3::identity(),
            schedule: Schedule::hertz(self.rate.map_or(50.0, |rate| *rate)),
            instrument: Box::new(Odometry),
        })
    }
}

impl Instrument for Odometry {
    fn measure(&self, _world: &World, carrier: &Motion, _world_from_sensor: &Isometry3<f64>) -> Measurement {
        Measurement::Odometry(*carrier)
    }
}
