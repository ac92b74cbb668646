//! The packages of which only a message or two are used.

/// Time stamps.
pub mod builtin_interfaces {
    messages! { "builtin_interfaces":
        Time { sec: i32, nanosec: u32 }
        Duration { sec: i32, nanosec: u32 }
    }

    impl Time {
        /// So many nanoseconds after the clock's zero.
        pub fn from_nanoseconds(nanoseconds: u64) -> Self {
            Self { sec: (nanoseconds / 1_000_000_000) as i32, nanosec: (nanoseconds % 1_000_000_000) as u32 }
        }

        /// The inverse of that. A time before zero is zero.
        pub fn nanoseconds(&self) -> u64 {
            u64::try_from(self.sec).map_or(0, |seconds| seconds * 1_000_000_000 + u64::from(self.nanosec))
        }
    }
}

/// Headers and single values.
pub mod std_msgs {
    use super::builtin_interfaces::Time;

    messages! { "std_msgs":
        Header { stamp: Time, frame_id: std::string::String }
        ColorRGBA { r: f32, g: f32, b: f32, a: f32 }
        Float64 { data: f64 }
        String { data: std::string::String }
    }

    impl Header {
        /// The header of data from this time, in this frame.
        pub fn new(nanoseconds: u64, frame: &str) -> Self {
            Self { stamp: Time::from_nanoseconds(nanoseconds), frame_id: frame.into() }
        }
    }
}

/// Simulated time.
pub mod rosgraph_msgs {
    messages! { "rosgraph_msgs": Clock { clock: super::builtin_interfaces::Time } }
}

/// What nodes write to `/rosout`.
pub mod rcl_interfaces {
    use super::builtin_interfaces::Time;

    messages! { "rcl_interfaces":
        Log { stamp: Time, level: u8, name: String, msg: String, file: String, function: String, line: u32 }
    }
}

/// What nodes say of their health.
pub mod diagnostic_msgs {
    messages! { "diagnostic_msgs":
        KeyValue { key: String, value: String }
        DiagnosticStatus { level: u8, name: String, message: String, hardware_id: String, values: Vec<KeyValue> }
        DiagnosticArray { header: crate::std_msgs::Header, status: Vec<DiagnosticStatus> }
    }
}

/// The tree of frames.
pub mod tf2_msgs {
    messages! { "tf2_msgs": TFMessage { transforms: Vec<crate::geometry_msgs::TransformStamped> } }
}

/// Commands for steered vehicles.
pub mod ackermann_msgs {
    messages! { "ackermann_msgs":
        AckermannDrive { steering_angle: f32, steering_angle_velocity: f32, speed: f32, acceleration: f32, jerk: f32 }
        AckermannDriveStamped { header: crate::std_msgs::Header, drive: AckermannDrive }
    }
}

/// What Nav2 is told.
pub mod nav2_msgs {
    messages! { "nav2_msgs": SpeedLimit { header: crate::std_msgs::Header, percentage: bool, speed_limit: f64 } }
}

/// Objects that a stack has found.
pub mod vision_msgs {
    use crate::geometry_msgs::{Pose, PoseWithCovariance, Vector3};
    use crate::std_msgs::Header;

    messages! { "vision_msgs":
        ObjectHypothesis { class_id: String, score: f64 }
        ObjectHypothesisWithPose { hypothesis: ObjectHypothesis, pose: PoseWithCovariance }
        BoundingBox3D { center: Pose, size: Vector3 }
        Detection3D { header: Header, results: Vec<ObjectHypothesisWithPose>, bbox: BoundingBox3D, id: String }
        Detection3DArray { header: Header, detections: Vec<Detection3D> }
    }
}

/// Drawings for RViz.
pub mod visualization_msgs {
    use crate::Bytes;
    use crate::builtin_interfaces::Duration;
    use crate::geometry_msgs::{Point, Pose, Vector3};
    use crate::sensor_msgs::CompressedImage;
    use crate::std_msgs::{ColorRGBA, Header};

    messages! { "visualization_msgs":
        UVCoordinate { u: f32, v: f32 }
        MeshFile { filename: String, data: Bytes }
        Marker {
            header: Header, ns: String, id: i32, r#type: i32, action: i32, pose: Pose, scale: Vector3,
            color: ColorRGBA, lifetime: Duration, frame_locked: bool, points: Vec<Point>, colors: Vec<ColorRGBA>,
            texture_resource: String, texture: CompressedImage, uv_coordinates: Vec<UVCoordinate>, text: String,
            mesh_resource: String, mesh_file: MeshFile, mesh_use_embedded_materials: bool,
        }
        MarkerArray { markers: Vec<Marker> }
    }

    impl Marker {
        /// A value of `type`.
        pub const CUBE: i32 = 1;
        /// A value of `type`.
        pub const TRIANGLE_LIST: i32 = 11;
        /// A value of `type`.
        pub const LINE_STRIP: i32 = 4;
        /// A value of `type`.
        pub const TEXT_VIEW_FACING: i32 = 9;
        /// A value of `action`.
        pub const DELETE_ALL: i32 = 3;
    }
}
