//! The joints of a robot as `sensor_msgs/JointState`: their states, and commands from the stack's own controllers.

use messages::sensor_msgs::JointState;
use messages::std_msgs::Header;
use scenario::{JointRole, RobotDescription, RobotJoint};
use vehicles::{GroundModel, Twist, Vehicle};

/// In rad/s. A faster command is taken as this fast.
const FASTEST_SPIN: f64 = 1e4;

/// Every joint has a position and a velocity, because robot_state_publisher drops a message that lacks one.
pub(super) fn states(header: Header, robot: &RobotDescription, vehicle: &Vehicle) -> JointState {
    let wheels: Vec<_> = vehicle.wheels().collect();
    let state = |joint: &RobotJoint| match joint.role {
        JointRole::Wheel(index, factor) => (wheels[index].spin_angle * factor, wheels[index].spin * factor),
        JointRole::Steering(index, factor) => (wheels[index].steer_angle * factor, 0.0),
        JointRole::Rocker(index, factor) => (wheels[index].travel * factor, 0.0),
        JointRole::Held => (0.0, 0.0),
    };
    let (position, velocity) = robot.joints.iter().map(state).unzip();
    let name = robot.joints.iter().map(|joint| joint.name.clone()).collect();
    JointState { header, name, position, velocity, effort: Vec::new() }
}

/// The latest command for each joint. A message may name only some of them.
#[derive(Clone, Default)]
pub(super) struct JointCommands(Vec<Option<f64>>);

impl JointCommands {
    /// Takes in a message, and gives the motion that the wheels are now asked for.
    pub fn update(
        &mut self,
        message: &JointState,
        robot: &RobotDescription,
        model: &GroundModel,
    ) -> Result<Twist, String> {
        let find = |name: &String| {
            let index = robot.joints.iter().position(|joint| joint.name == *name);
            index.ok_or_else(|| format!("the robot has no moving joint `{name:.60}`"))
        };
        let named: Vec<usize> = message.name.iter().map(find).collect::<Result<_, _>>()?;
        let is_wheel = |joint: &RobotJoint| matches!(joint.role, JointRole::Wheel(..));
        let is_steering = |joint: &RobotJoint| matches!(joint.role, JointRole::Steering(..));
        let velocities = unpack(&message.velocity, &named, robot, [|it| it.takes_velocity, is_wheel])?;
        let positions = unpack(&message.position, &named, robot, [|it| it.takes_position, is_steering])?;
        let usable: Vec<_> = (velocities.into_iter().filter(|(joint, _)| is_wheel(&robot.joints[*joint])))
            .chain(positions.into_iter().filter(|(joint, _)| is_steering(&robot.joints[*joint])))
            .collect();
        if usable.is_empty() {
            return Err(
                "it must give the `velocity` of a wheel, or the `position` of a steering joint".into()
            );
        }
        self.0.resize(robot.joints.len(), None);
        // To ros2_control, NaN means that there is no command yet.
        for (joint, value) in usable.into_iter().filter(|(_, value)| !value.is_nan()) {
            self.0[joint] = Some(value.clamp(-FASTEST_SPIN, FASTEST_SPIN));
        }
        Ok(self.twist(robot, model))
    }

    fn twist(&self, robot: &RobotDescription, model: &GroundModel) -> Twist {
        let commanded =
            || robot.joints.iter().zip(&self.0).filter_map(|(joint, value)| Some((joint.role, (*value)?)));
        let spin_of = |side: usize| {
            mean(commanded().filter_map(|(role, value)| match role {
                JointRole::Wheel(index, factor) if index % 2 == side => Some(value / factor),
                _ => None,
            }))
        };
        // A bicycle's front wheel has the mean cotangent of the two front wheels.
        let cotangent = mean(
            commanded()
                .filter_map(|(role, value)| match role {
                    JointRole::Steering(0 | 1, factor) => Some(libm::tan((value / factor).clamp(-1.5, 1.5))),
                    _ => None,
                })
                .map(|tangent| if tangent == 0.0 { f64::INFINITY } else { tangent.recip() }),
        );
        let angle = cotangent.map(|it| if it == 0.0 { 0.0 } else { libm::atan(it.recip()) });
        let spins = match [spin_of(0), spin_of(1)] {
            [Some(only), None] | [None, Some(only)] if model.max_curvature().is_some() => [only; 2],
            spins => spins.map(Option::unwrap_or_default),
        };
        model.twist_of_wheels(spins, angle)
    }
}

/// Each value with its joint. ros2_control names every joint, but lists values only for those that have the interface.
fn unpack(
    values: &[f64],
    named: &[usize],
    robot: &RobotDescription,
    rules: [fn(&RobotJoint) -> bool; 2],
) -> Result<Vec<(usize, f64)>, String> {
    let chosen =
        |rule: fn(&RobotJoint) -> bool| named.iter().copied().filter(|it| rule(&robot.joints[*it])).collect();
    let mut choices = [named.to_vec(), Vec::new()].into_iter().chain(rules.map(chosen));
    let joints = choices.find(|joints| joints.len() == values.len());
    let joints =
        joints.ok_or("the lengths of its lists fit neither its names nor the robot's <ros2_control>")?;
    Ok(joints.into_iter().zip(values.iter().copied()).collect())
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0_u32), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}
