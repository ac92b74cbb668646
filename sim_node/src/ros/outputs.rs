//! What the stack is told: its task once, and then time, frames and measurements.

use indexmap::IndexMap;
use messages::builtin_interfaces::Time;
use messages::geometry_msgs::TransformStamped;
use messages::rosgraph_msgs::Clock;
use messages::sensor_msgs::NavSatFix;
use messages::std_msgs::{Float64, Header};
use messages::tf2_msgs::TFMessage;
use messages::{Message, encode};
use missions::{Mission, MountedSensor, VehiclePlan};
use nalgebra::Isometry3;
use record::Sink;
use sensors::{Frame, Output};
use world::{Schedule, Tick};

use super::briefing::Briefing;
use super::measurements;
use super::names::Names;
use crate::{Reading, SensorId, Simulation};

const CLOCK_SCHEDULE: Schedule = Schedule::hertz(100.0);
const TF_SCHEDULE: Schedule = Schedule::hertz(50.0);

/// A topic that the simulation publishes.
pub struct Topic {
    /// Its name.
    pub name: String,
    /// Its type.
    pub schema: Schema,
    /// The sensor that it is of, if any.
    pub sensor: Option<SensorId>,
    /// Whether its latest message is kept for subscribers that come later.
    pub is_latched: bool,
}

/// A type of message.
#[derive(Clone, Copy)]
pub struct Schema {
    /// Such as `nav_msgs/msg/Path`.
    pub message_type: &'static str,
    /// Gives its `.msg` text.
    pub definition: fn() -> String,
}

impl Schema {
    pub(super) fn of<M: Message>() -> Self {
        Self { message_type: M::TYPE, definition: M::definition }
    }
}

/// An encoded message, and the index of its topic.
#[derive(Clone)]
pub struct Outgoing {
    /// Into [`Outputs::topics`].
    pub topic: usize,
    /// CDR.
    pub bytes: Vec<u8>,
}

/// The frames of one vehicle.
#[derive(Clone)]
pub(super) struct Frames {
    pub map: String,
    pub odom: String,
    pub base_link: String,
}

struct VehicleOutputs {
    frames: Frames,
    /// The frame and the topic of each output of each sensor.
    sensors: Vec<Vec<(String, usize)>>,
}

/// The topics that one mission publishes.
pub struct Outputs<'a> {
    mission: &'a Mission,
    topics: Vec<Topic>,
    latched: Vec<Outgoing>,
    clock: usize,
    tf: usize,
    briefing: Briefing,
    vehicles: Vec<VehicleOutputs>,
}

impl<'a> Outputs<'a> {
    /// What `/clock` starts at: to tf2, a stamp of zero means "the latest".
    pub const CLOCK_START: Tick = Tick(Tick::PER_SECOND);

    pub(super) fn new(mission: &'a Mission, names: &mut Names) -> Self {
        let mut outputs = Self {
            mission,
            topics: Vec::new(),
            latched: Vec::new(),
            clock: 0,
            tf: 0,
            briefing: Briefing::default(),
            vehicles: Vec::new(),
        };
        outputs.clock = outputs.advertise(names, "/clock", Schema::of::<Clock>());
        outputs.tf = outputs.advertise(names, "/tf", Schema::of::<TFMessage>());
        let map = names.frames.name("map");
        let mut fixed = Vec::new();
        for plan in &mission.vehicles {
            outputs.add_vehicle(names, plan, &map, &mut fixed);
        }
        outputs.briefing = Briefing::new(mission, |usual, schema, is_latched| {
            let topic = outputs.advertise(names, usual, schema);
            outputs.topics[topic].is_latched = is_latched;
            topic
        });
        outputs.latched.extend(outputs.briefing.at_start(mission, &at_start(&map)));
        outputs.latch(names, "/tf_static", &TFMessage { transforms: fixed });
        let origin = mission.world.frame;
        let (latitude, longitude, altitude) = (origin.origin.lat, origin.origin.lon, origin.elevation_m);
        outputs.latch(
            names,
            "/map_origin",
            &NavSatFix { header: at_start(&map), latitude, longitude, altitude, ..Default::default() },
        );
        outputs
    }

    fn add_vehicle(
        &mut self,
        names: &mut Names,
        plan: &VehiclePlan,
        map: &str,
        fixed: &mut Vec<TransformStamped>,
    ) {
        let [odom, base_link] =
            ["odom", "base_link"].map(|frame| names.frames.name(&format!("{}/{frame}", plan.name)));
        // The pose in `odom` is told only to a vehicle that has the sensor for it.
        let mut outputs = plan.sensors.iter().flat_map(|mounted| &mounted.sensor.outputs);
        if outputs.any(|output| output.frame == Frame::Odom) {
            fixed.push(transform(at_start(map), &odom, Isometry3::identity()));
        }
        let frames = Frames { map: map.to_owned(), odom, base_link };
        let sensors = plan.sensors.iter().enumerate().map(|(sensor, mounted)| {
            let (id, name) = (
                SensorId { vehicle: self.vehicles.len(), sensor },
                format!("{}/{}", plan.name, mounted.name),
            );
            let output_frames = sensor_frames(names, &name, mounted, &frames, fixed);
            let topics = mounted.sensor.outputs.iter().map(|output| {
                let topic = self.advertise(
                    names,
                    &format!("/{name}{}", output.topic),
                    measurements::schema(output.kind),
                );
                self.topics[topic].sensor = Some(id);
                topic
            });
            output_frames.into_iter().zip(topics).collect()
        });
        let sensors = sensors.collect();
        self.vehicles.push(VehicleOutputs { frames, sensors });

        self.latch(names, &format!("/{}/waypoint_reach", plan.name), &Float64 { data: plan.reach });
    }

    fn advertise(&mut self, names: &mut Names, usual: &str, schema: Schema) -> usize {
        self.topics.push(Topic { name: names.topics.name(usual), schema, sensor: None, is_latched: false });
        self.topics.len() - 1
    }

    fn latch<M: Message>(&mut self, names: &mut Names, usual: &str, message: &M) {
        let topic = self.advertise(names, usual, Schema::of::<M>());
        self.topics[topic].is_latched = true;
        self.latched.push(outgoing(topic, message));
    }

    pub(super) fn frames(&self, vehicle: usize) -> &Frames {
        &self.vehicles[vehicle].frames
    }

    /// Every topic.
    pub fn topics(&self) -> &[Topic] {
        &self.topics
    }

    /// The one message of each latched topic.
    pub fn latched(&self) -> &[Outgoing] {
        &self.latched
    }

    /// The messages of the tick that the simulation is at, when the clock says `clock`.
    pub fn of_step(&self, clock: Tick, simulation: &Simulation<impl Sink>) -> Vec<Outgoing> {
        self.messages(clock, simulation.tick(), simulation, simulation.readings().iter())
    }

    /// Those of a simulation that has stood at its start for `waited`: its first readings, over and over.
    pub fn of_wait(&self, clock: Tick, waited: Tick, simulation: &Simulation<impl Sink>) -> Vec<Outgoing> {
        let is_due = |Reading { from, .. }: &&Reading| {
            self.mission.vehicles[from.vehicle].sensors[from.sensor].sensor.schedule.is_due(waited)
        };
        self.messages(clock, waited, simulation, simulation.readings().iter().filter(is_due))
    }

    /// The clock and the frames go out whenever a sensor measures, and ahead of what it measured.
    fn messages<'r>(
        &self,
        clock: Tick,
        phase: Tick,
        simulation: &Simulation<impl Sink>,
        readings: impl Iterator<Item = &'r Reading>,
    ) -> Vec<Outgoing> {
        let mut sensors = self.mission.vehicles.iter().flat_map(|plan| &plan.sensors);
        let (now, is_measuring) =
            (clock.nanoseconds(), sensors.any(|mounted| mounted.sensor.schedule.is_due(phase)));
        let mut messages = Vec::new();
        if CLOCK_SCHEDULE.is_due(phase) || is_measuring {
            messages.push(outgoing(self.clock, &Clock { clock: Time::from_nanoseconds(now) }));
        }
        let map = Header::new(now, &self.vehicles[0].frames.map);
        if phase == simulation.tick() {
            messages.extend(self.briefing.news(simulation, &map));
        }
        if TF_SCHEDULE.is_due(phase) {
            messages.extend(self.briefing.slots(simulation, &map));
        }
        if TF_SCHEDULE.is_due(phase) || is_measuring {
            let transforms =
                self.vehicles.iter().enumerate().filter_map(|(vehicle, VehicleOutputs { frames, .. })| {
                    Some(transform(
                        Header::new(now, &frames.odom),
                        &frames.base_link,
                        simulation.odom_from_body(vehicle)?,
                    ))
                });
            messages.push(outgoing(self.tf, &TFMessage { transforms: transforms.collect() }));
        }
        for Reading { from, age, measurements } in readings.filter(|reading| reading.age <= clock) {
            let VehicleOutputs { frames, sensors } = &self.vehicles[from.vehicle];
            messages.extend(measurements.iter().zip(&sensors[from.sensor]).map(
                |(measurement, (frame, topic))| {
                    let header = Header::new(now - age.nanoseconds(), frame);
                    Outgoing {
                        topic: *topic,
                        bytes: measurements::encoded(measurement, header, &frames.base_link),
                    }
                },
            ));
        }
        messages
    }
}

/// The frame of each of a sensor's outputs. The transforms that lead to them are added to `fixed`.
fn sensor_frames(
    names: &mut Names,
    name: &str,
    mounted: &MountedSensor,
    frames: &Frames,
    fixed: &mut Vec<TransformStamped>,
) -> Vec<String> {
    let mut attached: IndexMap<String, String> = IndexMap::new();
    let mut attach = |parent: &str, usual: String, pose| {
        let frame = attached.entry(usual).or_insert_with_key(|usual| {
            let frame = names.frames.name(usual);
            fixed.push(transform(at_start(parent), &frame, pose));
            frame
        });
        frame.clone()
    };
    let frame_of = |output: &Output| {
        if output.frame == Frame::Odom {
            return frames.odom.clone();
        }
        let own = attach(&frames.base_link, name.into(), mounted.sensor.body_from_sensor);
        if let Frame::Attached(suffix, pose) = &output.frame {
            attach(&own, format!("{name}{suffix}"), *pose)
        } else {
            own
        }
    };
    mounted.sensor.outputs.iter().map(frame_of).collect()
}

pub(super) fn outgoing(topic: usize, message: &impl Message) -> Outgoing {
    Outgoing { topic, bytes: encode(message) }
}

fn at_start(frame: &str) -> Header {
    Header::new(Outputs::CLOCK_START.nanoseconds(), frame)
}

fn transform(parent: Header, child: &str, parent_from_child: Isometry3<f64>) -> TransformStamped {
    TransformStamped { header: parent, child_frame_id: child.into(), transform: parent_from_child.into() }
}
