//! What sensors measure, pedals and joints.

use crate::geometry_msgs::{Quaternion, Vector3};
use crate::std_msgs::Header;
use crate::{Bytes, Float64Array};

messages! { "sensor_msgs":
    PointField { name: String, offset: u32, datatype: u8, count: u32 }
    PointCloud2 {
        header: Header, height: u32, width: u32, fields: Vec<PointField>, is_bigendian: bool,
        point_step: u32, row_step: u32, data: Bytes, is_dense: bool,
    }
    Image { header: Header, height: u32, width: u32, encoding: String, is_bigendian: u8, step: u32, data: Bytes }
    CompressedImage { header: Header, format: String, data: Bytes }
    RegionOfInterest { x_offset: u32, y_offset: u32, height: u32, width: u32, do_rectify: bool }
    CameraInfo {
        header: Header, height: u32, width: u32, distortion_model: String, d: Vec<f64>,
        k: Float64Array<9>, r: Float64Array<9>, p: Float64Array<12>, binning_x: u32, binning_y: u32, roi: RegionOfInterest,
    }
    NavSatStatus { status: i8, service: u16 }
    NavSatFix {
        header: Header, status: NavSatStatus, latitude: f64, longitude: f64, altitude: f64,
        position_covariance: Float64Array<9>, position_covariance_type: u8,
    }
    LaserScan {
        header: Header, angle_min: f32, angle_max: f32, angle_increment: f32, time_increment: f32, scan_time: f32,
        range_min: f32, range_max: f32, ranges: Vec<f32>, intensities: Vec<f32>,
    }
    Imu {
        header: Header, orientation: Quaternion, orientation_covariance: Float64Array<9>,
        angular_velocity: Vector3, angular_velocity_covariance: Float64Array<9>,
        linear_acceleration: Vector3, linear_acceleration_covariance: Float64Array<9>,
    }
    Range {
        header: Header, radiation_type: u8, field_of_view: f32, min_range: f32, max_range: f32, range: f32,
        variance: f32,
    }
    BatteryState {
        header: Header, voltage: f32, temperature: f32, current: f32, charge: f32, capacity: f32, design_capacity: f32,
        percentage: f32, power_supply_status: u8, power_supply_health: u8, power_supply_technology: u8, present: bool,
        cell_voltage: Vec<f32>, cell_temperature: Vec<f32>, location: String, serial_number: String,
    }
    FluidPressure { header: Header, fluid_pressure: f64, variance: f64 }
    JointState { header: Header, name: Vec<String>, position: Vec<f64>, velocity: Vec<f64>, effort: Vec<f64> }
    Joy { header: Header, axes: Vec<f32>, buttons: Vec<i32> }
}

impl PointField {
    /// A value of `datatype`.
    pub const UINT8: u8 = 2;
    /// A value of `datatype`.
    pub const UINT16: u8 = 4;
    /// A value of `datatype`.
    pub const UINT32: u8 = 6;
    /// A value of `datatype`.
    pub const FLOAT32: u8 = 7;
    /// A value of `datatype`.
    pub const FLOAT64: u8 = 8;
}

impl NavSatStatus {
    /// An unaugmented fix from GPS.
    pub const GPS_FIX: Self = Self { status: 0, service: 1 };
    /// A fix with corrections from the ground, which is how drivers give RTK.
    pub const GBAS_FIX: Self = Self { status: 2, service: 1 };
    /// None.
    pub const NO_FIX: Self = Self { status: -1, service: 1 };
}

impl BatteryState {
    /// A value of `power_supply_status`.
    pub const DISCHARGING: u8 = 2;
    /// A value of `power_supply_health`.
    pub const HEALTH_GOOD: u8 = 1;
}

impl NavSatFix {
    /// A value of `position_covariance_type`.
    pub const COVARIANCE_TYPE_DIAGONAL_KNOWN: u8 = 2;
}
