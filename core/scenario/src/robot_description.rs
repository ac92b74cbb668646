//! What a stack must be told of a robot that comes from a URDF: its text, its frames, its joints and its topics.

use indexmap::IndexMap;
use nalgebra::Isometry3;

/// The ROS side of a robot. Its poses are in the simulator's frame of the vehicle, which is on the ground.
#[derive(Clone, Debug)]
pub struct RobotDescription {
    /// The URDF, with any xacro expanded.
    pub text: String,
    /// The root first, and each after its parent.
    pub links: Vec<RobotLink>,
    /// The index of `base_link`, or of the link that stands in for it.
    pub base_link: usize,
    /// Those that are not fixed.
    pub joints: Vec<RobotJoint>,
    /// By the name of the sensor.
    pub sensors: IndexMap<String, SensorRosNames>,
    /// Those of the commands and of the states, if it names ros2_control's topic-based hardware.
    pub hardware_topics: Option<[String; 2]>,
}

impl RobotDescription {
    /// The index of a link that can be the frame of a sensor at this pose. Those that the sensor names come first.
    pub fn link_at(&self, sensor: &str, body_from_frame: &Isometry3<f64>) -> Option<usize> {
        let mut candidates = self.sensors.get(sensor)?.frames.iter().copied().chain(0..self.links.len());
        // Makers write a right angle as 1.57.
        candidates.find(|link| {
            let difference = self.links[*link].body_from_link.inv_mul(body_from_frame);
            difference.translation.vector.norm() < 1e-3 && difference.rotation.angle() < 3e-3
        })
    }
}

/// A link, with all joints at zero.
#[derive(Clone, Debug)]
pub struct RobotLink {
    /// Also that of its frame.
    pub name: String,
    /// Its pose.
    pub body_from_link: Isometry3<f64>,
    /// The index of its parent and its pose there, if the joint between them is fixed.
    pub fixed_to: Option<(usize, Isometry3<f64>)>,
}

/// A joint that can move.
#[derive(Clone, Debug)]
pub struct RobotJoint {
    /// As in the URDF.
    pub name: String,
    /// What it follows in the simulation.
    pub role: JointRole,
    /// Whether ros2_control commands its position.
    pub takes_position: bool,
    /// Whether ros2_control commands its velocity.
    pub takes_velocity: bool,
}

/// What a joint follows. Each has the index of a wheel, and the joint's angle per unit of that wheel's motion.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JointRole {
    /// The spin of that wheel.
    Wheel(usize, f64),
    /// Its steering angle.
    Steering(usize, f64),
    /// Its travel.
    Rocker(usize, f64),
    /// Nothing: it stays at zero.
    Held,
}

/// The names that the URDF gives a sensor.
#[derive(Clone, Debug, Default)]
pub struct SensorRosNames {
    /// The indices of the links that it names as its frames, and then that of the link that carries it.
    pub frames: Vec<usize>,
    /// What the usual topic of an output has after the sensor's name, and the topic to use in its place.
    pub topics: Vec<(String, String)>,
}
