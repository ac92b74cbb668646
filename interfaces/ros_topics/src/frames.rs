//! One vehicle's branch of the tree of frames.

use indexmap::IndexMap;
use messages::geometry_msgs::TransformStamped;
use messages::std_msgs::Header;
use nalgebra::{Isometry3, Vector3};
use scenario::{Scenario, UnitMode};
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
    /// What odometry is of: `base_footprint` where there is one, which coincides with `base_link`.
    pub base: String,
    pub base_link: String,
    /// The frame of each output of each sensor.
    pub of_sensors: Vec<Vec<String>>,
    /// Those below `base`, by their usual names.
    fixed: IndexMap<String, FrameTransform>,
}

#[derive(Clone)]
struct FrameTransform {
    parent: String,
    child: String,
    parent_from_child: Isometry3<f64>,
    body_from_child: Isometry3<f64>,
}

impl VehicleFrames {
    pub fn new(scenario: &Scenario, vehicle: usize, map: &str, names: &mut RosNames) -> Self {
        let plan = &scenario.vehicles[vehicle];
        let mut name = |frame| names.frames.name(&format!("{}/{frame}", plan.name));
        let [odom, base_link] = ["odom", "base_link"].map(&mut name);
        let base = if scenario.ros.base_footprint { name("base_footprint") } else { base_link.clone() };
        let (map, of_sensors, fixed) = (map.into(), Vec::new(), IndexMap::new());
        let mut frames = Self { vehicle, map, odom, base, base_link, of_sensors, fixed };
        for mounted in &plan.sensors {
            let usual = format!("{}/{}", plan.name, mounted.name);
            let mut mount = mounted.sensor.body_from_sensor;
            if scenario.ros.is_planar && mounted.sensor.kind == sensors::SensorKind::LaserScanner {
                mount.translation.z = mount.translation.z.min(PLANAR_SCAN_HEIGHT);
            }
            let outputs = mounted.sensor.outputs.iter();
            let of_outputs = outputs.map(|output| frames.attach(&usual, mount, output, names)).collect();
            frames.of_sensors.push(of_outputs);
        }
        frames
    }

    fn attach(
        &mut self,
        usual: &str,
        mount: Isometry3<f64>,
        output: &SensorOutput,
        names: &mut RosNames,
    ) -> String {
        let mut hang = |usual: String, parent: &str, parent_from_child, body_from_child| {
            let edge = |usual: &String| FrameTransform {
                parent: parent.into(),
                child: names.frames.name(usual),
                parent_from_child,
                body_from_child,
            };
            self.fixed.entry(usual).or_insert_with_key(edge).child.clone()
        };
        if output.frame == OutputFrame::Odom {
            return self.odom.clone();
        }
        let own = hang(usual.into(), &self.base_link, mount, mount);
        let OutputFrame::Attached(suffix, pose) = &output.frame else { return own };
        hang(format!("{usual}{suffix}"), &own, *pose, mount * pose)
    }

    /// The edges that never change, of those that are the simulator's to publish.
    pub fn statics(&self, scenario: &Scenario, stamp: Tick) -> Vec<TransformStamped> {
        let (plan, mut edges) = (&scenario.vehicles[self.vehicle], Vec::new());
        let has_odometry = self.of_sensors.iter().flatten().any(|frame| *frame == self.odom);
        if scenario.ros.map_to_odom && has_odometry && plan.localisation == UnitMode::Simulated {
            edges.push(transform(stamp, &self.map, &self.odom, Isometry3::identity()));
        }
        if scenario.ros.sensor_frames {
            edges.extend(
                (self.base != self.base_link)
                    .then(|| transform(stamp, &self.base, &self.base_link, Isometry3::identity())),
            );
            edges.extend(
                self.fixed
                    .values()
                    .map(|edge| transform(stamp, &edge.parent, &edge.child, edge.parent_from_child)),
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
        match self.fixed.values().find(|edge| edge.child == *frame) {
            _ if *frame == self.map || frame.is_empty() => Ok(Isometry3::identity()),
            _ if *frame == self.base || *frame == self.base_link => world_from_body,
            // It only drifts, so a goal in it stays good.
            _ if *frame == self.odom => {
                Ok(then.unwrap_or_else(|| FramePoses::now(self.vehicle, simulation)).world_from_odom)
            }
            Some(edge) => Ok(world_from_body? * edge.body_from_child),
            None => Err(format!(
                "its frame must be `{}`, `{}`, `{}` or a sensor's",
                self.map, self.odom, self.base_link
            )),
        }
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
