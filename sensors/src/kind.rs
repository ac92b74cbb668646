//! The kinds of sensor.

use crate::disturbance::SignalQuantity;

/// A kind of sensor. Several presets may be of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "docs/reference/sensors.md defines each")]
pub enum SensorKind {
    Lidar,
    LaserScanner,
    Camera,
    Odometry,
    Imu,
    Gnss,
    Detector,
    Pressure,
    Dvl,
    ScanningSonar,
    ProfilingSonar,
    Battery,
}

impl SensorKind {
    /// The name of a vehicle's first sensor of this kind.
    pub fn default_name(self) -> &'static str {
        self.properties().0
    }

    /// The quantities that a fault can change in its measurements. A camera with depth has a range too.
    pub(crate) fn quantities(self) -> &'static [SignalQuantity] {
        self.properties().1
    }

    fn properties(self) -> (&'static str, &'static [SignalQuantity]) {
        use SignalQuantity::{Acceleration, Brightness, Pressure, Range, Speed, TurnRate, X, Y, Yaw};
        match self {
            Self::Lidar => ("lidar", &[Range]),
            Self::LaserScanner => ("scan", &[Range]),
            Self::Camera => ("camera", &[Brightness]),
            Self::Odometry => ("odom", SignalQuantity::OF_MOTION),
            Self::Imu => ("imu", &[Yaw, TurnRate, Acceleration]),
            Self::Gnss => ("gnss", &[X, Y]),
            Self::Detector => ("detector", &[X, Y]),
            Self::Pressure => ("pressure", &[Pressure]),
            Self::Dvl => ("dvl", &[Speed, Range]),
            Self::ScanningSonar => ("sonar", &[Range]),
            Self::Battery => ("battery", &[]),
            Self::ProfilingSonar => ("profiler", &[Range]),
        }
    }
}
