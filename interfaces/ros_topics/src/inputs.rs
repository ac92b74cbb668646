//! From the stack's messages to commands.

use std::collections::BTreeSet;

use messages::ackermann_msgs::{AckermannDrive, AckermannDriveStamped};
use messages::geometry_msgs::{Point, Pose, PoseStamped, PoseWithCovarianceStamped, Twist, TwistStamped};
use messages::nav_msgs::{Odometry, Path};
use messages::sensor_msgs::{JointState, Joy};
use messages::std_msgs::{self, Header};
use messages::vision_msgs::Detection3DArray;
use messages::{Bytes, Message, MessageSchema, decode, finite};
use nalgebra::{Isometry3, Point3};
use scenario::Scenario;
use sim_node::{Command, Simulation};
use vehicles::{Controls, Gear};
use world::objects::ObjectClass;
use world::{Motion, Tick};

use super::PoseHistory;
use super::frames::VehicleFrames;
use super::joints::JointCommands;
use super::names::RosNames;
use super::subscriptions::{TopicPurpose, topics_of};

/// Faster commands are taken as this fast, in m/s and in rad/s.
const FASTEST: f64 = 100.0;
/// A point further than this from the origin, in metres, cannot be on any site.
const FURTHEST: f64 = 1e6;
/// In metres, from the origin through all its points. Its speeds are planned metre by metre, within one tick.
const LONGEST_PATH: f64 = 300e3;
const MOST_POSES: usize = 100_000;

/// A topic that the simulator listens on.
#[derive(Clone)]
pub struct CommandTopic {
    /// Its name.
    pub topic: String,
    /// The name that it has if nothing renames it.
    pub usual_name: String,
    /// The types that it takes, the usual one first.
    pub types: Vec<MessageSchema>,
    /// What it is for.
    pub purpose: TopicPurpose,
    frames: VehicleFrames,
    /// The ids of the detections that have been taken as reports.
    reported: BTreeSet<String>,
    joint_commands: JointCommands,
}

/// What a message held.
#[derive(Debug, Default, PartialEq)]
pub struct DecodedCommands {
    /// In nanoseconds, if it has one. It is not trusted: a command counts from its arrival.
    pub stamp: Option<u64>,
    /// For the topic's vehicle.
    pub commands: Vec<Command>,
    /// For the topic's actor: east, north and above the ground, and its yaw.
    pub pose: Option<([f64; 3], f64)>,
}

impl DecodedCommands {
    /// Whether it asked for more than a command can.
    pub fn is_clamped(&self) -> bool {
        self.commands.iter().any(|command| match command {
            Command::Twist(it) => {
                [it.speed, it.yaw_rate, it.climb, it.sideways].map(f64::abs).contains(&FASTEST)
            }
            Command::Pedals(controls) | Command::Actuated(controls) => controls.clamped() != *controls,
            _ => false,
        })
    }
}

impl CommandTopic {
    pub(super) fn all<'f>(
        scenario: &Scenario,
        vehicles: impl Iterator<Item = &'f VehicleFrames>,
        is_driven: impl Fn(usize) -> bool,
        names: &mut RosNames,
    ) -> Vec<Self> {
        let mut inputs = Vec::new();
        for (order, frames) in vehicles.enumerate() {
            let name = &scenario.vehicles[frames.vehicle].name;
            let own = topics_of(scenario, frames.vehicle, is_driven(frames.vehicle)).into_iter();
            let own = own.map(|(topic, purpose, types)| (format!("/{name}/{topic}"), purpose, types));
            let actors =
                scenario.actors.iter().enumerate().filter(|(_, actor)| actor.is_external && order == 0);
            let actors = actors.map(|(index, actor)| {
                (
                    format!("/{}/pose", actor.name),
                    TopicPurpose::Actor(index),
                    vec![MessageSchema::of::<PoseStamped>()],
                )
            });
            inputs.extend(own.chain(actors).map(|(usual, purpose, types)| Self {
                topic: names.topics.name(&usual),
                usual_name: usual,
                types,
                purpose,
                frames: frames.clone(),
                reported: BTreeSet::new(),
                joint_commands: JointCommands::default(),
            }));
        }
        inputs
    }

    /// The index in the mission of the vehicle that it is for.
    pub fn vehicle(&self) -> usize {
        self.frames.vehicle
    }

    /// What a message holds, or why it cannot be used.
    pub fn read(
        &mut self,
        message_type: &str,
        cdr: &[u8],
        simulation: &Simulation,
        history: &PoseHistory,
    ) -> Result<DecodedCommands, String> {
        let heard = |header: &Header, commands| DecodedCommands {
            stamp: Some(header.stamp.nanoseconds()).filter(|stamp| *stamp > 0),
            commands,
            pose: None,
        };
        let (unstamped, plan) = (&Header::default(), &simulation.scenario().vehicles[self.vehicle()]);
        let steered = |drive: AckermannDrive| {
            let (speed, vehicle) =
                (f64::from(drive.speed), plan.start.as_ground().ok_or("a craft has no wheels to steer")?);
            let [angle] = finite([drive.steering_angle.clamp(-1.5, 1.5).into()])?;
            match speed == 0.0 {
                true => Ok(vec![Command::Twist(vehicles::Twist {
                    steering_angle: Some(angle),
                    ..Default::default()
                })]),
                false => twist([speed, speed * (libm::tan(angle) / vehicle.model().wheelbase()), 0.0, 0.0]),
            }
        };
        let moving = |Twist { linear, angular }| match plan.start.as_craft() {
            Some(_) => twist([linear.x, angular.z, linear.z, linear.y]),
            None => twist([linear.x, angular.z, 0.0, 0.0]),
        };
        Ok(match (self.purpose, message_type) {
            (TopicPurpose::Sensor(sensor), _) => {
                sim_node::decode_measurement(&plan.sensors[sensor].sensor, cdr)?;
                heard(unstamped, vec![Command::Sensed(sensor, Bytes(cdr.into()))])
            }
            (TopicPurpose::PoseEstimate, _) => {
                let (header, pose) = match message_type {
                    Odometry::TYPE => read(cdr).map(|it: Odometry| (it.header, it.pose.pose))?,
                    PoseStamped::TYPE => read(cdr).map(|it: PoseStamped| (it.header, it.pose))?,
                    _ => read(cdr).map(|it: PoseWithCovarianceStamped| (it.header, it.pose.pose))?,
                };
                heard(&header, vec![self.estimate(&header, pose, simulation, history)?])
            }
            (_, Twist::TYPE) => read(cdr).and_then(|it: Twist| Ok(heard(unstamped, moving(it)?)))?,
            (_, TwistStamped::TYPE) => {
                let TwistStamped { header, twist: it } = read(cdr)?;
                heard(&header, moving(it)?)
            }
            (_, AckermannDrive::TYPE) => heard(unstamped, steered(read(cdr)?)?),
            (_, AckermannDriveStamped::TYPE) => {
                read(cdr).and_then(|it: AckermannDriveStamped| Ok(heard(&it.header, steered(it.drive)?)))?
            }
            (_, JointState::TYPE) => {
                let message: JointState = read(cdr)?;
                let (robot, vehicle) = plan
                    .description
                    .as_ref()
                    .zip(plan.start.as_ground())
                    .ok_or("the vehicle has no joints")?;
                heard(
                    &message.header,
                    vec![Command::Wheels(self.joint_commands.update(&message, robot, vehicle.model())?)],
                )
            }
            (purpose, Joy::TYPE) => {
                let joy: Joy = read(cdr)?;
                let command =
                    if purpose == TopicPurpose::Actuator { Command::Actuated } else { Command::Pedals };
                heard(&joy.header, vec![command(pedals(&joy)?)])
            }
            (purpose, PoseStamped::TYPE) => {
                let PoseStamped { header, pose } = read(cdr)?;
                let world_from_frame = self.frames.world_from(&header, simulation, history)?;
                let point = placed(world_from_frame, &pose.position)?;
                let [yaw] = finite([Motion {
                    world_from_body: world_from_frame * pose.normalised(),
                    ..Motion::default()
                }
                .yaw()])?;
                match purpose {
                    TopicPurpose::Actor(_) => {
                        DecodedCommands { pose: Some((point.into(), yaw)), ..DecodedCommands::default() }
                    }
                    TopicPurpose::Teleport => heard(&header, vec![Command::Teleport(point.xy().into(), yaw)]),
                    _ => heard(&header, vec![path(&[point])?]),
                }
            }
            (_, Path::TYPE) => {
                let Path { header, poses } = read(cdr)?;
                let world_from_frame = self.frames.world_from(&header, simulation, history)?;
                let points = poses.iter().map(|it| placed(world_from_frame, &it.pose.position));
                heard(&header, vec![path(&points.collect::<Result<Vec<_>, _>>()?)?])
            }
            (_, Odometry::TYPE) => {
                read(cdr).and_then(|it: Odometry| Ok(heard(&it.header, vec![self.located(it.clone())?])))?
            }
            (_, Header::TYPE) => heard(&read(cdr)?, Vec::new()),
            (TopicPurpose::Acknowledge, _) => heard(
                unstamped,
                vec![acknowledgement(read::<std_msgs::String>(cdr)?.data, simulation.scenario())?],
            ),
            (_, std_msgs::String::TYPE) => {
                heard(unstamped, vec![report(&read::<std_msgs::String>(cdr)?.data)?])
            }
            (_, Detection3DArray::TYPE) => heard(unstamped, self.reports(read(cdr)?, simulation, history)?),
            (_, other) => Err(format!("{other} is not a command"))?,
        })
    }

    fn located(&self, Odometry { header, pose, twist, .. }: Odometry) -> Result<Command, String> {
        if header.frame_id != self.frames.map {
            return Err(format!("its frame must be `{}`", self.frames.map));
        }
        let (pose, twist) = (pose.pose, twist.twist);
        placed(Isometry3::identity(), &pose.position)?;
        finite([pose.orientation.x, pose.orientation.y, pose.orientation.z, pose.orientation.w])?;
        let mut rates = [&twist.linear, &twist.angular].into_iter().flat_map(|it| [it.x, it.y, it.z]);
        let is_sane = rates.all(|rate| rate.abs() <= FASTEST);
        let (pose, twist) = self.frames.of_body(pose, twist.clone());
        is_sane.then(|| Command::Located(Box::new((pose, twist)))).ok_or("its twist is no vehicle's".into())
    }

    fn estimate(
        &self,
        header: &Header,
        pose: Pose,
        simulation: &Simulation,
        history: &PoseHistory,
    ) -> Result<Command, String> {
        let age = history.age_of(Tick::from_nanoseconds(header.stamp.nanoseconds()));
        let age = age.ok_or_else(|| format!("its stamp is over {} s behind /clock", PoseHistory::SECONDS))?;
        finite([pose.orientation.x, pose.orientation.y, pose.orientation.z, pose.orientation.w])?;
        let (pose, _) = self.frames.of_body(pose, Twist::default());
        let [yaw] = finite([Motion { world_from_body: pose.normalised(), ..Motion::default() }.yaw()])?;
        Ok(Command::Estimated(record::PoseEstimate {
            tick: Tick(simulation.tick().0.saturating_sub(age.0)),
            position: placed(Isometry3::identity(), &pose.position)?.into(),
            yaw,
            is_in_map: ["", &self.frames.map].contains(&header.frame_id.trim_start_matches('/')),
        }))
    }

    /// A tracker names the same object again and again, so each id is one report.
    fn reports(
        &mut self,
        found: Detection3DArray,
        simulation: &Simulation,
        history: &PoseHistory,
    ) -> Result<Vec<Command>, String> {
        let world_from_frame = self.frames.world_from(&found.header, simulation, history)?;
        let mut reports = Vec::new();
        for detection in found.detections {
            let likeliest =
                detection.results.iter().map(|it| &it.hypothesis).max_by(|a, b| a.score.total_cmp(&b.score));
            // Detectors know more classes than a mission does.
            let Some(class) = likeliest.and_then(|it| class(&it.class_id)) else { continue };
            let position = placed(world_from_frame, &detection.bbox.center.position)?;
            if detection.id.is_empty() || self.reported.insert(detection.id) {
                reports.push(Command::Report(class, position.xy().into()));
            }
        }
        let is_aided =
            !reports.is_empty() && self.frames.uses_true_pose(&found.header.frame_id, simulation.scenario());
        reports.extend(is_aided.then_some(Command::PlacedByTruePose));
        Ok(reports)
    }
}

fn read<M: Message>(cdr: &[u8]) -> Result<M, String> {
    decode(cdr).map_err(|error| error.to_string())
}

fn twist(rates: [f64; 4]) -> Result<Vec<Command>, String> {
    let [speed, yaw_rate, climb, sideways] = finite(rates)?.map(|rate| rate.clamp(-FASTEST, FASTEST));
    Ok(vec![Command::Twist(vehicles::Twist { speed, yaw_rate, climb, sideways, steering_angle: None })])
}

fn placed(world_from_frame: Isometry3<f64>, point: &Point) -> Result<Point3<f64>, String> {
    let point = world_from_frame * Point3::from(finite([point.x, point.y, point.z])?);
    (point.coords.norm() <= FURTHEST).then_some(point).ok_or("it is over 1000 km away".into())
}

fn path(points: &[Point3<f64>]) -> Result<Command, String> {
    let length =
        [Point3::origin()].iter().chain(points).zip(points).map(|(from, to)| (to - from).norm()).sum::<f64>();
    if points.len() > MOST_POSES || length > LONGEST_PATH {
        return Err(format!("a path may have {MOST_POSES} poses, and be {} km long", LONGEST_PATH / 1e3));
    }
    Ok(Command::Path(points.iter().map(|point| (*point).into()).collect()))
}

/// An unknown name is refused in words that do not give the mission's signals away.
fn acknowledgement(signal: String, scenario: &Scenario) -> Result<Command, String> {
    let is_known = scenario.script.signals.contains(&signal);
    is_known.then_some(Command::Acknowledge(signal)).ok_or("it must be the name of a signal".into())
}

fn class(name: &str) -> Option<ObjectClass> {
    serde_json::from_value(name.to_lowercase().into()).ok()
}

/// Such as `person 12.5 -40`, in `map`.
fn report(text: &str) -> Result<Command, String> {
    let read = || {
        let [name, x, y] = text.split_whitespace().collect::<Vec<_>>()[..] else { return None };
        let position = [x.parse::<f64>().ok()?, y.parse().ok()?];
        position.iter().all(|axis| axis.abs() <= FURTHEST).then_some((name, position))
    };
    let (name, position) = read().ok_or("a report must be a class, x and y, such as `person 12.5 -40`")?;
    let unknown = || format!("`{name:.40}` is not a class, as `person`, `animal` and `vehicle` are");
    Ok(Command::Report(class(name).ok_or_else(unknown)?, position))
}

fn pedals(joy: &Joy) -> Result<Controls, String> {
    if ![3, 5, 7].contains(&joy.axes.len()) {
        return Err("`axes` must be [throttle, brake, steer]; for a craft, then pitch and roll, and then sway and heave".into());
    }
    let [throttle, brake, steer, pitch, roll, sway, heave] =
        finite(std::array::from_fn(|axis| joy.axes.get(axis).map_or(0.0, |value| f64::from(*value))))?;
    let gear = match joy.buttons[..] {
        [] | [1] => Gear::Drive,
        [0] => Gear::Neutral,
        [-1] => Gear::Reverse,
        _ => Err("`buttons` must be empty, or [1] to drive, [0] for neutral or [-1] to reverse")?,
    };
    Ok(Controls { throttle, brake, steer, pitch, roll, sway, heave, gear, holds_speed: false })
}
