//! The packages of which only a message or two are used.

/// Time stamps.
pub mod builtin_interfaces {
    messages! { "builtin_interfaces": Time { sec: i32, nanosec: u32 } }

    impl Time {
        /// So many nanoseconds after the clock's zero.
        pub fn from_nanoseconds(nanoseconds: u64) -> Self {
            Self { sec: (nanoseconds / 1_000_000_000) as i32, nanosec: (nanoseconds % 1_000_000_000) as u32 }
        }
    }
}

/// Headers and single values.
pub mod std_msgs {
    use super::builtin_interfaces::Time;

    messages! { "std_msgs":
        Header { stamp: Time, frame_id: std::string::String }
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

/// The tree of frames.
pub mod tf2_msgs {
    messages! { "tf2_msgs": TFMessage { transforms: Vec<crate::geometry_msgs::TransformStamped> } }
}
