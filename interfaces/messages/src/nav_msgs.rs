//! Odometry, paths and maps.

use nalgebra::{Isometry3, Vector3};

use crate::builtin_interfaces::Time;
use crate::geometry_msgs::{Pose, PoseStamped, PoseWithCovariance, Twist, TwistWithCovariance};
use crate::std_msgs::Header;

messages! { "nav_msgs":
    Odometry { header: Header, child_frame_id: String, pose: PoseWithCovariance, twist: TwistWithCovariance }
    Path { header: Header, poses: Vec<PoseStamped> }
    MapMetaData { map_load_time: Time, resolution: f32, width: u32, height: u32, origin: Pose }
    OccupancyGrid { header: Header, info: MapMetaData, data: Vec<i8> }
}

impl Odometry {
    /// Odometry with no error. The velocities are along the axes of `child_frame`, as ROS wants them.
    pub fn exact(
        header: Header,
        child_frame: &str,
        pose: Isometry3<f64>,
        linear: Vector3<f64>,
        angular: Vector3<f64>,
    ) -> Self {
        let twist = Twist { linear: linear.into(), angular: angular.into() };
        Self {
            header,
            child_frame_id: child_frame.into(),
            pose: PoseWithCovariance { pose: pose.into(), ..Default::default() },
            twist: TwistWithCovariance { twist, ..Default::default() },
        }
    }
}
