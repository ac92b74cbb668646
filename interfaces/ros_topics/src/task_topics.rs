//! What the stack is told of its task as the mission goes on: phases, signals and orders.

use std::collections::BTreeSet;

use messages::MessageSchema;
use messages::geometry_msgs::PoseStamped;
use messages::nav_msgs::{Odometry, Path};
use messages::nav2_msgs::SpeedLimit;
use messages::std_msgs::{self, Float64, Header};
use messages::visualization_msgs::MarkerArray;
use nalgebra::{Isometry3, Point2, Vector3};
use record::Event;
use scenario::{Action, Scenario, StackPrivilege};
use sim_node::Simulation;
use tasks::{Order, Orders};
use world::{Manoeuvre, Schedule};

use super::registry::{OutgoingMessage, TopicRegistry, outgoing};
use super::{measurements, scored_places, speed_limit};

/// In metres, between the poses of a published route.
const ROUTE_SPACING: f64 = 1.0;

/// The topics. A mission has only those that it has use for.
#[derive(Clone)]
pub(super) struct TaskTopics {
    phase: Option<usize>,
    signal: Option<usize>,
    zones: usize,
    places: usize,
    markers: usize,
    fire: Option<usize>,
    vehicles: Vec<OrderTopics>,
    /// The topics on which a speed limit has been lowered for a zone.
    pub slowed: BTreeSet<usize>,
}

#[derive(Clone)]
struct OrderTopics {
    vehicle: usize,
    /// The line, the waypoints, and the one that is due.
    route: Option<[usize; 3]>,
    speed: usize,
    speed_limit: Option<usize>,
    reach: usize,
    slot: Option<usize>,
    /// The slot's pose, and the leader's odometry.
    leader: Option<[usize; 2]>,
    manoeuvre: Option<usize>,
    last_goal: Option<Point2<f64>>,
    last_manoeuvre: Option<Manoeuvre>,
}

impl TaskTopics {
    pub fn new(
        scenario: &Scenario,
        vehicles: impl Iterator<Item = usize>,
        catalogue: &mut TopicRegistry,
    ) -> Self {
        /// Several signals can be sent at one tick.
        const SIGNALS_KEPT: u16 = 10;
        Self {
            phase: (!scenario.phases.is_empty())
                .then(|| catalogue.latched::<std_msgs::String>("/mission/phase")),
            signal: (!scenario.script.signals.is_empty()).then(|| {
                catalogue.add("/mission/signal", MessageSchema::of::<std_msgs::String>(), true, SIGNALS_KEPT)
            }),
            zones: catalogue.latched::<std_msgs::String>("/mission/zones"),
            places: catalogue.latched::<std_msgs::String>("/mission/places"),
            markers: catalogue.latched::<MarkerArray>("/mission/markers"),
            fire: scenario
                .actions()
                .any(|action| {
                    matches!(action, Action::Order(_, Order::Manoeuvre(Manoeuvre::FollowFire { .. })))
                })
                .then(|| catalogue.latched::<Path>("/mission/fire_front")),
            vehicles: vehicles.map(|vehicle| OrderTopics::new(scenario, vehicle, catalogue)).collect(),
            slowed: BTreeSet::new(),
        }
    }

    /// The zones and places, and each vehicle's first orders.
    pub fn at_start(&self, simulation: &Simulation, map: &Header) -> Vec<OutgoingMessage> {
        let mut messages = self.landmarks(simulation, map);
        for order_topics in &self.vehicles {
            let orders = simulation.orders(order_topics.vehicle);
            messages.push(outgoing(order_topics.reach, &Float64 { data: orders.reach }));
            messages.extend(order_topics.route(simulation, map, true));
            messages.extend(order_topics.standing(simulation.scenario(), orders, map));
        }
        messages
    }

    /// What has changed at the present tick.
    pub fn news(&mut self, simulation: &Simulation, map: &Header) -> Vec<OutgoingMessage> {
        let text = |topic: Option<usize>, data: &String| {
            Some(outgoing(topic?, &std_msgs::String { data: data.clone() }))
        };
        let mut messages = Vec::new();
        for event in simulation.events() {
            match event {
                Event::PhaseBegan { name } => messages.extend(text(self.phase, name)),
                Event::Signal { name } => messages.extend(text(self.signal, name)),
                Event::Ordered { vehicle, order } => {
                    let Some(order_topics) =
                        self.vehicles.iter().find(|order_topics| order_topics.vehicle == *vehicle)
                    else {
                        continue;
                    };
                    if matches!(order, Order::Route { .. }) {
                        messages.extend(order_topics.route(simulation, map, false));
                    }
                    messages.extend(order_topics.standing(
                        simulation.scenario(),
                        simulation.orders(*vehicle),
                        map,
                    ));
                }
                _ => {}
            }
        }
        if simulation.events().iter().any(|event| matches!(event, Event::ZoneAdded { .. })) {
            messages.extend(self.landmarks(simulation, map));
        }
        if let Some((topic, fire)) = self.fire.zip(simulation.world().fire.as_ref())
            && Schedule::hertz(1.0).is_due(simulation.tick())
        {
            let poses = fire.front().map(|point| on_ground(point, 0.0, simulation, map)).collect();
            messages.push(outgoing(topic, &Path { header: map.clone(), poses }));
        }
        for order_topics in &mut self.vehicles {
            let manoeuvre = simulation.orders(order_topics.vehicle).manoeuvre;
            if std::mem::replace(&mut order_topics.last_manoeuvre, manoeuvre) != manoeuvre {
                messages.extend(text(order_topics.manoeuvre, &serde_json::json!(manoeuvre).to_string()));
            }
            let goal = next_waypoint(simulation.orders(order_topics.vehicle));
            if let Some(([.., topic], (point, yaw))) = order_topics.route.zip(goal)
                && order_topics.last_goal.replace(point) != Some(point)
            {
                let pose = on_ground(point, yaw, simulation, map);
                messages.push(outgoing(
                    topic,
                    &at_height(pose, next_height(simulation.orders(order_topics.vehicle))),
                ));
            }
        }
        messages
    }

    /// For Nav2, which forgets a limit with each goal that ends, and hears none that was sent before it came.
    pub fn speed_limits(&mut self, simulation: &Simulation, map: &Header) -> Vec<OutgoingMessage> {
        let told = |order_topics: &OrderTopics| {
            let (topic, orders) = (order_topics.speed_limit?, simulation.orders(order_topics.vehicle));
            // A follower must keep up with its slot, whatever its own speed.
            let target = if orders.slot.is_some() { f64::INFINITY } else { orders.speed };
            let for_zones = speed_limit::for_zones(order_topics.vehicle, simulation);
            self.slowed.extend((for_zones < target).then_some(topic));
            // Zero stands for no limit.
            let speed_limit = Some(target.min(for_zones)).filter(|limit| limit.is_finite()).unwrap_or(0.0);
            Some(outgoing(topic, &SpeedLimit { header: map.clone(), percentage: false, speed_limit }))
        };
        self.vehicles.iter().filter_map(told).collect()
    }

    /// Where each follower is to be and where its leader is, if the mission grants that.
    pub fn leaders(&self, simulation: &Simulation, map: &Header) -> Vec<OutgoingMessage> {
        let told = |order_topics: &OrderTopics| {
            let ([slot, odometry], (point, yaw)) =
                (order_topics.leader?, simulation.slot_pose(order_topics.vehicle)?);
            let leader = simulation.orders(order_topics.vehicle).slot.as_ref()?.leader;
            let frame = format!("{}/base_link", simulation.scenario().vehicles[leader].name);
            Some([
                outgoing(slot, &on_ground(point, yaw, simulation, map)),
                outgoing(odometry, &measurements::exact(map, &frame, simulation.motion(leader))),
            ])
        };
        self.vehicles.iter().filter_map(told).flatten().collect()
    }

    fn landmarks(&self, simulation: &Simulation, map: &Header) -> Vec<OutgoingMessage> {
        let landmarks = scored_places::PublishedZonesAndPlaces::of(simulation.scenario(), simulation.world());
        let [zones, places] = landmarks.to_json().map(|data| std_msgs::String { data });
        let lift = |point| on_ground(point, 0.0, simulation, map).pose.position;
        vec![
            outgoing(self.zones, &zones),
            outgoing(self.places, &places),
            outgoing(self.markers, &landmarks.to_markers(map, lift)),
        ]
    }
}

impl OrderTopics {
    fn new(scenario: &Scenario, vehicle: usize, catalogue: &mut TopicRegistry) -> Self {
        let plan = &scenario.vehicles[vehicle];
        let usual = |topic: &str| format!("/{}/{topic}", plan.name);
        let has_route = plan.route.is_some()
            || scenario
                .actions()
                .any(|action| matches!(action, Action::TakeRoute { vehicle: own, .. } if *own == vehicle));
        let follows = scenario.is_follower(vehicle);
        Self {
            vehicle,
            route: has_route.then(|| {
                let [route, waypoints] =
                    ["route", "waypoints"].map(|topic| catalogue.latched::<Path>(&usual(topic)));
                [route, waypoints, catalogue.latched::<PoseStamped>(&usual("goal"))]
            }),
            speed: catalogue.latched::<Float64>(&usual("target_speed")),
            speed_limit: scenario
                .ros
                .is_nav2()
                .then(|| catalogue.stream::<SpeedLimit>(&usual("speed_limit"))),
            reach: catalogue.latched::<Float64>(&usual("waypoint_reach")),
            slot: follows.then(|| catalogue.latched::<PoseStamped>(&usual("formation_slot"))),
            leader: (follows && scenario.ros.grants(StackPrivilege::LeaderPose)).then(|| {
                [
                    catalogue.stream::<PoseStamped>(&usual("formation_pose")),
                    catalogue.stream::<Odometry>(&usual("leader/odom")),
                ]
            }),
            manoeuvre: scenario
                .actions()
                .any(|action| matches!(action, Action::Order(own, Order::Manoeuvre(_)) if *own == vehicle))
                .then(|| catalogue.latched::<std_msgs::String>(&usual("manoeuvre"))),
            last_goal: None,
            last_manoeuvre: None,
        }
    }

    /// From the last waypoint reached; or for a stack that joins a resumed run, from where the vehicle is.
    fn route(&self, simulation: &Simulation, map: &Header, is_joining: bool) -> Vec<OutgoingMessage> {
        let Some((route, progress)) = &simulation.orders(self.vehicle).route else { return Vec::new() };
        let last = route.stations()[progress.reached().saturating_sub(1)];
        let next = route.stations().get(progress.reached()).copied().unwrap_or(last);
        let from = match is_joining {
            _ if simulation.tick().0 == 0 => 0.0,
            true => route.nearest_station(simulation.motion(self.vehicle).position(), last, next),
            false => last,
        };
        let path = |(topic, stations): (usize, Vec<f64>)| {
            let pose = |station| {
                at_height(
                    on_ground(route.point_at(station), route.yaw_at(station), simulation, map),
                    route.height_at(station),
                )
            };
            let poses = stations.into_iter().filter(|station| *station >= from).map(pose).collect();
            outgoing(topic, &Path { header: map.clone(), poses })
        };
        let stations = [route.stations_every(ROUTE_SPACING).collect(), route.stations().to_vec()];
        self.route.into_iter().flatten().zip(stations).map(path).collect()
    }

    /// The speed, which is zero for a vehicle that is to wait; and the slot, which is in its leader's frame.
    fn standing(&self, scenario: &Scenario, orders: &Orders, map: &Header) -> Vec<OutgoingMessage> {
        let speed =
            outgoing(self.speed, &Float64 { data: if orders.is_waiting { 0.0 } else { orders.speed } });
        let (frame_id, offset) = orders.slot.as_ref().map_or_else(Default::default, |slot| {
            (
                format!("{}/base_link", scenario.vehicles[slot.leader].name),
                Vector3::new(-slot.behind, slot.left, 0.0),
            )
        });
        let slot = PoseStamped {
            header: Header { stamp: map.stamp.clone(), frame_id },
            pose: Isometry3::from(offset).into(),
        };
        [speed].into_iter().chain(self.slot.map(|topic| outgoing(topic, &slot))).collect()
    }
}

/// The waypoint that is due, and the yaw with which the route comes to it.
fn next_waypoint(orders: &Orders) -> Option<(Point2<f64>, f64)> {
    let ((route, progress), point) = (orders.route.as_ref()?, orders.next_waypoint()?);
    let leg = point - route.waypoints()[progress.reached().saturating_sub(1)];
    Some((point, libm::atan2(leg.y, leg.x)))
}

/// The z of the waypoint that is due, if it has one.
fn next_height(orders: &Orders) -> Option<f64> {
    let (route, progress) = orders.route.as_ref()?;
    route.height_at(*route.stations().get(progress.reached())?)
}

pub(super) fn at_height(mut pose: PoseStamped, height: Option<f64>) -> PoseStamped {
    pose.pose.position.z = height.unwrap_or(pose.pose.position.z);
    pose
}

pub(super) fn on_ground(point: Point2<f64>, yaw: f64, simulation: &Simulation, map: &Header) -> PoseStamped {
    let is_planar = simulation.scenario().ros.is_planar;
    let position =
        point.coords.push(if is_planar { 0.0 } else { simulation.world().ground.height_near(point) });
    PoseStamped { header: map.clone(), pose: Isometry3::new(position, Vector3::z() * yaw).into() }
}
