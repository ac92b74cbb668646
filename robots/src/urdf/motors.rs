//! The speed and the torque of a robot's motors, of which its files often give several limits.

use super::ImportNotes;
use super::control::ControlTags;
use super::tree::LinkTree;
use super::wheels::RunningGear;
use crate::figures::{DriveLimits, rounded};

/// The lowest of the limits that the files give for the motors, and those of the base controller.
pub(super) fn drive_limits(
    control: &ControlTags,
    tree: &LinkTree,
    gear: &RunningGear,
    notes: &mut ImportNotes,
) -> DriveLimits {
    /// In m/s and in rad/s. Files give such limits in place of none.
    const FASTEST: f64 = 40.0;
    const FASTEST_SPIN: f64 = 100.0;
    let driven = gear.wheel_links().filter(|(_, index)| gear.axles[index / 2].is_driven);
    let joints: Vec<_> = driven.filter_map(|(link, _)| tree.links[link].joint.as_ref()).collect();
    let of_interface = |kind: &str| {
        let own = control
            .interfaces
            .iter()
            .filter(|(joint, name, _)| name == kind && joints.iter().any(|it| it.name == *joint));
        own.filter_map(|(.., most)| *most).reduce(f64::min)
    };
    let of_joints = |limit: fn(&urdf_rs::JointLimit) -> f64| {
        joints.iter().map(|it| limit(&it.limit)).filter(|it| *it > 0.0).reduce(f64::min)
    };
    let mut commanded = of_interface("velocity").map(|spin| spin * gear.wheel_radius);
    if let Some((low, high)) = commanded.zip(control.limits.max_speed).filter(|(low, high)| *low < high / 2.0)
    {
        notes.assumed.push(format!("The top speed is the controller's {high} m/s, although <ros2_control> allows the wheels only {} m/s.", rounded(low)));
        commanded = None;
    }
    if commanded.is_some() && of_interface("velocity") == Some(1.0) {
        notes.assumed.push(
            "The limit of 1 rad/s in <ros2_control> is that of the examples, and stands for none.".into(),
        );
        commanded = None;
    }
    let joint_spin = of_joints(|it| it.velocity);
    if let Some(spin) = joint_spin.filter(|spin| *spin >= FASTEST_SPIN) {
        notes.assumed.push(format!("The limit of {spin} rad/s in the joints of its wheels stands for none."));
    }
    let of_wheels =
        [commanded, joint_spin.filter(|spin| *spin < FASTEST_SPIN).map(|spin| spin * gear.wheel_radius)];
    let of_wheels = of_wheels.into_iter().flatten().reduce(f64::min).filter(|speed| *speed < FASTEST);
    // Where the wheels have a limit of their own, the outer ones may go faster in a turn than the controller's speed.
    let DriveLimits { max_speed, max_yaw_rate, controller_track, .. } = control.limits;
    let lead = max_yaw_rate.zip(controller_track).map_or(0.0, |(rate, track)| rate * track / 2.0);
    let top_speed = match (of_wheels, max_speed.filter(|speed| *speed < FASTEST)) {
        (Some(wheels), Some(speed)) => Some(wheels.min(speed + lead)),
        (None, Some(speed)) => Some(speed.max(lead)),
        (wheels, None) => wheels,
    };
    let torques = [control.wheel_torque, of_interface("effort"), of_joints(|it| it.effort)];
    DriveLimits {
        top_speed,
        torque: torques.into_iter().flatten().reduce(f64::min).map(|torque| torque * joints.len() as f64),
        ..control.limits
    }
}
