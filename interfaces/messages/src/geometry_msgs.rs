//! Poses and velocities, and their conversions to and from `nalgebra`.

use nalgebra::{Isometry3, UnitQuaternion};

use crate::Float64Array;
use crate::std_msgs::Header;

messages! { "geometry_msgs":
    Vector3 { x: f64, y: f64, z: f64 }
    Point { x: f64, y: f64, z: f64 }
    Quaternion { x: f64, y: f64, z: f64, w: f64 }
    Pose { position: Point, orientation: Quaternion }
    PoseStamped { header: Header, pose: Pose }
    PoseWithCovariance { pose: Pose, covariance: Float64Array<36> }
    PoseWithCovarianceStamped { header: Header, pose: PoseWithCovariance }
    Transform { translation: Vector3, rotation: Quaternion }
    TransformStamped { header: Header, child_frame_id: String, transform: Transform }
    Twist { linear: Vector3, angular: Vector3 }
    TwistStamped { header: Header, twist: Twist }
    TwistWithCovariance { twist: Twist, covariance: Float64Array<36> }
    TwistWithCovarianceStamped { header: Header, twist: TwistWithCovariance }
}

impl From<nalgebra::Vector3<f64>> for Vector3 {
    fn from(vector: nalgebra::Vector3<f64>) -> Self {
        Self { x: vector.x, y: vector.y, z: vector.z }
    }
}

impl From<Vector3> for nalgebra::Vector3<f64> {
    fn from(Vector3 { x, y, z }: Vector3) -> Self {
        Self::new(x, y, z)
    }
}

impl From<nalgebra::Point3<f64>> for Point {
    fn from(point: nalgebra::Point3<f64>) -> Self {
        Self { x: point.x, y: point.y, z: point.z }
    }
}

impl Pose {
    /// With its quaternion brought to unit length, or taken as no turn if it was left at zero.
    pub fn normalised(&self) -> Isometry3<f64> {
        let mut pose = Isometry3::from(self.clone());
        pose.rotation = UnitQuaternion::try_new(pose.rotation.into_inner(), 1e-9).unwrap_or_default();
        pose
    }
}

impl From<UnitQuaternion<f64>> for Quaternion {
    fn from(rotation: UnitQuaternion<f64>) -> Self {
        Self { x: rotation.i, y: rotation.j, z: rotation.k, w: rotation.w }
    }
}

impl From<Isometry3<f64>> for Pose {
    fn from(pose: Isometry3<f64>) -> Self {
        let [x, y, z] = pose.translation.vector.into();
        Self { position: Point { x, y, z }, orientation: pose.rotation.into() }
    }
}

/// Bit for bit, so the quaternion must already have unit length.
impl From<Pose> for Isometry3<f64> {
    fn from(Pose { position, orientation: Quaternion { x, y, z, w } }: Pose) -> Self {
        let rotation = UnitQuaternion::new_unchecked(nalgebra::Quaternion::new(w, x, y, z));
        Self::from_parts([position.x, position.y, position.z].into(), rotation)
    }
}

impl From<Isometry3<f64>> for Transform {
    fn from(pose: Isometry3<f64>) -> Self {
        Self { translation: pose.translation.vector.into(), rotation: pose.rotation.into() }
    }
}
