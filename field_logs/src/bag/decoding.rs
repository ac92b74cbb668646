//! From the bytes of a message to what it says of the vehicle.

use messages::geometry_msgs::{self, PoseStamped, PoseWithCovarianceStamped, Twist, TwistStamped};
use messages::nav_msgs::Odometry;
use messages::sensor_msgs::{Imu, NavSatFix};
use messages::std_msgs::Header;
use messages::{Message, finite};
use nalgebra::{Quaternion, UnitQuaternion, Vector3};

use crate::{Fix, ImuReading, Pose, Role};

/// In SI units. No vehicle's position, speed or acceleration comes near it.
const LARGEST: f64 = 1e8;

#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Cdr,
    Ros1,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sample {
    Pose(Pose),
    Fix(Fix),
    Command([f64; 2]),
    Imu(ImuReading),
}

/// Gives `None` for a message that is damaged, or that has no value, as a fix has none under a roof.
pub(super) type Decoder = fn(Encoding, &[u8]) -> Option<(Header, Sample)>;

pub(super) fn decoder(message_type: &str) -> Option<(Role, Decoder)> {
    Some(match message_type {
        Odometry::TYPE => (Role::Pose, |encoding, bytes| {
            let Odometry { header, pose: own, twist, .. } = stamped(encoding, bytes)?;
            let (velocity, rates) = (vector(twist.twist.linear), vector(twist.twist.angular));
            Some((header, Sample::Pose(Pose { velocity, yaw_rate: rates.map(|it| it.z), ..pose(own.pose)? })))
        }),
        PoseStamped::TYPE => (Role::Pose, |encoding, bytes| {
            let PoseStamped { header, pose: own } = stamped(encoding, bytes)?;
            Some((header, Sample::Pose(pose(own)?)))
        }),
        PoseWithCovarianceStamped::TYPE => (Role::Pose, |encoding, bytes| {
            let PoseWithCovarianceStamped { header, pose: own } = stamped(encoding, bytes)?;
            Some((header, Sample::Pose(pose(own.pose)?)))
        }),
        NavSatFix::TYPE => (Role::Fix, |encoding, bytes| {
            let fix: NavSatFix = stamped(encoding, bytes).filter(|fix: &NavSatFix| fix.status.status >= 0)?;
            let sigma = f64::midpoint(fix.position_covariance.0[0], fix.position_covariance.0[4]).sqrt();
            Some((fix.header, Sample::Fix(Fix::new(fix.latitude, fix.longitude, Some(sigma))?)))
        }),
        Twist::TYPE => {
            (Role::Command, |encoding, bytes| Some((Header::default(), command(decode(encoding, bytes)?)?)))
        }
        TwistStamped::TYPE => (Role::Command, |encoding, bytes| {
            // A command acts when it arrives, whatever its stamp says.
            Some((Header::default(), command(stamped::<TwistStamped>(encoding, bytes)?.twist)?))
        }),
        Imu::TYPE => (Role::Imu, |encoding, bytes| {
            let imu: Imu = stamped(encoding, bytes)?;
            let reading = ImuReading {
                count: 1,
                specific_force: vector(imu.linear_acceleration)?,
                angular_velocity: vector(imu.angular_velocity)?,
                attitude: attitude(imu.orientation).filter(|_| imu.orientation_covariance.0[0] >= 0.0),
            };
            Some((imu.header, Sample::Imu(reading)))
        }),
        _ => return None,
    })
}

fn decode<M: Message>(encoding: Encoding, bytes: &[u8]) -> Option<M> {
    match encoding {
        Encoding::Cdr => messages::decode(bytes).ok(),
        Encoding::Ros1 => {
            roslibrust_serde_rosmsg::from_slice_known_length(bytes, bytes.len().try_into().ok()?).ok()
        }
    }
}

/// A header of ROS 1 starts with a counter, and is otherwise that of ROS 2.
fn stamped<M: Message>(encoding: Encoding, bytes: &[u8]) -> Option<M> {
    decode(encoding, if matches!(encoding, Encoding::Ros1) { bytes.get(4..)? } else { bytes })
}

fn vector(vector: geometry_msgs::Vector3) -> Option<Vector3<f64>> {
    Some(Vector3::from(vector)).filter(|vector| vector.norm() < LARGEST)
}

fn attitude(
    geometry_msgs::Quaternion { x, y, z, w }: geometry_msgs::Quaternion,
) -> Option<UnitQuaternion<f64>> {
    finite([x * x + y * y + z * z + w * w]).ok()?;
    UnitQuaternion::try_new(Quaternion::new(w, x, y, z), 1e-6)
}

fn pose(geometry_msgs::Pose { position, orientation }: geometry_msgs::Pose) -> Option<Pose> {
    let position = vector(geometry_msgs::Vector3 { x: position.x, y: position.y, z: position.z })?.into();
    Some(Pose { position, attitude: attitude(orientation), velocity: None, yaw_rate: None })
}

fn command(twist: Twist) -> Option<Sample> {
    Some(Sample::Command([vector(twist.linear)?.x, vector(twist.angular)?.z]))
}
