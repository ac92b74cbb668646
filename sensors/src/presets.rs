//! The presets that a mission can name, and the sensor that each builds.

use config::{InputError, Located};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{DefaultMounts, Sensor, camera, detector, dvl, gnss, imu, lidar, odometry, pressure, sonar};

/// An entry of a vehicle's `sensors`: a preset's name, or `preset: {settings}`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct SensorSpec(SensorPreset);

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum SensorPreset {
    #[serde(alias = "lidar_16")]
    #[schemars(extend("aliases" = {"lidar_16": "lidar"}))]
    Lidar(lidar::LidarSpec),
    #[serde(rename = "lidar_32")]
    Lidar32(lidar::LidarSpec),
    #[serde(rename = "lidar_64")]
    Lidar64(lidar::LidarSpec),
    #[serde(rename = "lidar_128")]
    Lidar128(lidar::LidarSpec),
    Scan(lidar::ScanSpec),
    ObstacleScan(lidar::ScanSpec),
    Camera(camera::CameraSpec),
    DepthCamera(camera::CameraSpec),
    StereoCamera(camera::CameraSpec),
    Odometry(odometry::OdometrySpec),
    Imu(imu::ImuSpec),
    Gnss(gnss::GnssSpec),
    Detector(detector::DetectorSpec),
    Pressure(pressure::PressureSpec),
    Dvl(dvl::DvlSpec),
    ScanningSonar(sonar::SonarSpec),
    ProfilingSonar(sonar::SonarSpec),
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
            SensorPreset::Camera(spec) => spec.pixels(&camera::MONO),
            SensorPreset::DepthCamera(spec) => spec.pixels(&camera::DEPTH),
            SensorPreset::StereoCamera(spec) => spec.pixels(&camera::STEREO),
            _ => 0,
        }
    }

    /// The sensor, on a vehicle with these default mounts.
    pub fn build(spec: &Located<Self>, mounts: &DefaultMounts) -> Result<Sensor, InputError> {
        let built = match &spec.0 {
            SensorPreset::Lidar(spec) => spec.build(&lidar::BEAMS_16, mounts),
            SensorPreset::Lidar32(spec) => spec.build(&lidar::BEAMS_32, mounts),
            SensorPreset::Lidar64(spec) => spec.build(&lidar::BEAMS_64, mounts),
            SensorPreset::Lidar128(spec) => spec.build(&lidar::BEAMS_128, mounts),
            SensorPreset::Scan(spec) => spec.build_planar(mounts),
            SensorPreset::ObstacleScan(spec) => spec.build_without_ground(mounts),
            SensorPreset::Camera(spec) => spec.build(&camera::MONO, mounts),
            SensorPreset::DepthCamera(spec) => spec.build(&camera::DEPTH, mounts),
            SensorPreset::StereoCamera(spec) => spec.build(&camera::STEREO, mounts),
            SensorPreset::Odometry(spec) => spec.build(),
            SensorPreset::Imu(spec) => spec.build(),
            SensorPreset::Gnss(spec) => spec.build(mounts),
            SensorPreset::Detector(spec) => spec.build(mounts),
            SensorPreset::Pressure(spec) => spec.build(),
            SensorPreset::Dvl(spec) => spec.build(),
            SensorPreset::ScanningSonar(spec) => spec.build_scanning(mounts),
            SensorPreset::ProfilingSonar(spec) => spec.build_profiling(mounts),
        };
        built.map_err(|fault| fault.or_at(&spec.place))
    }
}
