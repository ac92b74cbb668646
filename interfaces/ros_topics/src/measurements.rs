//! Measurements as ROS messages.

use bytemuck::{Pod, cast_slice};
use messages::geometry_msgs::TwistWithCovarianceStamped;
use messages::nav_msgs::Odometry;
use messages::sensor_msgs::{
    BatteryState, CameraInfo, FluidPressure, Image, Imu, LaserScan, NavSatFix, NavSatStatus, PointCloud2,
    PointField, Range,
};
use messages::std_msgs::Header;
use messages::{Bytes, Float64Array, MessageSchema, encode};
use nalgebra::{Matrix3, Matrix6, Vector3, Vector6};
use sensors::{BatteryReading, CameraCalibration, GnssSolution, Measurement, MeasurementKind};
use world::Motion;

const F32: u8 = PointField::FLOAT32;

/// The name, offset and type of each field that a point has after x, y and z.
type PointFields = [(&'static str, u32, u8)];

/// The fields of Velodyne's driver, aligned, which LiDAR odometry packages all read.
const LIDAR_FIELDS: &PointFields =
    &[("intensity", 12, F32), ("ring", 16, PointField::UINT16), ("time", 20, F32)];
/// PCL packs a colour into the bits of a float.
const COLOUR_FIELDS: &PointFields = &[("rgb", 12, F32)];
const DETECTION_FIELDS: &PointFields = &[
    ("length", 12, F32),
    ("width", 16, F32),
    ("height", 20, F32),
    ("yaw", 24, F32),
    ("visible", 28, F32),
    ("class", 32, PointField::UINT32),
    ("id", 36, PointField::UINT32),
];

pub(super) fn schema(kind: MeasurementKind) -> MessageSchema {
    match kind {
        MeasurementKind::Cloud => MessageSchema::of::<PointCloud2>(),
        MeasurementKind::Scan => MessageSchema::of::<LaserScan>(),
        MeasurementKind::Image => MessageSchema::of::<Image>(),
        MeasurementKind::Calibration => MessageSchema::of::<CameraInfo>(),
        MeasurementKind::Odometry => MessageSchema::of::<Odometry>(),
        MeasurementKind::Imu => MessageSchema::of::<Imu>(),
        MeasurementKind::Fix => MessageSchema::of::<NavSatFix>(),
        MeasurementKind::Battery => MessageSchema::of::<BatteryState>(),
        MeasurementKind::Range => MessageSchema::of::<Range>(),
        MeasurementKind::Velocity => MessageSchema::of::<TwistWithCovarianceStamped>(),
        MeasurementKind::Pressure => MessageSchema::of::<FluidPressure>(),
    }
}

pub(super) fn encoded(measurement: &Measurement, header: Header, base_link: &str) -> Vec<u8> {
    match measurement {
        Measurement::Returns(points) => encode(&cloud(header, points, 1, LIDAR_FIELDS)),
        Measurement::Detections(points) => encode(&cloud(header, points, 1, DETECTION_FIELDS)),
        Measurement::DepthCloud(points) => encode(&PointCloud2 {
            is_dense: false,
            ..cloud(header, &points.pixels, points.size[1], COLOUR_FIELDS)
        }),
        Measurement::Scan(measured) => encode(&scan(header, measured)),
        Measurement::Colour(picture) => encode(&image(header, picture, "rgb8")),
        Measurement::Depth(picture) => encode(&image(header, picture, "32FC1")),
        Measurement::Classes(picture) => encode(&image(header, picture, "mono8")),
        Measurement::Instances(picture) => encode(&image(header, picture, "32SC1")),
        Measurement::Calibration(calibration) => encode(&camera_info(header, calibration)),
        Measurement::Odometry(measured) => encode(&odometry(header, base_link, measured)),
        Measurement::Imu(measured) => encode(&imu(header, measured)),
        Measurement::Battery(measured) => encode(&battery(header, measured)),
        Measurement::Fix(measured) => encode(&fix(header, measured)),
        Measurement::Range { range, reach } => encode(&Range {
            header,
            min_range: reach.start,
            max_range: reach.end,
            range: *range,
            ..Range::default()
        }),
        Measurement::Velocity { velocity, variance } => {
            let mut message = TwistWithCovarianceStamped { header, ..Default::default() };
            message.twist.twist.linear = (*velocity).into();
            (0..3).for_each(|axis| message.twist.covariance.0[7 * axis] = *variance);
            encode(&message)
        }
        Measurement::Pressure { pressure, variance } => {
            encode(&FluidPressure { header, fluid_pressure: *pressure, variance: *variance })
        }
    }
}

fn cloud<Point: Pod>(header: Header, points: &[Point], rows: usize, fields: &PointFields) -> PointCloud2 {
    let fields = [("x", 0, F32), ("y", 4, F32), ("z", 8, F32)].into_iter().chain(fields.iter().copied());
    PointCloud2 {
        header,
        height: rows as u32,
        width: (points.len() / rows) as u32,
        fields: fields
            .map(|(name, offset, datatype)| PointField { name: name.into(), offset, datatype, count: 1 })
            .collect(),
        is_bigendian: cfg!(target_endian = "big"),
        point_step: size_of::<Point>() as u32,
        row_step: (size_of_val(points) / rows) as u32,
        data: Bytes(cast_slice(points).to_vec()),
        is_dense: true,
    }
}

fn image<Pixel: Pod>(
    header: Header,
    sensors::Image { size: [width, height], pixels }: &sensors::Image<Pixel>,
    encoding: &str,
) -> Image {
    Image {
        header,
        height: *height as u32,
        width: *width as u32,
        encoding: encoding.into(),
        is_bigendian: cfg!(target_endian = "big").into(),
        step: (width * size_of::<Pixel>()) as u32,
        data: Bytes(cast_slice(pixels).to_vec()),
    }
}

fn scan(header: Header, scan: &sensors::Scan) -> LaserScan {
    LaserScan {
        header,
        angle_min: scan.first_angle as f32,
        angle_max: (scan.first_angle + scan.angle_step * (scan.ranges.len() - 1) as f64) as f32,
        angle_increment: scan.angle_step as f32,
        time_increment: scan.time_step as f32,
        scan_time: scan.period as f32,
        range_min: scan.reach.start,
        range_max: scan.reach.end,
        ranges: scan.ranges.clone(),
        intensities: Vec::new(),
    }
}

fn camera_info(header: Header, calibration: &CameraCalibration) -> CameraInfo {
    let CameraCalibration {
        size: [width, height],
        focal_length: [fx, fy],
        principal_point: [cx, cy],
        baseline,
        ..
    } = *calibration;
    CameraInfo {
        header,
        height: height as u32,
        width: width as u32,
        distortion_model: "plumb_bob".into(),
        d: calibration.distortion.into(),
        k: Float64Array(calibration.matrix()),
        r: diagonal(Vector3::repeat(1.0)),
        p: Float64Array([fx, 0.0, cx, 0.0 - fx * baseline, 0.0, fy, cy, 0.0, 0.0, 0.0, 1.0, 0.0]),
        ..CameraInfo::default()
    }
}

pub(super) fn exact(header: &Header, child_frame: &str, motion: Motion) -> Odometry {
    Odometry::exact(
        header.clone(),
        child_frame,
        motion.world_from_body,
        motion.velocity,
        motion.angular_velocity,
    )
}

fn odometry(header: Header, base_link: &str, measured: &sensors::Odometry) -> Odometry {
    /// Where x, y and yaw are among a pose's six coordinates.
    const PLANAR: [usize; 3] = [0, 1, 5];
    let mut message = exact(&header, base_link, measured.motion);
    for (index, covariance) in measured.pose_covariance.iter().enumerate() {
        message.pose.covariance.0[6 * PLANAR[index / 3] + PLANAR[index % 3]] = *covariance;
    }
    let twist = Matrix6::from_diagonal(&Vector6::from(measured.twist_variances));
    message.twist.covariance.0.copy_from_slice(twist.as_slice());
    message
}

fn imu(header: Header, measured: &sensors::Imu) -> Imu {
    let [orientation, turning, acceleration] =
        measured.variances.map(|variance| diagonal(Vector3::repeat(variance)));
    Imu {
        header,
        orientation: measured.orientation.into(),
        orientation_covariance: orientation,
        angular_velocity: measured.angular_velocity.into(),
        angular_velocity_covariance: turning,
        linear_acceleration: measured.acceleration.into(),
        linear_acceleration_covariance: acceleration,
    }
}

/// What is not measured is NaN, as the message asks. So a tank has only its percentage.
fn battery(header: Header, measured: &BatteryReading) -> BatteryState {
    let voltage = measured.voltage.unwrap_or(f64::NAN);
    let [charge, capacity] =
        [measured.energy, measured.capacity].map(|joules| (joules / 3600.0 / voltage) as f32);
    BatteryState {
        header,
        voltage: voltage as f32,
        temperature: f32::NAN,
        current: (-measured.power / voltage) as f32,
        charge,
        capacity,
        design_capacity: capacity,
        percentage: (measured.energy / measured.capacity) as f32,
        power_supply_status: BatteryState::DISCHARGING,
        power_supply_health: BatteryState::HEALTH_GOOD,
        present: true,
        ..BatteryState::default()
    }
}

fn fix(header: Header, measured: &sensors::GnssFix) -> NavSatFix {
    NavSatFix {
        header,
        status: match measured.solution {
            _ if measured.altitude.is_nan() => NavSatStatus::NO_FIX,
            GnssSolution::Single => NavSatStatus::GPS_FIX,
            GnssSolution::RtkFloat | GnssSolution::RtkFixed => NavSatStatus::GBAS_FIX,
        },
        latitude: measured.place.lat,
        longitude: measured.place.lon,
        altitude: measured.altitude,
        position_covariance: diagonal(measured.variances),
        position_covariance_type: NavSatFix::COVARIANCE_TYPE_DIAGONAL_KNOWN,
    }
}

fn diagonal(entries: Vector3<f64>) -> Float64Array<9> {
    let matrix = Matrix3::from_diagonal(&entries);
    Float64Array(std::array::from_fn(|index| matrix[index]))
}
