//! Handing the stack its next goal, for one that does not read routes.

mod parking;
mod route_section;
#[cfg(test)]
mod tests;

use messages::geometry_msgs::PoseStamped;
use messages::std_msgs::Header;
use nalgebra::{Isometry3, Point2};
use record::Event;
use scenario::{DriverKind, GoalDelivery, Scenario, StackPrivilege};
use sim_node::Simulation;
use tasks::Order;
use world::{Route, Tick};

use self::parking::ParkingBay;
use self::route_section::{RouteSection, RouteWithProgress};
use super::frames::VehicleFrames;
use super::registry::{OutgoingMessage, TopicRegistry, outgoing};
use super::task_topics::{at_height, on_ground};

/// How often a moving slot is handed over anew, or a goal that the stack does not act on.
const REPEAT: Tick = Tick(2 * Tick::PER_SECOND);

/// Something to hand over now.
pub enum OutgoingGoal {
    /// On a topic.
    Message(OutgoingMessage),
    /// To the client with this index in [`GoalDispatcher::clients`]. With no poses, the last goal is cancelled.
    Action(usize, Vec<PoseStamped>),
}

/// What hands one vehicle's goals to Nav2.
#[derive(Clone)]
pub struct ActionClient {
    /// The vehicle's index.
    pub vehicle: usize,
    /// The name and the kind of each action that it can use. The first that is served is used.
    pub actions: Vec<(String, GoalDelivery)>,
}

/// The goals of the vehicles that the stack drives.
#[derive(Clone)]
pub struct GoalDispatcher {
    /// There is one for each such vehicle, or none at all.
    pub clients: Vec<ActionClient>,
    vehicles: Vec<VehicleGoalState>,
}

#[derive(Clone)]
struct VehicleGoalState {
    vehicle: usize,
    base_link: String,
    /// With none, it has the client of its own index.
    topic: Option<usize>,
    last: Target,
    sent: Tick,
    /// Whether the stack has said that it has reached the last goal.
    has_succeeded: bool,
    /// Whether it has given that up.
    has_failed: bool,
    /// Whether a bay still gets a pose before it.
    lines_up: bool,
}

#[derive(Clone, PartialEq)]
enum Target {
    Nothing,
    /// Where the vehicle is. A stack that commands only while it has a goal can thus start a mission with a wait.
    Here,
    Slot(Point2<f64>, f64),
    Route(RouteSection),
}

impl GoalDispatcher {
    pub(super) fn new<'f>(
        scenario: &Scenario,
        vehicles: impl Iterator<Item = &'f VehicleFrames>,
        catalogue: &mut TopicRegistry,
    ) -> Self {
        const TO_POSE: (&str, GoalDelivery) = ("navigate_to_pose", GoalDelivery::NavigateToPose);
        let actions: &[_] = match scenario.ros.goals {
            GoalDelivery::NavigateThroughPoses => {
                &[("navigate_through_poses", GoalDelivery::NavigateThroughPoses), TO_POSE]
            }
            GoalDelivery::NavigateToPose => &[TO_POSE],
            GoalDelivery::FollowPath => &[("follow_path", GoalDelivery::FollowPath)],
            GoalDelivery::GoalPose | GoalDelivery::None => &[],
        };
        let mut goals = Self { clients: Vec::new(), vehicles: Vec::new() };
        for &VehicleFrames { vehicle, ref base_link, .. } in
            vehicles.filter(|_| scenario.ros.goals != GoalDelivery::None)
        {
            let usual = |name: &str| format!("/{}/{name}", scenario.vehicles[vehicle].name);
            let topic = actions.is_empty().then(|| catalogue.latched::<PoseStamped>(&usual("goal_pose")));
            let actions =
                actions.iter().map(|(name, kind)| (catalogue.names.topics.name(&usual(name)), *kind));
            goals
                .clients
                .extend(topic.is_none().then(|| ActionClient { vehicle, actions: actions.collect() }));
            let (base_link, last) = (base_link.clone(), Target::Nothing);
            goals.vehicles.push(VehicleGoalState {
                vehicle,
                base_link,
                topic,
                last,
                sent: Tick(0),
                has_succeeded: false,
                has_failed: false,
                lines_up: true,
            });
        }
        goals
    }

    /// Notes that a client's goal has succeeded. If a waypoint is still due, it gets another.
    pub fn succeed(&mut self, client: usize) {
        self.vehicles[client].has_succeeded = true;
    }

    /// Notes that a client's goal has been given up. The carrier offers it again, unless an easier one replaces it.
    pub fn fail(&mut self, client: usize) {
        self.vehicles[client].has_failed = true;
    }

    /// Those that have changed, or must be repeated. `map` is stamped with the clock.
    pub fn due(&mut self, simulation: &Simulation, map: &Header, has_started: bool) -> Vec<OutgoingGoal> {
        let clock = Tick::from_nanoseconds(map.stamp.nanoseconds());
        let due = |(index, to): (usize, &mut VehicleGoalState)| {
            to.lines_up |= has_started && to.is_rerouted(simulation);
            let has_lined_up = to.has_lined_up(simulation);
            let target = to
                .new_target(simulation, clock, has_started)
                .or_else(|| has_lined_up.then(|| to.last.clone()))?;
            let was_here = std::mem::replace(&mut to.last, target) == Target::Here;
            (to.sent, to.has_succeeded, to.has_failed) = (clock, false, false);
            let poses = to.poses(simulation, map);
            Some(match (to.topic, poses.first()) {
                (None, _) => OutgoingGoal::Action(index, poses),
                (Some(topic), Some(pose)) => OutgoingGoal::Message(outgoing(topic, pose)),
                (Some(_), None) if was_here => return None,
                // A topic cannot cancel, so a vehicle that is to halt is sent to where it is.
                (Some(topic), None) => OutgoingGoal::Message(outgoing(topic, &to.here(simulation, map))),
            })
        };
        self.vehicles.iter_mut().enumerate().filter_map(due).collect()
    }
}

impl VehicleGoalState {
    /// `None` while the last one holds.
    fn new_target(&self, simulation: &Simulation, clock: Tick, has_started: bool) -> Option<Target> {
        let (scenario, orders) = (simulation.scenario(), simulation.orders(self.vehicle));
        let is_stale = clock >= self.sent + REPEAT;
        let is_unanswered =
            self.has_succeeded || self.topic.is_some() && simulation.is_uncommanded(self.vehicle);
        let is_driving = !orders.is_waiting && simulation.driver(self.vehicle) == DriverKind::Ros;
        let slot = simulation
            .slot_pose(self.vehicle)
            .filter(|_| is_driving && scenario.ros.grants(StackPrivilege::LeaderPose));
        let is_on_route = !orders.has_arrived() || matches!(self.last, Target::Route(_));
        let way =
            RouteWithProgress::of(orders).filter(|_| is_driving && orders.slot.is_none() && is_on_route);
        let target = match (slot, way, &self.last) {
            (Some(_), _, Target::Slot(..)) if !is_stale => return None,
            (Some((point, yaw)), ..) => Target::Slot(point, yaw),
            (_, Some(way), Target::Route(last))
                if !(way.has_outrun(last) || has_started && self.is_rerouted(simulation)) =>
            {
                return (is_stale && is_unanswered && !orders.has_arrived())
                    .then(|| self.ahead(way, scenario));
            }
            (_, Some(way), _) => self.ahead(way, scenario),
            _ if has_started => return (self.last != Target::Nothing).then_some(Target::Nothing),
            _ => Target::Here,
        };
        (target != self.last || is_stale && is_unanswered).then_some(target)
    }

    fn is_rerouted(&self, simulation: &Simulation) -> bool {
        let is_own = |event: &Event| matches!(event, Event::Ordered { vehicle, order: Order::Route { .. } } if *vehicle == self.vehicle);
        simulation.events().iter().any(is_own)
    }

    fn ahead(&self, way: RouteWithProgress, scenario: &Scenario) -> Target {
        let curvature = scenario.vehicles[self.vehicle].start.max_curvature();
        Target::Route(match scenario.ros.goals {
            GoalDelivery::NavigateThroughPoses => way.next_waypoints(curvature.map_or(0.0, f64::recip)),
            GoalDelivery::FollowPath => way.line_ahead(),
            _ => way.next_waypoint(),
        })
    }

    fn poses(&self, simulation: &Simulation, map: &Header) -> Vec<PoseStamped> {
        let orders = simulation.orders(self.vehicle);
        match (&self.last, &orders.route) {
            (Target::Here, _) => vec![self.here(simulation, map)],
            (Target::Slot(point, yaw), _) => vec![on_ground(*point, *yaw, simulation, map)],
            (Target::Route(stretch), Some((route, _))) => {
                let bay = self.bay(route, simulation.scenario());
                let poses = stretch.poses.iter().flat_map(|&(station, yaw)| {
                    let point = route.point_at(station);
                    let poses = match bay.as_ref().filter(|_| station >= route.length()) {
                        None => vec![(point, yaw)],
                        Some(bay) => bay.poses(yaw, self.lines_up),
                    };
                    poses.into_iter().map(move |(point, yaw)| {
                        at_height(on_ground(point, yaw, simulation, map), route.height_at(station))
                    })
                });
                poses.collect()
            }
            _ => Vec::new(),
        }
    }

    fn bay(&self, route: &Route, scenario: &Scenario) -> Option<ParkingBay> {
        ParkingBay::at_end_of(route, self.vehicle, scenario)
    }

    /// Stops asking for the pose before a bay once the vehicle has passed it, or the stack has failed with it.
    fn has_lined_up(&mut self, simulation: &Simulation) -> bool {
        let (Target::Route(stretch), Some((route, _))) = (&self.last, &simulation.orders(self.vehicle).route)
        else {
            return false;
        };
        let has_end = stretch.poses.last().is_some_and(|(station, _)| *station >= route.length());
        let bay = (self.lines_up && has_end).then(|| self.bay(route, simulation.scenario())).flatten();
        let is_next = stretch.poses.len() == 1;
        let is_done = bay.filter(ParkingBay::needs_lining_up).is_some_and(|bay| {
            self.has_failed || is_next && bay.is_lined_up(&simulation.motion(self.vehicle))
        });
        self.lines_up &= !is_done;
        is_done
    }

    fn here(&self, simulation: &Simulation, map: &Header) -> PoseStamped {
        if !simulation.scenario().vehicles[self.vehicle].has_ideal_odometry() {
            // In `map`, this would tell the stack its true pose. A stamp of zero means the latest pose that it knows.
            return PoseStamped {
                header: Header::new(0, &self.base_link),
                pose: Isometry3::identity().into(),
            };
        }
        let motion = simulation.motion(self.vehicle);
        let height = simulation.vehicle(self.vehicle).controls_height().then(|| motion.point().z);
        at_height(on_ground(motion.position(), motion.yaw(), simulation, map), height)
    }
}
