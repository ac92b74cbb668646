//! One vehicle's branch of the tree of frames.

use indexmap::IndexMap;
use messages::geometry_msgs::{Pose, TransformStamped, Twist};
use messages::std_msgs::Header;
use nalgebra::{Isometry3, Vector3};
use scenario::{RobotLink, Scenario, UnitMode, VehiclePlan};
use sensors::{OutputFrame, SensorOutput};
use sim_node::Simulation;
use world::{Motion, Tick};

use super::history::{FramePoses, PoseHistory};
use super::names::RosNames;

/// In metres. Stock Nav2 passes over a scan that is much higher.
const PLANAR_SCAN_HEIGHT: f64 = 0.3;

#[derive(Clone)]
pub(super) struct VehicleFrames {
    pub vehicle: usize,
    pub map: String,
    pub odom: String,
    /// What odometry is of: the root of a URDF, or `base_footprint` where there is one, or else `base_link`.
    pub base: String,
    pub base_link: String,
    /// The pose of `base`, if that is not the vehicle's own frame.
    body_from_base: Option<Isometry3<f64>>,
    /// The frame of each output of each sensor.
    pub of_sensors: Vec<Vec<String>>,
    /// The vehicle's own, and then those of its sensors, by their usual names.
    frames: IndexMap<String, BodyFrame>,
}

/// A frame on the vehicle.
#[derive(Clone)]
struct BodyFrame {
    name: String,
    body_from_frame: Isometry3<f64>,
    /// Its parent and its pose there, if that edge is for the simulator to publish.
    edge: Option<(String, Isometry3<f64>)>,
}

impl VehicleFrames {
    pub fn new(scenario: &Scenario, vehicle: usize, map: &str, names: &mut RosNames) -> Self {
        let plan = &scenario.vehicles[vehicle];
        let odom = names.frames.name(&format!("{}/odom", plan.name));
        let (links, base_link) = links_of(plan, scenario);
        let mut frames: IndexMap<String, BodyFrame> = IndexMap::new();
        for link in &links {
            let usual = format!("{}/{}", plan.name, link.name);
            let fixed_to = link.fixed_to.filter(|_| !plan.uses_ros2_control);
            let edge = fixed_to.map(|(parent, pose)| (frames[parent].name.clone(), pose));
            let name = names.frames.name(&usual);
            frames.insert(usual, BodyFrame { name, body_from_frame: link.body_from_link, edge });
        }
        let mut frames = Self {
            vehicle,
            map: map.into(),
            odom,
            base: frames[0].name.clone(),
            base_link: frames[base_link].name.clone(),
            body_from_base: plan.description.as_ref().map(|_| links[0].body_from_link),
            of_sensors: Vec::new(),
            frames,
        };
        for mounted in &plan.sensors {
            let usual = format!("{}/{}", plan.name, mounted.name);
            let own = plan.description.as_ref().and_then(|robot| robot.sensors.get(&mounted.name));
            let mut mount = mounted.sensor.body_from_sensor;
            if scenario.ros.is_planar
                && mounted.sensor.kind == sensors::SensorKind::LaserScanner
                && own.is_none()
            {
                mount.translation.z = mount.translation.z.min(PLANAR_SCAN_HEIGHT);
            }
            let mut find_or_add = |usual: String, pose: Isometry3<f64>, parent: usize| {
                let link = plan.description.as_ref().and_then(|robot| robot.link_at(&mounted.name, &pose));
                link.unwrap_or_else(|| frames.add(usual, pose, parent, links.len(), names))
            };
            let mut frame_of = |output: &SensorOutput| {
                let mut own = || find_or_add(usual.clone(), mount, base_link);
                match &output.frame {
                    OutputFrame::Odom => None,
                    OutputFrame::Own => Some(own()),
                    OutputFrame::Attached(suffix, pose) => {
                        let parent = own();
                        Some(find_or_add(format!("{usual}{suffix}"), mount * pose, parent))
                    }
                }
            };
            let indices: Vec<_> = mounted.sensor.outputs.iter().map(&mut frame_of).collect();
            let name =
                |index: Option<usize>| index.map_or(&frames.odom, |index| &frames.frames[index].name).clone();
            frames.of_sensors.push(indices.into_iter().map(name).collect());
        }
        frames
    }

    /// The index of a sensor's frame, which is added below `parent` if it is new. So many links come first.
    fn add(
        &mut self,
        mut usual: String,
        body_from_frame: Isometry3<f64>,
        parent: usize,
        links: usize,
        names: &mut RosNames,
    ) -> usize {
        while self.frames.get_index_of(&usual).is_some_and(|index| index < links) {
            usual += "_sensor";
        }
        self.frames.get_index_of(&usual).unwrap_or_else(|| {
            let parent = &self.frames[parent];
            let edge = Some((parent.name.clone(), parent.body_from_frame.inv_mul(&body_from_frame)));
            let name = names.frames.name(&usual);
            self.frames.insert_full(usual, BodyFrame { name, body_from_frame, edge }).0
        })
    }

    /// The motion of `base`, from that of the vehicle.
    pub fn of_base(&self, motion: Motion) -> Motion {
        self.body_from_base.map_or(motion, |body_from_base| moved_to(&motion, &body_from_base))
    }

    /// The pose and the twist of the vehicle, from those of `base`.
    pub fn of_body(&self, pose: Pose, twist: Twist) -> (Pose, Twist) {
        let Some(body_from_base) = self.body_from_base else { return (pose, twist) };
        let motion = Motion {
            world_from_body: pose.normalised(),
            velocity: twist.linear.into(),
            angular_velocity: twist.angular.into(),
        };
        let Motion { world_from_body, velocity, angular_velocity } =
            moved_to(&motion, &body_from_base.inverse());
        (world_from_body.into(), Twist { linear: velocity.into(), angular: angular_velocity.into() })
    }

    /// The edges that never change, of those that are the simulator's to publish.
    pub fn statics(&self, scenario: &Scenario, stamp: Tick) -> Vec<TransformStamped> {
        let (plan, mut edges) = (&scenario.vehicles[self.vehicle], Vec::new());
        let has_odometry = self.of_sensors.iter().flatten().any(|frame| *frame == self.odom);
        if scenario.ros.map_to_odom && has_odometry && plan.localisation == UnitMode::Simulated {
            edges.push(transform(stamp, &self.map, &self.odom, Isometry3::identity()));
        }
        for frame in self.frames.values().filter(|_| scenario.ros.sensor_frames) {
            edges.extend(
                frame.edge.as_ref().map(|(parent, pose)| transform(stamp, parent, &frame.name, *pose)),
            );
        }
        edges
    }

    /// The edge from `odom` to the base, if it is the simulator's to publish.
    pub fn moving(
        &self,
        scenario: &Scenario,
        clock: Tick,
        simulation: &Simulation,
    ) -> Option<TransformStamped> {
        let (pose, age) = simulation.odom_from_body(self.vehicle).filter(|_| scenario.ros.odom_to_base)?;
        let pose = self.body_from_base.map_or(pose, |body_from_base| pose * body_from_base);
        let pose = if scenario.ros.is_planar { flattened(pose) } else { pose };
        Some(transform(Tick(clock.0.checked_sub(age.0)?), &self.odom, &self.base, pose))
    }

    /// Whether [`Self::world_from`] does for a stack what it could not do itself, for want of its true pose.
    pub fn uses_true_pose(&self, frame: &str, scenario: &Scenario) -> bool {
        frame != self.map && !frame.is_empty() && !scenario.vehicles[self.vehicle].has_ideal_odometry()
    }

    /// Where a frame was at the stamp of a message that the stack has put in it. One with no frame is in `map`.
    pub fn world_from(
        &self,
        Header { stamp, frame_id: frame }: &Header,
        simulation: &Simulation,
        history: &PoseHistory,
    ) -> Result<Isometry3<f64>, String> {
        let then = history.at(self.vehicle, Tick::from_nanoseconds(stamp.nanoseconds()), simulation);
        let world_from_body = then.map(|poses| poses.world_from_body).ok_or_else(|| {
            format!(
                "it is in a frame that moves, and its stamp is over {} s behind /clock",
                PoseHistory::SECONDS
            )
        });
        match self.frames.values().find(|own| own.name == *frame) {
            _ if *frame == self.map || frame.is_empty() => Ok(Isometry3::identity()),
            // It only drifts, so a goal in it stays good.
            _ if *frame == self.odom => {
                Ok(then.unwrap_or_else(|| FramePoses::now(self.vehicle, simulation)).world_from_odom)
            }
            Some(own) => Ok(world_from_body? * own.body_from_frame),
            None => Err(format!(
                "its frame must be `{}`, `{}`, `{}` or a sensor's",
                self.map, self.odom, self.base_link
            )),
        }
    }
}

/// The links of a vehicle, and the index of `base_link`. One with no URDF has its links all in one place.
fn links_of(plan: &VehiclePlan, scenario: &Scenario) -> (Vec<RobotLink>, usize) {
    let link = |name: &str, parent: Option<usize>| RobotLink {
        name: name.into(),
        body_from_link: Isometry3::identity(),
        fixed_to: parent.map(|parent| (parent, Isometry3::identity())),
    };
    match &plan.description {
        Some(robot) => (robot.links.clone(), robot.base_link),
        None if scenario.ros.base_footprint => {
            (vec![link("base_footprint", None), link("base_link", Some(0))], 1)
        }
        None => (vec![link("base_link", None)], 0),
    }
}

/// The motion of a frame that is fixed to the body.
fn moved_to(motion: &Motion, body_from_frame: &Isometry3<f64>) -> Motion {
    let velocity = motion.velocity + motion.angular_velocity.cross(&body_from_frame.translation.vector);
    Motion {
        world_from_body: motion.world_from_body * body_from_frame,
        velocity: body_from_frame.inverse_transform_vector(&velocity),
        angular_velocity: body_from_frame.inverse_transform_vector(&motion.angular_velocity),
    }
}

/// Level, and at a height of zero.
pub(super) fn flattened(pose: Isometry3<f64>) -> Isometry3<f64> {
    let yaw = Motion { world_from_body: pose, ..Motion::default() }.yaw();
    Isometry3::new(pose.translation.vector.xy().push(0.0), Vector3::z() * yaw)
}

fn transform(stamp: Tick, parent: &str, child: &str, parent_from_child: Isometry3<f64>) -> TransformStamped {
    TransformStamped {
        header: Header::new(stamp.nanoseconds(), parent),
        child_frame_id: child.into(),
        transform: parent_from_child.into(),
    }
}
