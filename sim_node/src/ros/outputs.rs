//! What the stack is told: its task once, and then time, frames and measurements.

use messages::builtin_interfaces::Time;
use messages::geometry_msgs::{PoseStamped, TransformStamped};
use messages::nav_msgs::{Odometry, Path};
use messages::rosgraph_msgs::Clock;
use messages::sensor_msgs::{CameraInfo, Image, NavSatFix, PointCloud2};
use messages::std_msgs::{Float64, Header};
use messages::tf2_msgs::TFMessage;
use messages::{Message, encode};
use missions::{Mission, MountedSensor, VehiclePlan};
use nalgebra::{Isometry3, Quaternion, UnitQuaternion, Vector3};
use sensors::{Kind, Measurement};
use world::{Motion, Schedule, Tick};

use super::measurements;
use super::names::Names;
use crate::Reading;

const CLOCK_SCHEDULE: Schedule = Schedule::hertz(100.0);
const TF_SCHEDULE: Schedule = Schedule::hertz(50.0);
/// In metres, between the poses of a published route.
const ROUTE_SPACING: f64 = 1.0;
/// An optical frame has z forward, x right and y down.
const CAMERA_FROM_OPTICAL: UnitQuaternion<f64> =
    UnitQuaternion::new_unchecked(Quaternion::new(0.5, -0.5, 0.5, -0.5));

/// A topic that the simulation publishes.
pub struct Topic {
    /// Its name.
    pub name: String,
    /// Its type.
    pub message_type: &'static str,
    /// Whether its one message is kept for subscribers that come later.
    pub is_latched: bool,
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
    /// The pose in `odom` is told only to a vehicle that has the sensor for it.
    has_odometry: bool,
    /// The frame and the first topic of each sensor.
    sensors: Vec<(String, usize)>,
}

/// The topics that one mission publishes.
pub struct Outputs<'a> {
    mission: &'a Mission,
    topics: Vec<Topic>,
    latched: Vec<Outgoing>,
    clock: usize,
    tf: usize,
    vehicles: Vec<VehicleOutputs>,
}

impl<'a> Outputs<'a> {
    /// What `/clock` starts at: to tf2, a stamp of zero means "the latest".
    pub const CLOCK_START: Tick = Tick(Tick::PER_SECOND);

    pub(super) fn new(mission: &'a Mission, names: &mut Names) -> Self {
        let mut outputs =
            Self { mission, topics: Vec::new(), latched: Vec::new(), clock: 0, tf: 0, vehicles: Vec::new() };
        outputs.clock = outputs.advertise::<Clock>(names, "/clock");
        outputs.tf = outputs.advertise::<TFMessage>(names, "/tf");
        let map = names.frames.name("map");
        let mut fixed = Vec::new();
        for plan in &mission.vehicles {
            outputs.add_vehicle(names, plan, &map, &mut fixed);
        }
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
        let has_odometry = plan.sensors.iter().any(|mounted| mounted.sensor.kind == Kind::Odometry);
        fixed.extend(has_odometry.then(|| transform(at_start(map), &odom, Isometry3::identity())));
        let frames = Frames { map: map.to_owned(), odom, base_link };
        let sensors = plan
            .sensors
            .iter()
            .map(|mounted| self.add_sensor(names, plan, mounted, &frames, fixed))
            .collect();
        self.vehicles.push(VehicleOutputs { frames, has_odometry, sensors });

        let route = self.path(plan, map, plan.route.stations_every(ROUTE_SPACING));
        self.latch(names, &format!("/{}/route", plan.name), &route);
        let waypoints = self.path(plan, map, plan.route.stations().iter().copied());
        self.latch(names, &format!("/{}/waypoints", plan.name), &waypoints);
        self.latch(names, &format!("/{}/waypoint_reach", plan.name), &Float64 { data: plan.reach });
        self.latch(names, &format!("/{}/target_speed", plan.name), &Float64 { data: plan.speed });
    }

    fn add_sensor(
        &mut self,
        names: &mut Names,
        plan: &VehiclePlan,
        mounted: &MountedSensor,
        frames: &Frames,
        fixed: &mut Vec<TransformStamped>,
    ) -> (String, usize) {
        let name = format!("{}/{}", plan.name, mounted.name);
        let mut attach = |parent: &str, usual: &str, pose| {
            let frame = names.frames.name(usual);
            fixed.push(transform(at_start(parent), &frame, pose));
            frame
        };
        match mounted.sensor.kind {
            Kind::Odometry => (frames.odom.clone(), self.advertise::<Odometry>(names, &format!("/{name}"))),
            Kind::Lidar => {
                let frame = attach(&frames.base_link, &name, mounted.sensor.body_from_sensor);
                (frame, self.advertise::<PointCloud2>(names, &format!("/{name}/points")))
            }
            Kind::Camera => {
                let frame = attach(&frames.base_link, &name, mounted.sensor.body_from_sensor);
                let optical = attach(
                    &frame,
                    &format!("{name}_optical"),
                    Isometry3::from_parts(Default::default(), CAMERA_FROM_OPTICAL),
                );
                let image = self.advertise::<Image>(names, &format!("/{name}/image_raw"));
                self.advertise::<CameraInfo>(names, &format!("/{name}/camera_info"));
                (optical, image)
            }
        }
    }

    /// Poses on the ground, facing along the route.
    fn path(&self, plan: &VehiclePlan, map: &str, stations: impl Iterator<Item = f64>) -> Path {
        let poses = stations.map(|station| {
            let point = plan.route.point_at(station);
            let height = self.mission.world.ground.at(point).map_or(0.0, |ground| ground.height);
            let pose = Isometry3::new(point.coords.push(height), Vector3::z() * plan.route.yaw_at(station));
            PoseStamped { header: at_start(map), pose: pose.into() }
        });
        Path { header: at_start(map), poses: poses.collect() }
    }

    fn advertise<M: Message>(&mut self, names: &mut Names, usual: &str) -> usize {
        self.topics.push(Topic { name: names.topics.name(usual), message_type: M::TYPE, is_latched: false });
        self.topics.len() - 1
    }

    fn latch<M: Message>(&mut self, names: &mut Names, usual: &str, message: &M) {
        let topic = self.advertise::<M>(names, usual);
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

    /// The messages of one tick, stamped `clock`. Of the readings, those go out that are due at `phase`.
    ///
    /// A measurement is always preceded by the clock and the frames for its very stamp.
    pub fn at(
        &self,
        clock: Tick,
        phase: Tick,
        motions: impl Iterator<Item = Motion>,
        readings: &[Reading],
    ) -> Vec<Outgoing> {
        let stamp = clock.nanoseconds();
        let is_due = |reading: &&Reading| {
            self.mission.vehicles[reading.vehicle].sensors[reading.sensor].sensor.schedule.is_due(phase)
        };
        let readings: Vec<&Reading> = readings.iter().filter(is_due).collect();
        let mut messages = Vec::new();
        if CLOCK_SCHEDULE.is_due(phase) || !readings.is_empty() {
            messages.push(outgoing(self.clock, &Clock { clock: Time::from_nanoseconds(stamp) }));
        }
        if TF_SCHEDULE.is_due(phase) || !readings.is_empty() {
            let located = self.vehicles.iter().zip(motions).filter(|(vehicle, _)| vehicle.has_odometry);
            let transforms = located.map(|(VehicleOutputs { frames, .. }, motion)| {
                transform(Header::new(stamp, &frames.odom), &frames.base_link, motion.world_from_body)
            });
            messages.push(outgoing(self.tf, &TFMessage { transforms: transforms.collect() }));
        }
        messages.extend(readings.into_iter().flat_map(|reading| self.measurement(stamp, reading)));
        messages
    }

    fn measurement(&self, stamp: u64, reading: &Reading) -> Vec<Outgoing> {
        let vehicle = &self.vehicles[reading.vehicle];
        let (frame, topic) = &vehicle.sensors[reading.sensor];
        let header = Header::new(stamp, frame);
        match &reading.measurement {
            Measurement::Cloud(cloud) => vec![outgoing(*topic, &measurements::cloud(header, cloud))],
            Measurement::Image(image) => vec![
                outgoing(topic + 1, &measurements::camera_info(header.clone(), &image.intrinsics)),
                outgoing(*topic, &measurements::image(header, image)),
            ],
            Measurement::Odometry(Motion { world_from_body, velocity, angular_velocity }) => {
                let odometry = Odometry::exact(
                    header,
                    &vehicle.frames.base_link,
                    *world_from_body,
                    *velocity,
                    *angular_velocity,
                );
                vec![outgoing(*topic, &odometry)]
            }
        }
    }
}

fn outgoing(topic: usize, message: &impl Message) -> Outgoing {
    Outgoing { topic, bytes: encode(message) }
}

fn at_start(frame: &str) -> Header {
    Header::new(Outputs::CLOCK_START.nanoseconds(), frame)
}

fn transform(parent: Header, child: &str, parent_from_child: Isometry3<f64>) -> TransformStamped {
    TransformStamped { header: parent, child_frame_id: child.into(), transform: parent_from_child.into() }
}
