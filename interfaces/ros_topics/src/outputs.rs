//! What the stack is told: how things stand at the start, and then time, frames and measurements.

use std::collections::BTreeMap;

use messages::builtin_interfaces::Time;
use messages::nav_msgs::Odometry;
use messages::rosgraph_msgs::Clock;
use messages::sensor_msgs::{JointState, Joy, NavSatFix};
use messages::std_msgs::{self, Header};
use messages::tf2_msgs::TFMessage;
use nalgebra::Isometry3;
use record::Event;
use scenario::{RosSettings, Scenario, StackPrivilege, UnitMode};
use sensors::{Measurement, MeasurementKind, SensorId, SensorReading};
use serde_json::json;
use sim_node::Simulation;
use vehicles::{Controls, Gear};
use world::{Schedule, Tick};

use super::frames::{VehicleFrames, flattened};
use super::occupancy::OccupancyMap;
use super::registry::{OutgoingMessage, Topic, TopicRegistry, outgoing};
use super::task_topics::TaskTopics;
use super::{PoseHistory, description, joints, measurements, point_layouts};

const CLOCK_SCHEDULE: Schedule = Schedule::hertz(100.0);
const SPEED_LIMIT_SCHEDULE: Schedule = Schedule::hertz(10.0);

/// The messages of one run.
#[derive(Clone)]
pub struct OutputTopics {
    map_frame: String,
    clock: usize,
    tf: usize,
    tf_static: usize,
    origin: usize,
    occupancy: Option<OccupancyMap>,
    verdict: usize,
    briefing: TaskTopics,
    vehicles: Vec<VehicleOutputs>,
}

#[derive(Clone)]
struct VehicleOutputs {
    frames: VehicleFrames,
    /// The topic of each output of each sensor.
    sensors: Vec<Vec<usize>>,
    description: usize,
    limits: Option<usize>,
    joint_states: Option<usize>,
    /// `step` and `step_contents`.
    step: Option<[usize; 2]>,
    /// In lock-step, the stamp of the latest measurement on each topic that has had one since the last step.
    in_step: BTreeMap<usize, Time>,
    demand: Option<usize>,
    truth: Option<usize>,
}

impl OutputTopics {
    /// What `/clock` starts at: to tf2, a stamp of zero means "the latest".
    pub const CLOCK_START: Tick = Tick(Tick::PER_SECOND);

    pub(super) fn new(
        scenario: &Scenario,
        vehicles: impl Iterator<Item = usize>,
        catalogue: &mut TopicRegistry,
    ) -> Self {
        let map_frame = catalogue.names.frames.name("map");
        let vehicles: Vec<_> =
            vehicles.map(|vehicle| VehicleOutputs::new(scenario, vehicle, &map_frame, catalogue)).collect();
        Self {
            map_frame,
            clock: catalogue.stream::<Clock>("/clock"),
            tf: catalogue.stream::<TFMessage>("/tf"),
            tf_static: catalogue.latched::<TFMessage>("/tf_static"),
            origin: catalogue.latched::<NavSatFix>("/map_origin"),
            occupancy: OccupancyMap::new(scenario, catalogue),
            verdict: catalogue.latched::<std_msgs::String>("/mission/verdict"),
            briefing: TaskTopics::new(scenario, vehicles.iter().map(|it| it.frames.vehicle), catalogue),
            vehicles,
        }
    }

    pub(super) fn frames(&self) -> impl Iterator<Item = &VehicleFrames> {
        self.vehicles.iter().map(|vehicle| &vehicle.frames)
    }

    /// Where a frame of any of the vehicles is now.
    pub fn world_from(&self, frame: &str, simulation: &Simulation) -> Option<Isometry3<f64>> {
        let (header, history) = (Header::new(0, frame), PoseHistory::default());
        self.frames().find_map(|frames| frames.world_from(&header, simulation, &history).ok())
    }

    /// The header of what is in `map` when the clock says this.
    pub fn header(&self, clock: Tick) -> Header {
        Header::new(clock.nanoseconds(), &self.map_frame)
    }

    /// The first message of each latched topic.
    pub fn at_start(&mut self, clock: Tick, simulation: &Simulation) -> Vec<OutgoingMessage> {
        let (scenario, map) = (simulation.scenario(), self.header(clock));
        let transforms = self.frames().flat_map(|frames| frames.statics(scenario, clock)).collect();
        let origin = scenario.world.frame;
        let (latitude, longitude) = (origin.origin.lat, origin.origin.lon);
        let altitude = origin.elevation_m + scenario.world.datum.above_ellipsoid(None);
        let mut messages = vec![
            outgoing(self.tf_static, &TFMessage { transforms }),
            outgoing(
                self.origin,
                &NavSatFix { header: map.clone(), latitude, longitude, altitude, ..Default::default() },
            ),
        ];
        messages.extend(self.vehicles.iter().map(|VehicleOutputs { frames, description, .. }| {
            let plan = &scenario.vehicles[frames.vehicle];
            let own = plan.description.as_ref().map(|robot| robot.text.clone());
            let data = own.unwrap_or_else(|| description::urdf(plan, &frames.base_link));
            outgoing(*description, &std_msgs::String { data })
        }));
        messages.extend(self.vehicles.iter().filter_map(|VehicleOutputs { frames, limits, .. }| {
            let vehicle = scenario.vehicles[frames.vehicle].start.as_ground()?;
            Some(outgoing(
                (*limits)?,
                &std_msgs::String { data: description::limits(scenario, frames, vehicle) },
            ))
        }));
        messages.extend(self.occupancy.as_mut().and_then(|it| it.update(scenario, simulation.world(), &map)));
        messages.extend(self.briefing.at_start(simulation, &map));
        messages
    }

    /// The messages of the tick that the simulation is at, when the clock says `clock`.
    pub fn of_step(&mut self, clock: Tick, simulation: &Simulation) -> Vec<OutgoingMessage> {
        self.messages(clock, simulation.tick(), simulation, simulation.readings().iter().collect())
    }

    /// Those of a simulation that has stood at its start for `waited`: its first readings, over and over.
    pub fn of_wait(&mut self, clock: Tick, waited: Tick, simulation: &Simulation) -> Vec<OutgoingMessage> {
        let is_due = |SensorReading { from, .. }: &&SensorReading| {
            simulation.scenario().vehicles[from.vehicle].sensors[from.sensor].sensor.schedule.is_due(waited)
        };
        self.messages(clock, waited, simulation, simulation.readings().iter().filter(is_due).collect())
    }

    /// The last messages of a lock-step, which ask for its `step_done`.
    pub fn step_requests(&mut self, clock: Tick, topics: &[Topic]) -> Vec<OutgoingMessage> {
        let header = self.header(clock);
        let requests = |vehicle: &mut VehicleOutputs| {
            let [step, contents] = vehicle.step?;
            let stamps =
                std::mem::take(&mut vehicle.in_step).into_iter().map(|(it, stamp)| (&topics[it].name, stamp));
            let data = json!({ "stamp": header.stamp, "topics": BTreeMap::from_iter(stamps) }).to_string();
            Some([outgoing(contents, &std_msgs::String { data }), outgoing(step, &header)])
        };
        self.vehicles.iter_mut().filter_map(requests).flatten().collect()
    }

    /// The topics on which a speed limit has been lowered for a zone, which takes the vehicle's true pose.
    pub fn slowed_for_zones(&self) -> impl Iterator<Item = usize> {
        self.briefing.slowed.iter().copied()
    }

    /// The last message of all.
    pub fn verdict(&self, verdict: &str) -> OutgoingMessage {
        outgoing(self.verdict, &std_msgs::String { data: verdict.into() })
    }

    /// The clock and the frames go out whenever a sensor measures or delivers, and ahead of what it measured.
    fn messages(
        &mut self,
        clock: Tick,
        phase: Tick,
        simulation: &Simulation,
        readings: Vec<&SensorReading>,
    ) -> Vec<OutgoingMessage> {
        let is_measuring = |frames: &VehicleFrames| {
            simulation.scenario().vehicles[frames.vehicle]
                .sensors
                .iter()
                .any(|mounted| mounted.sensor.schedule.is_due(phase))
        };
        let is_sensing = self.frames().any(is_measuring) || !readings.is_empty();
        let (is_step, map) = (phase.0.is_multiple_of(RosSettings::STEP.0), self.header(clock));
        let mut messages = Vec::new();
        if CLOCK_SCHEDULE.is_due(phase) || is_sensing {
            messages
                .push(outgoing(self.clock, &Clock { clock: Time::from_nanoseconds(clock.nanoseconds()) }));
        }
        if is_step || is_sensing {
            let transforms: Vec<_> =
                self.frames().filter_map(|it| it.moving(simulation.scenario(), clock, simulation)).collect();
            messages.extend((!transforms.is_empty()).then(|| outgoing(self.tf, &TFMessage { transforms })));
        }
        if phase == simulation.tick() {
            messages.extend(self.briefing.news(simulation, &map));
            let has_new_zone =
                simulation.events().iter().any(|event| matches!(event, Event::ZoneAdded { .. }));
            let outdated = self.occupancy.as_mut().filter(|_| has_new_zone);
            messages
                .extend(outdated.and_then(|it| it.update(simulation.scenario(), simulation.world(), &map)));
        }
        if SPEED_LIMIT_SCHEDULE.is_due(phase) {
            messages.extend(self.briefing.speed_limits(simulation, &map));
        }
        if is_step {
            messages.extend(self.briefing.leaders(simulation, &map));
            messages.extend(self.vehicles.iter().flat_map(|vehicle| vehicle.states(simulation, &map)));
        }
        messages
            .extend(readings.into_iter().flat_map(|it| self.of_reading(clock, it, simulation.scenario())));
        messages
    }

    /// The messages of one sensor's reading.
    pub fn of_reading(
        &mut self,
        clock: Tick,
        reading: &SensorReading,
        scenario: &Scenario,
    ) -> Vec<OutgoingMessage> {
        let own = self.vehicles.iter_mut().find(|vehicle| vehicle.frames.vehicle == reading.from.vehicle);
        own.filter(|_| reading.age <= clock)
            .map_or_else(Vec::new, |own| own.measurements(reading, clock, scenario))
    }
}

impl VehicleOutputs {
    fn new(scenario: &Scenario, vehicle: usize, map: &str, catalogue: &mut TopicRegistry) -> Self {
        let plan = &scenario.vehicles[vehicle];
        let usual = |topic: &str| format!("/{}/{topic}", plan.name);
        let sensors = plan.sensors.iter().enumerate().map(|(sensor, mounted)| {
            let stimulus = if mounted.is_external { "/stimulus" } else { "" };
            let topics = mounted.sensor.outputs.iter().map(|output| {
                let depth = if matches!(output.kind, MeasurementKind::Cloud | MeasurementKind::Image) {
                    20
                } else {
                    200
                };
                let name = usual(&format!("{}{stimulus}{}", mounted.name, output.topic));
                let topic = catalogue.add(&name, measurements::schema(output.kind), false, depth);
                catalogue.topics[topic].sensor = Some(SensorId { vehicle, sensor });
                topic
            });
            topics.collect()
        });
        Self {
            sensors: sensors.collect(),
            frames: VehicleFrames::new(scenario, vehicle, map, &mut catalogue.names),
            description: catalogue.latched::<std_msgs::String>(&usual("robot_description")),
            limits: plan.start.tyre_size().map(|_| catalogue.latched::<std_msgs::String>(&usual("limits"))),
            joint_states: plan
                .description
                .as_ref()
                .map(|_| catalogue.stream::<JointState>(&usual("joint_states"))),
            step: scenario.ros.lock_step.map(|_| {
                [
                    catalogue.stream::<Header>(&usual("step")),
                    catalogue.stream::<std_msgs::String>(&usual("step_contents")),
                ]
            }),
            in_step: BTreeMap::new(),
            demand: (plan.actuator == UnitMode::External)
                .then(|| catalogue.stream::<Joy>(&usual("actuator/demand"))),
            truth: scenario
                .ros
                .grants(StackPrivilege::Truth)
                .then(|| catalogue.stream::<Odometry>(&usual("ground_truth"))),
        }
    }

    fn states(&self, simulation: &Simulation, map: &Header) -> impl Iterator<Item = OutgoingMessage> {
        let VehicleFrames { vehicle, base_link, .. } = &self.frames;
        let demand = self.demand.map(|topic| {
            let Controls { throttle, brake, steer, pitch, roll, sway, heave, gear, .. } =
                simulation.demand(*vehicle);
            let count = if simulation.vehicle(*vehicle).controls_height() { 7 } else { 3 };
            let header = Header { stamp: map.stamp.clone(), frame_id: base_link.clone() };
            let gear = i32::from(gear == Gear::Drive) - i32::from(gear == Gear::Reverse);
            outgoing(
                topic,
                &Joy {
                    header,
                    axes: [throttle, brake, steer, pitch, roll, sway, heave].map(|it| it as f32)[..count]
                        .into(),
                    buttons: vec![gear],
                },
            )
        });
        let plan = &simulation.scenario().vehicles[*vehicle];
        let truth = self.truth.map(|topic| {
            let frame = if plan.description.is_some() { &self.frames.base } else { base_link };
            outgoing(
                topic,
                &measurements::exact(map, frame, self.frames.of_base(simulation.motion(*vehicle))),
            )
        });
        let joints = self.joint_states.zip(plan.description.as_ref()).map(|(topic, robot)| {
            let header = Header { stamp: map.stamp.clone(), frame_id: String::new() };
            outgoing(topic, &joints::states(header, robot, simulation.vehicle(*vehicle)))
        });
        demand.into_iter().chain(truth).chain(joints)
    }

    fn measurements(
        &mut self,
        reading: &SensorReading,
        clock: Tick,
        scenario: &Scenario,
    ) -> Vec<OutgoingMessage> {
        let (sensor, stamp) = (reading.from.sensor, clock.nanoseconds() - reading.age.nanoseconds());
        if self.step.is_some() {
            let topics = self.sensors[sensor].iter().take(reading.measurements.len());
            self.in_step.extend(topics.map(|topic| (*topic, Time::from_nanoseconds(stamp))));
        }
        let layout = scenario.vehicles[reading.from.vehicle].sensors[sensor].sensor.point_layout;
        let outputs = self.sensors[sensor].iter().zip(&self.frames.of_sensors[sensor]);
        let encode = |(measurement, (topic, frame)): (&Measurement, (&usize, &String))| {
            let encoded = |measurement: &Measurement| {
                measurements::encoded(measurement, Header::new(stamp, frame), &self.frames.base)
            };
            let bytes = match (measurement, layout) {
                (&Measurement::Odometry(mut odometry), _) => {
                    odometry.motion = self.frames.of_base(odometry.motion);
                    if scenario.ros.is_planar {
                        let motion = &mut odometry.motion;
                        motion.world_from_body = flattened(motion.world_from_body);
                        (motion.velocity.z, motion.angular_velocity.x, motion.angular_velocity.y) =
                            (0.0, 0.0, 0.0);
                    }
                    encoded(&Measurement::Odometry(odometry))
                }
                (Measurement::Returns(points), Some(layout)) => {
                    messages::encode(&point_layouts::cloud(Header::new(stamp, frame), points, layout))
                }
                _ => encoded(measurement),
            };
            OutgoingMessage { topic: *topic, bytes }
        };
        reading.measurements.iter().zip(outputs).map(encode).collect()
    }
}
