//! What sensors give. Points are laid out as they are sent, so that they need no copying.

use bytemuck::{Pod, Zeroable, cast_slice};
use nalgebra::{Matrix3, Point3, Rotation3, UnitQuaternion, Vector3};
use world::{GeoPoint, Motion};

use crate::CameraCalibration;

/// The types of message that measurements make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the type of the measurement of that name")]
pub enum MeasurementKind {
    Cloud,
    Scan,
    Image,
    Calibration,
    Odometry,
    Imu,
    Fix,
    Range,
    Velocity,
    Pressure,
    Battery,
}

/// What one output of a sensor gives.
#[derive(Clone, Debug, PartialEq)]
pub enum Measurement {
    /// A cloud: one turn of a LiDAR, in firing order, without the rays that met nothing.
    Returns(Vec<LidarPoint>),
    /// A cloud: a point for each pixel, in the optical frame. It is NaN where there is no depth.
    DepthCloud(Image<ColouredPoint>),
    /// A cloud: a point for each object in sight, the nearest first.
    Detections(Vec<Detection>),
    /// Ranges in a plane.
    Scan(Scan),
    /// An image in sRGB.
    Colour(Image<[u8; 3]>),
    /// An image of distances along the optical axis: infinite beyond the range, and negatively so short of it.
    Depth(Image<f32>),
    /// An image of [`world::objects::ObjectClass`] numbers.
    Classes(Image<u8>),
    /// An image of objects' ids, with 0 for ground and sky.
    Instances(Image<u32>),
    /// How a camera maps directions to pixels.
    Calibration(CameraCalibration),
    /// Where a vehicle reckons that it is.
    Odometry(Odometry),
    /// What an inertial unit feels.
    Imu(Imu),
    /// A position on the Earth.
    Fix(GnssFix),
    /// A distance along the frame's x.
    Range {
        /// Infinite if nothing is within reach.
        range: f32,
        /// The distances that it can measure.
        reach: std::ops::Range<f32>,
    },
    /// A velocity over the ground.
    Velocity {
        /// Along the sensor's axes.
        velocity: Vector3<f64>,
        /// Of each component.
        variance: f64,
    },
    /// What is left in a battery or a tank.
    Battery(BatteryReading),
    /// An absolute pressure.
    Pressure {
        /// In pascals.
        pressure: f64,
        /// Of that.
        variance: f64,
    },
}

impl Measurement {
    /// What it has met, in the sensor's frame, each point with its time from the start of the measurement.
    pub fn points(&self) -> Vec<(Point3<f32>, f64)> {
        let points: Vec<(Point3<f32>, f64)> = match self {
            Self::DepthCloud(cloud) => {
                let from_optical =
                    |[right, down, forward]: [f32; 3]| (Point3::new(forward, -right, -down), 0.0);
                cloud.pixels.iter().step_by(3).map(|point| from_optical(point.position)).collect()
            }
            Self::Detections(found) => found.iter().map(|it| (it.position.into(), 0.0)).collect(),
            Self::Returns(points) => points.iter().map(|it| (it.position.into(), it.time.into())).collect(),
            Self::Scan(scan) => {
                let point = |(ray, range): (usize, &f32)| {
                    let angle = (scan.first_angle + ray as f64 * scan.angle_step) as f32;
                    (
                        Rotation3::new(Vector3::z() * angle) * Point3::new(*range, 0.0, 0.0),
                        ray as f64 * scan.time_step,
                    )
                };
                scan.ranges.iter().enumerate().map(point).collect()
            }
            _ => Vec::new(),
        };
        points.into_iter().filter(|(point, _)| point.coords.sum().is_finite()).collect()
    }

    /// Passes on all its numbers, as bytes, for a digest.
    pub fn feed(&self, mut digest: impl FnMut(&[u8])) {
        match self {
            Self::Returns(points) => digest(cast_slice(points)),
            Self::DepthCloud(cloud) => digest(cast_slice(&cloud.pixels)),
            Self::Detections(points) => digest(cast_slice(points)),
            Self::Scan(scan) => digest(cast_slice(&scan.ranges)),
            Self::Colour(image) => digest(cast_slice(&image.pixels)),
            Self::Depth(image) => digest(cast_slice(&image.pixels)),
            Self::Classes(image) => digest(&image.pixels),
            Self::Instances(image) => digest(cast_slice(&image.pixels)),
            Self::Calibration(calibration) => digest(cast_slice(&calibration.matrix())),
            Self::Odometry(odometry) => digest(cast_slice(&odometry.motion.components().collect::<Vec<_>>())),
            Self::Imu(Imu { orientation, angular_velocity, acceleration, .. }) => {
                let parts =
                    [orientation.coords.as_slice(), angular_velocity.as_slice(), acceleration.as_slice()];
                digest(cast_slice(&parts.concat()));
            }
            Self::Fix(fix) => digest(cast_slice(&[fix.place.lat, fix.place.lon, fix.altitude])),
            Self::Battery(battery) => digest(cast_slice(&[battery.energy, battery.power])),
            Self::Range { range, .. } => digest(&range.to_le_bytes()),
            Self::Velocity { velocity, .. } => digest(cast_slice(velocity.as_slice())),
            Self::Pressure { pressure, .. } => digest(&pressure.to_le_bytes()),
        }
    }
}

/// Values row by row from the top.
#[derive(Clone, Debug, PartialEq)]
pub struct Image<T> {
    /// Width and height.
    pub size: [usize; 2],
    /// All of them.
    pub pixels: Vec<T>,
}

impl<T: Copy> Image<T> {
    /// Every `step`th pixel of every `step`th row.
    pub fn thinned(self, step: usize) -> Self {
        if step == 1 {
            return self;
        }
        let rows = self.pixels.chunks(self.size[0]).step_by(step);
        Self {
            size: self.size.map(|side| side.div_ceil(step)),
            pixels: rows.flat_map(|row| row.iter().step_by(step).copied()).collect(),
        }
    }
}

/// One return of a LiDAR.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct LidarPoint {
    /// In the sensor's frame as that was at `time`.
    pub position: [f32; 3],
    /// From 0 to 255.
    pub intensity: f32,
    /// The beam, counted from the lowest.
    pub ring: u16,
    /// The firing, counted from the first. It is zero unless the layout has a place for every ray.
    pub column: u16,
    /// Seconds since the turn began.
    pub time: f32,
}

/// How the driver of a maker's LiDAR lays out its points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PointLayout {
    /// That of `velodyne_pointcloud`.
    Velodyne,
    /// That of `ouster_ros`, which has a place for every ray.
    Ouster {
        /// The rows.
        beams: usize,
        /// The firings in a turn.
        columns: usize,
        /// The seconds from one firing to the next.
        time_step: f64,
    },
    /// That of `livox_ros_driver2`.
    Livox,
}

/// One point of a depth camera.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ColouredPoint {
    /// Right, down and forward.
    pub position: [f32; 3],
    /// `0x00RRGGBB`.
    pub rgb: u32,
}

/// One object in sight, as a box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Detection {
    /// Of the box's middle, in the sensor's frame.
    pub position: [f32; 3],
    /// Length, width and height.
    pub size: [f32; 3],
    /// Of its length, in the sensor's frame.
    pub yaw: f32,
    /// How much of the object is in sight, from 0 to 1.
    pub visible: f32,
    /// Its [`world::objects::ObjectClass`] number.
    pub class: u32,
    /// The same in every measurement.
    pub id: u32,
}

/// One sweep in a plane, anticlockwise.
#[derive(Clone, Debug, PartialEq)]
pub struct Scan {
    /// That of the first ray, from straight ahead.
    pub first_angle: f64,
    /// From one ray to the next.
    pub angle_step: f64,
    /// The same in seconds.
    pub time_step: f64,
    /// From one scan to the next.
    pub period: f64,
    /// The distances that it can measure.
    pub reach: std::ops::Range<f32>,
    /// Infinite where nothing was met, and NaN where the ray was lost.
    pub ranges: Vec<f32>,
}

/// The motion of `base_link` in `odom`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Odometry {
    /// With its errors.
    pub motion: Motion,
    /// Of x, y and yaw.
    pub pose_covariance: Matrix3<f64>,
    /// Of each component of the velocity, and then of the angular velocity.
    pub twist_variances: [f64; 6],
}

/// All along the sensor's own axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Imu {
    /// In east, north and up.
    pub orientation: UnitQuaternion<f64>,
    /// In rad/s.
    pub angular_velocity: Vector3<f64>,
    /// Specific force: at rest, gravity upwards.
    pub acceleration: Vector3<f64>,
    /// Of each component of those three.
    pub variances: [f64; 3],
}

/// Where an antenna is. With no fix, it is nowhere: all NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GnssFix {
    /// On the map.
    pub place: GeoPoint,
    /// In metres.
    pub altitude: f64,
    /// East, north and up.
    pub variances: Vector3<f64>,
    /// How it was found.
    pub solution: GnssSolution,
}

/// How a receiver has found its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GnssSolution {
    /// From the satellites alone.
    Single,
    /// With corrections, but without knowing the whole number of wavelengths.
    RtkFloat,
    /// With that number too.
    RtkFixed,
}

/// The state of a battery or a tank.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BatteryReading {
    /// What is left, in joules.
    pub energy: f64,
    /// The same when it is full.
    pub capacity: f64,
    /// What is being drawn, in watts.
    pub power: f64,
    /// A tank has none.
    pub voltage: Option<f64>,
}
