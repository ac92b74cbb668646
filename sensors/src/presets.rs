//! The presets that a mission can name, and the sensor that each builds.

use config::{InputError, Located};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    DefaultMounts, Sensor, battery, camera, detector, dvl, gnss, imu, lidar, odometry, pressure, sonar,
    wheel_odometry,
};

/// An entry of a vehicle's `sensors`: a preset's name, or `preset: {settings}`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct SensorSpec(SensorPreset);

macro_rules! presets {
    ($($(#[$attribute:meta])* $preset:ident($spec:ty) => $build:expr;)*) => {
        #[derive(Clone, Debug, Deserialize, JsonSchema)]
        #[serde(rename_all = "snake_case")]
        enum SensorPreset {
            $($(#[$attribute])* $preset($spec),)*
        }

        impl SensorPreset {
            fn build(&self, mounts: &DefaultMounts) -> Result<Sensor, InputError> {
                match self {
                    $(Self::$preset(spec) => {
                        let build: fn(&$spec, &DefaultMounts) -> _ = $build;
                        build(spec, mounts)
                    })*
                }
            }
        }
    };
}

// Each line has the preset's name, the type of its keys, and how the sensor is built from them.
presets! {
    #[serde(alias = "lidar_16")]
    #[schemars(extend("aliases" = {"lidar_16": "lidar"}))]
    Lidar(lidar::LidarSpec) => |spec, mounts| spec.build(&lidar::BEAMS_16, mounts);
    #[serde(rename = "lidar_32")]
    Lidar32(lidar::LidarSpec) => |spec, mounts| spec.build(&lidar::BEAMS_32, mounts);
    #[serde(rename = "lidar_64")]
    Lidar64(lidar::LidarSpec) => |spec, mounts| spec.build(&lidar::BEAMS_64, mounts);
    #[serde(rename = "lidar_128")]
    Lidar128(lidar::LidarSpec) => |spec, mounts| spec.build(&lidar::BEAMS_128, mounts);
    #[serde(rename = "livox_mid360")]
    LivoxMid360(lidar::LidarSpec) => |spec, mounts| spec.build(&lidar::MID_360, mounts);
    Scan(lidar::ScanSpec) => |spec, mounts| spec.build_planar(mounts);
    ObstacleScan(lidar::ScanSpec) => |spec, mounts| spec.build_without_ground(mounts);
    Camera(camera::CameraSpec) => |spec, mounts| spec.build(&camera::MONO, mounts);
    DepthCamera(camera::CameraSpec) => |spec, mounts| spec.build(&camera::DEPTH, mounts);
    StereoCamera(camera::CameraSpec) => |spec, mounts| spec.build(&camera::STEREO, mounts);
    Odometry(odometry::OdometrySpec) => |spec, _| spec.build();
    WheelOdometry(wheel_odometry::WheelOdometrySpec) => |spec, _| spec.build();
    Imu(imu::ImuSpec) => |spec, _| spec.build();
    Gnss(gnss::GnssSpec) => |spec, mounts| spec.build(mounts);
    Detector(detector::DetectorSpec) => |spec, mounts| spec.build(mounts);
    Pressure(pressure::PressureSpec) => |spec, _| spec.build();
    Battery(battery::BatterySpec) => |spec, _| spec.build();
    Dvl(dvl::DvlSpec) => |spec, _| spec.build();
    ScanningSonar(sonar::SonarSpec) => |spec, mounts| spec.build_scanning(mounts);
    ProfilingSonar(sonar::SonarSpec) => |spec, mounts| spec.build_profiling(mounts);
}

impl SensorSpec {
    /// That which a satellite receiver is given.
    pub fn geoid_height(&self) -> Option<f64> {
        if let SensorPreset::Gnss(spec) = &self.0 { spec.geoid_height() } else { None }
    }

    /// The pixels of a camera, or the rays of a LiDAR. Those of other sensors take no memory to speak of.
    pub fn rays(&self) -> usize {
        match &self.0 {
            SensorPreset::Lidar(spec) => spec.rays(&lidar::BEAMS_16),
            SensorPreset::Lidar32(spec) => spec.rays(&lidar::BEAMS_32),
            SensorPreset::Lidar64(spec) => spec.rays(&lidar::BEAMS_64),
            SensorPreset::Lidar128(spec) => spec.rays(&lidar::BEAMS_128),
            SensorPreset::LivoxMid360(spec) => spec.rays(&lidar::MID_360),
            SensorPreset::Camera(spec) => spec.pixels(&camera::MONO),
            SensorPreset::DepthCamera(spec) => spec.pixels(&camera::DEPTH),
            SensorPreset::StereoCamera(spec) => spec.pixels(&camera::STEREO),
            _ => 0,
        }
    }

    /// The sensor, on a vehicle with these default mounts.
    pub fn build(spec: &Located<Self>, mounts: &DefaultMounts) -> Result<Sensor, InputError> {
        spec.0.build(mounts).map_err(|error| error.or_at(&spec.place))
    }
}
