//! The presets that a mission can name, and the sensor that each builds.

use config::{Fault, Placed};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Mounts, Sensor, camera, detector, dvl, gnss, imu, lidar, odometry, pressure, sonar};

/// An entry of a vehicle's `sensors`: a preset's name, or `preset: {settings}`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct SensorSpec(Preset);

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Preset {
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
        if let Preset::Gnss(spec) = &self.0 { spec.geoid_height() } else { None }
    }

    /// The pixels of a camera, or the rays of a LiDAR. Those of other sensors take no memory to speak of.
    pub fn rays(&self) -> usize {
        match &self.0 {
            Preset::Lidar(spec) => spec.rays(&lidar::BEAMS_16),
            Preset::Lidar32(spec) => spec.rays(&lidar::BEAMS_32),
            Preset::Lidar64(spec) => spec.rays(&lidar::BEAMS_64),
            Preset::Lidar128(spec) => spec.rays(&lidar::BEAMS_128),
            Preset::Camera(spec) => spec.pixels(&camera::MONO),
            Preset::DepthCamera(spec) => spec.pixels(&camera::DEPTH),
            Preset::StereoCamera(spec) => spec.pixels(&camera::STEREO),
            _ => 0,
        }
    }

    /// The sensor, on a vehicle with these default mounts.
    pub fn build(spec: &Placed<Self>, mounts: &Mounts) -> Result<Sensor, Fault> {
        let built = match &spec.0 {
            Preset::Lidar(spec) => spec.build(&lidar::BEAMS_16, mounts),
            Preset::Lidar32(spec) => spec.build(&lidar::BEAMS_32, mounts),
            Preset::Lidar64(spec) => spec.build(&lidar::BEAMS_64, mounts),
            Preset::Lidar128(spec) => spec.build(&lidar::BEAMS_128, mounts),
            Preset::Scan(spec) => spec.build_planar(mounts),
            Preset::ObstacleScan(spec) => spec.build_without_ground(mounts),
            Preset::Camera(spec) => spec.build(&camera::MONO, mounts),
            Preset::DepthCamera(spec) => spec.build(&camera::DEPTH, mounts),
            Preset::StereoCamera(spec) => spec.build(&camera::STEREO, mounts),
            Preset::Odometry(spec) => spec.build(),
            Preset::Imu(spec) => spec.build(),
            Preset::Gnss(spec) => spec.build(mounts),
            Preset::Detector(spec) => spec.build(mounts),
            Preset::Pressure(spec) => spec.build(),
            Preset::Dvl(spec) => spec.build(),
            Preset::ScanningSonar(spec) => spec.build_scanning(mounts),
            Preset::ProfilingSonar(spec) => spec.build_profiling(mounts),
        };
        built.map_err(|fault| fault.or_at(&spec.place))
    }
}
