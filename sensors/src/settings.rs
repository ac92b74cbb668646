//! The settings that sensors share.

use std::f64::consts::TAU;
use std::ops::Range;

use config::{InputError, quantity};
use nalgebra::{Isometry3, Point3, UnitQuaternion};
use schemars::JsonSchema;
use serde::Deserialize;
use world::Tick;

quantity!(pub(crate) Rate: FREQUENCY, 0.01..=Tick::PER_SECOND as f64);
quantity!(pub(crate) Delay: TIME, 0.0..=5.0);
quantity!(pub(crate) Share: NUMBER, 0.0..=1.0);
quantity!(pub(crate) Distance: LENGTH, 0.0..=5000.0);
quantity!(pub(crate) Offset: LENGTH, -30.0..=30.0);
quantity!(pub(crate) Turn: ANGLE, -TAU..=TAU);

/// Declares a sensor's spec, with the keys that every sensor has, and `sensor`, which applies those.
macro_rules! sensor_spec {
    ($spec:ident { $($fields:tt)* }) => {
        #[derive(Clone, Debug, serde::Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub(crate) struct $spec {
            name: Option<config::Located<String>>,
            rate: Option<$crate::settings::Rate>,
            latency: Option<$crate::settings::Delay>,
            /// The chance that a whole measurement is lost.
            dropout: Option<$crate::settings::Share>,
            #[serde(default)]
            on_demand: bool,
            $($fields)*
        }

        impl $spec {
            fn rate_or(&self, default: f64) -> f64 {
                self.rate.map_or(default, |rate| *rate)
            }

            fn sensor(&self, kind: $crate::SensorKind, rate: f64, sensor_model: impl $crate::SensorModel) -> $crate::Sensor {
                $crate::Sensor {
                    name: self.name.clone(),
                    latency: world::Tick::from_seconds(self.latency.map_or(0.0, |delay| *delay)),
                    dropout: self.dropout.map_or(0.0, |chance| *chance),
                    is_on_demand: self.on_demand,
                    ..$crate::Sensor::new(kind, self.rate_or(rate), sensor_model)
                }
            }
        }
    };
}

/// Where a vehicle carries sensors unless the mission says otherwise, in `base_link`.
#[derive(Clone, Copy, Debug)]
pub struct DefaultMounts {
    /// With a view all round.
    pub roof: Point3<f64>,
    /// With a view ahead.
    pub front: Point3<f64>,
}

/// A sensor's `mount`. What is left out stays as the vehicle has it: level, and facing forward.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct MountSpec {
    x: Option<Offset>,
    y: Option<Offset>,
    z: Option<Offset>,
    roll: Option<Turn>,
    pitch: Option<Turn>,
    yaw: Option<Turn>,
}

impl MountSpec {
    pub fn or_at(self, default: Point3<f64>) -> Isometry3<f64> {
        let position = [(self.x, default.x), (self.y, default.y), (self.z, default.z)];
        let [roll, pitch, yaw] = [self.roll, self.pitch, self.yaw].map(|turn| turn.map_or(0.0, |turn| *turn));
        let position = position.map(|(given, default)| given.map_or(default, |offset| *offset));
        Isometry3::from_parts(position.into(), UnitQuaternion::from_euler_angles(roll, pitch, yaw))
    }
}

/// What becomes of a ray that meets the vehicle that carries the sensor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum SelfHitPolicy {
    /// It passes through.
    #[default]
    Ignore,
    /// It is lost.
    Shadow,
    /// It returns.
    Hit,
}

/// A `range: [nearest, furthest]`.
pub(crate) fn reach(range: Option<[Distance; 2]>, default: Range<f32>) -> Result<Range<f32>, InputError> {
    let reach = range.map_or(default, |[nearest, furthest]| *nearest as f32..*furthest as f32);
    let backwards =
        || InputError::new("`range` is the wrong way round").help("write it as `[nearest, furthest]`");
    if reach.is_empty() { Err(backwards()) } else { Ok(reach) }
}
