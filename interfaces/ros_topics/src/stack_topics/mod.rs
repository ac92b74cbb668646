//! The stack's own topics: which are recorded, and what the reports are to show of them.

mod costmap;

use std::collections::BTreeMap;

use config::InputErrors;
use messages::builtin_interfaces::Time;
use messages::diagnostic_msgs::DiagnosticArray;
use messages::geometry_msgs::{PoseStamped, PoseWithCovarianceStamped, Twist, TwistStamped};
use messages::nav_msgs::{OccupancyGrid, Odometry, Path};
use messages::rcl_interfaces::Log;
use messages::std_msgs::{self, Header};
use messages::tf2_msgs::TFMessage;
use messages::visualization_msgs::{Marker, MarkerArray};
use messages::{Message, MessageSchema, decode, encode};
use nalgebra::{Isometry3, Point2, Point3};
use record::{Event, LogLevel, LogLine};
use scenario::Scenario;
use sim_node::Simulation;
use world::Tick;

use self::costmap::PlacedGrid;
use crate::frames::VehicleFrames;
use crate::names::is_topic_name;
use crate::{PoseHistory, Topic};

/// The least time between two plans of a topic that are kept for the reports, and between two costmaps.
const PLAN_INTERVAL: Tick = Tick(Tick::PER_SECOND / 5);
const COSTMAP_INTERVAL: Tick = Tick(Tick::PER_SECOND / 2);
const MOST_PLAN_POINTS: usize = 200;
const MOST_TOPICS: usize = 100;
const MOST_DIAGNOSED: usize = 1000;

/// The types that are known without the stack's own definitions.
pub const RECORDED_TYPES: [MessageSchema; 14] = [
    MessageSchema::of::<Log>(),
    MessageSchema::of::<DiagnosticArray>(),
    MessageSchema::of::<Path>(),
    MessageSchema::of::<OccupancyGrid>(),
    MessageSchema::of::<Odometry>(),
    MessageSchema::of::<PoseStamped>(),
    MessageSchema::of::<PoseWithCovarianceStamped>(),
    MessageSchema::of::<Twist>(),
    MessageSchema::of::<TwistStamped>(),
    MessageSchema::of::<TFMessage>(),
    MessageSchema::of::<Marker>(),
    MessageSchema::of::<MarkerArray>(),
    MessageSchema::of::<std_msgs::String>(),
    MessageSchema::of::<std_msgs::Float64>(),
];

/// Turns the stack's own messages into events.
#[derive(Clone)]
pub struct StackTopics {
    /// The usual ones, and those that the mission names.
    pub names: Vec<String>,
    /// The name and the frames of each vehicle that the stack may know.
    vehicles: Vec<(String, VehicleFrames)>,
    views: BTreeMap<String, TopicView>,
    /// The latest level of each part that has been diagnosed.
    diagnosed: BTreeMap<String, u8>,
}

/// What is left to show of a topic, and when that may next be done.
#[derive(Clone, Default)]
struct TopicView {
    vehicle: usize,
    due: Tick,
    plan: Option<(Tick, Vec<[f64; 2]>)>,
    grid: Option<PlacedGrid>,
}

impl StackTopics {
    pub(crate) fn new<'f>(scenario: &Scenario, frames: impl Iterator<Item = &'f VehicleFrames>) -> Self {
        let mut vehicles: Vec<_> =
            frames.map(|frames| (scenario.vehicles[frames.vehicle].name.clone(), frames.clone())).collect();
        vehicles.sort_by_key(|(_, frames)| !scenario.is_connected(frames.vehicle));
        let plans = vehicles.iter().filter(|(_, frames)| scenario.is_connected(frames.vehicle));
        let usual = ["/rosout", "/diagnostics", "/plan"].map(String::from).into_iter();
        let named = scenario.ros.record.iter().map(|name| name.value.clone());
        let mut names: Vec<_> =
            usual.chain(plans.map(|(name, _)| format!("/{name}/plan"))).chain(named).collect();
        names.sort();
        names.dedup();
        Self { names, vehicles, views: BTreeMap::new(), diagnosed: BTreeMap::new() }
    }

    /// Checks the names in `ros.record` against what the simulator publishes.
    pub(crate) fn check(scenario: &Scenario, published: &[Topic], errors: &mut InputErrors) {
        for (index, name) in scenario.ros.record.iter().enumerate() {
            let is_own =
                published.iter().any(|it| it.name == name.value && it.schema.message_type != TFMessage::TYPE);
            if !is_topic_name(name) {
                let error = name.error(format!("`{}` cannot name a topic", name.value));
                errors.push(error.help("write the whole name, like `/local_costmap/costmap`"));
            } else if is_own {
                let error = name.error(format!("the simulator itself publishes {}", name.value));
                errors.push(error.help("leave it out, and run with --record-sensors"));
            } else if index == MOST_TOPICS {
                errors.push(
                    name.error(format!("only {MOST_TOPICS} topics can be recorded")).help("name fewer"),
                );
            }
        }
    }

    /// Gives the lines in a message, and keeps a plan or a costmap for [`Self::due`]. An error says why it is not shown.
    pub fn read(
        &mut self,
        topic: &str,
        message_type: &str,
        cdr: &[u8],
        simulation: &Simulation,
        history: &PoseHistory,
    ) -> Result<Vec<LogLine>, String> {
        let text = |error: messages::DecodeError| error.to_string();
        match message_type {
            Log::TYPE => return Ok(Vec::from_iter(log_line(&decode(cdr).map_err(text)?))),
            DiagnosticArray::TYPE => return Ok(self.changes(decode(cdr).map_err(text)?)),
            Path::TYPE => {
                let Path { header, poses } = decode(cdr).map_err(text)?;
                let header =
                    poses.first().filter(|_| header.frame_id.is_empty()).map_or(&header, |it| &it.header);
                let (view, world_from_frame) = self.place(topic, header, simulation, history)?;
                view.plan = Some((simulation.tick(), plan(&poses, &world_from_frame)?));
            }
            OccupancyGrid::TYPE => {
                let grid: OccupancyGrid = decode(cdr).map_err(text)?;
                let (view, world_from_frame) = self.place(topic, &grid.header, simulation, history)?;
                view.grid = Some(PlacedGrid::new(grid, &world_from_frame, simulation.tick())?);
            }
            _ => {}
        }
        Ok(Vec::new())
    }

    /// A topic belongs to the vehicle whose name it begins with, or else to the first that has its frame.
    fn place(
        &mut self,
        topic: &str,
        header: &Header,
        simulation: &Simulation,
        history: &PoseHistory,
    ) -> Result<(&mut TopicView, Isometry3<f64>), String> {
        let named = self.vehicles.iter().filter(|(name, _)| topic.starts_with(&format!("/{name}/")));
        let placed = named
            .chain(&self.vehicles)
            .map(|(_, frames)| Ok((frames.vehicle, frames.world_from(header, simulation, history)?)));
        let (vehicle, world_from_frame) = placed
            .reduce(|first, next| first.or_else(|cause: String| next.or(Err(cause))))
            .ok_or("there is no vehicle")??;
        let view = self.views.entry(topic.into()).or_default();
        view.vehicle = vehicle;
        Ok((view, world_from_frame))
    }

    fn changes(&mut self, diagnostics: DiagnosticArray) -> Vec<LogLine> {
        let mut lines = Vec::new();
        for status in diagnostics.status {
            let source = shortened(&status.name);
            if self.diagnosed.len() < MOST_DIAGNOSED || self.diagnosed.contains_key(&source) {
                let earlier = self.diagnosed.insert(source.clone(), status.level).unwrap_or(0);
                let (level, state) = match status.level {
                    0 => (LogLevel::Info, "ok"),
                    1 => (LogLevel::Warn, "warning"),
                    2 => (LogLevel::Error, "error"),
                    _ => (LogLevel::Warn, "stale"),
                };
                let text = format!("diagnostics, {state}: {}", shortened(&status.message));
                lines.extend((status.level != earlier).then_some(LogLine { level, source, text }));
            }
        }
        lines
    }

    /// The plans and the costmaps to record now, each with its topic. Of those that come faster, the latest is taken.
    pub fn due(&mut self, simulation: &Simulation) -> Vec<(String, Event)> {
        let (now, mut events) = (simulation.tick(), Vec::new());
        // What the stack knew at a collision matters most.
        let is_collision =
            record::events_in(simulation.entries()).any(|it| matches!(it, Event::Collision { .. }));
        for (topic, view) in self.views.iter_mut().filter(|(_, view)| view.due <= now || is_collision) {
            let vehicle = view.vehicle;
            if let Some((received, points)) = view.plan.take() {
                view.due = now + PLAN_INTERVAL;
                events.push((
                    topic.clone(),
                    Event::Planned { vehicle, topic: topic.clone(), received, points },
                ));
            } else if let Some(grid) = &mut view.grid
                && let Some(costmap) = grid.part_round(simulation.motion(vehicle).position())
            {
                view.due = now + COSTMAP_INTERVAL;
                events.push((
                    topic.clone(),
                    Event::Mapped { vehicle, topic: topic.clone(), costmap: costmap.into() },
                ));
            }
        }
        events
    }
}

fn shortened(text: &str) -> String {
    text.chars().take(500).collect()
}

fn log_line(log: &Log) -> Option<LogLine> {
    let levels = [(50, LogLevel::Fatal), (40, LogLevel::Error), (30, LogLevel::Warn), (20, LogLevel::Info)];
    let (_, level) = levels.into_iter().find(|(least, _)| log.level >= *least)?;
    Some(LogLine { level, source: shortened(&log.name), text: shortened(&log.msg) })
}

/// The points are closest at the start, where the vehicle is.
fn plan(poses: &[PoseStamped], world_from_frame: &Isometry3<f64>) -> Result<Vec<[f64; 2]>, String> {
    let (count, kept) = (poses.len(), poses.len().min(MOST_PLAN_POINTS));
    let point = |index: usize| {
        let share = index as f64 / (kept - 1).max(1) as f64;
        let at = &poses[index + ((count - kept) as f64 * share * share) as usize].pose.position;
        let point: Point2<f64> = (world_from_frame * Point3::new(at.x, at.y, at.z)).xy();
        messages::finite(point.map(|metres| (metres * 100.0).round() / 100.0).into())
    };
    (0..kept).map(point).collect()
}

/// A message with its stamps in the mission's time, like all else in a record. `definition` is its `.msg` text.
///
/// A stamp of another clock becomes the time of arrival. So does one of zero.
pub fn in_mission_time(
    message_type: &str,
    definition: &str,
    mut cdr: Vec<u8>,
    clock: Tick,
    now: Tick,
) -> Vec<u8> {
    let convert = |stamp: &mut Time| {
        let age = clock.nanoseconds().checked_sub(stamp.nanoseconds()).filter(|_| stamp.nanoseconds() > 0);
        *stamp = Time::from_nanoseconds(now.nanoseconds().saturating_sub(age.unwrap_or(0)));
    };
    if message_type == TFMessage::TYPE
        && let Ok(mut message) = decode::<TFMessage>(&cdr)
    {
        message.transforms.iter_mut().for_each(|it| convert(&mut it.header.stamp));
        return encode(&message);
    }
    let lines = definition.lines().filter_map(|line| line.split('#').next());
    let first_type = lines.filter(|line| !line.contains('=')).find_map(|line| line.split_whitespace().next());
    // A leading stamp is the eight bytes after the header, which here says that they are little-endian.
    if matches!(first_type, Some("std_msgs/Header" | "Header" | "builtin_interfaces/Time"))
        && cdr.starts_with(&[0, 1])
        && let Ok(mut stamp) = decode::<Time>(&cdr)
    {
        convert(&mut stamp);
        cdr[4..12].copy_from_slice(&encode(&stamp)[4..12]);
    }
    cdr
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_keeps_its_age_and_one_of_another_clock_becomes_the_time_of_arrival() {
        let converted = |seconds: u64| {
            let message =
                PoseStamped { header: Header::new(seconds * 1_000_000_000, "map"), ..Default::default() };
            let [clock, now] = [30.0, 10.0].map(Tick::from_seconds);
            let cdr =
                in_mission_time(PoseStamped::TYPE, &PoseStamped::definition(), encode(&message), clock, now);
            let PoseStamped { header, .. } = decode(&cdr).unwrap();
            (header.stamp.sec, header.frame_id)
        };
        assert_eq!([28, 5, 0, 1_800_000_000].map(converted), [8, 0, 10, 10].map(|it| (it, "map".into())));
    }

    #[test]
    fn a_long_plan_is_thinned_and_keeps_its_ends() {
        for count in [0, 1, 2, 200, 201, 5000] {
            let pose = |x: u16| PoseStamped {
                pose: Isometry3::translation(x.into(), 0.0, 0.0).into(),
                ..Default::default()
            };
            let points = plan(&(0..count).map(pose).collect::<Vec<_>>(), &Isometry3::identity()).unwrap();
            assert_eq!(points.len(), usize::from(count).min(MOST_PLAN_POINTS));
            assert!(points.is_sorted_by(|a, b| a[0] < b[0]));
            assert_eq!(points.last().map(|last| last[0]), count.checked_sub(1).map(f64::from));
        }
    }
}
