//! What the stack is told as the mission goes on: phases, signals and orders.

use messages::geometry_msgs::PoseStamped;
use messages::nav_msgs::Path;
use messages::std_msgs::{self, Float64, Header};
use missions::{Action, Mission};
use nalgebra::{Isometry3, Vector3};
use record::{Event, Order, Sink};
use world::{Route, World};

use super::outputs::{Outgoing, Schema, outgoing};
use crate::Simulation;

/// In metres, between the poses of a published route.
const ROUTE_SPACING: f64 = 1.0;

/// The topics. A mission has only those that it has use for.
#[derive(Default)]
pub(super) struct Briefing {
    phase: Option<usize>,
    signal: Option<usize>,
    vehicles: Vec<Orders>,
}

struct Orders {
    /// The line, and the waypoints.
    route: Option<[usize; 2]>,
    speed: usize,
    slot: Option<usize>,
}

impl Briefing {
    /// `advertise` takes a topic's usual name, its type and whether it is latched.
    pub fn new(mission: &Mission, mut advertise: impl FnMut(&str, Schema, bool) -> usize) -> Self {
        let text = Schema::of::<std_msgs::String>();
        let phase = (!mission.phases.is_empty()).then(|| advertise("/mission/phase", text, true));
        let signal = (!mission.script.signals.is_empty()).then(|| advertise("/mission/signal", text, true));
        let orders = |(index, plan): (usize, &missions::VehiclePlan)| {
            let mut topic =
                |name, schema, is_latched| advertise(&format!("/{}/{name}", plan.name), schema, is_latched);
            let routes =
                |action: &Action| matches!(action, Action::TakeRoute { vehicle, .. } if *vehicle == index);
            let follows = |action: &Action| matches!(action, Action::Order(vehicle, Order::Follow(_)) if *vehicle == index);
            Orders {
                route: (plan.route.is_some() || mission.actions().any(routes))
                    .then(|| ["route", "waypoints"].map(|name| topic(name, Schema::of::<Path>(), true))),
                speed: topic("target_speed", Schema::of::<Float64>(), true),
                slot: mission
                    .actions()
                    .any(follows)
                    .then(|| topic("formation_slot", Schema::of::<PoseStamped>(), false)),
            }
        };
        Self { phase, signal, vehicles: mission.vehicles.iter().enumerate().map(orders).collect() }
    }

    /// Each vehicle's first route and speed.
    pub fn at_start(&self, mission: &Mission, map: &Header) -> Vec<Outgoing> {
        let of_vehicle = |(orders, plan): (&Orders, &missions::VehiclePlan)| {
            let route = plan.route.iter().flat_map(|route| orders.route(route, 0.0, &mission.world, map));
            route.chain([outgoing(orders.speed, &Float64 { data: plan.speed })]).collect::<Vec<_>>()
        };
        self.vehicles.iter().zip(&mission.vehicles).flat_map(of_vehicle).collect()
    }

    /// What has changed at the present tick. A vehicle that is to wait has a target speed of zero.
    pub fn news(&self, simulation: &Simulation<impl Sink>, map: &Header) -> Vec<Outgoing> {
        let text = |topic: Option<usize>, data: &String| {
            Some(outgoing(topic?, &std_msgs::String { data: data.clone() }))
        };
        let mut messages = Vec::new();
        for event in simulation.events() {
            match event {
                Event::PhaseBegan { name } => messages.extend(text(self.phase, name)),
                Event::Signal { name } => messages.extend(text(self.signal, name)),
                Event::Ordered { vehicle, order } => {
                    let (orders, duty) = (&self.vehicles[*vehicle], simulation.duty(*vehicle));
                    if let Order::Route { route, reached } = order {
                        let from =
                            route.stations().get(reached.saturating_sub(1)).copied().unwrap_or_default();
                        messages.extend(orders.route(route, from, simulation.world(), map));
                    }
                    let data = if duty.is_waiting { 0.0 } else { duty.speed };
                    messages.push(outgoing(orders.speed, &Float64 { data }));
                }
                _ => {}
            }
        }
        messages
    }

    /// Where each follower is to be.
    pub fn slots(&self, simulation: &Simulation<impl Sink>, map: &Header) -> Vec<Outgoing> {
        let slot = |(vehicle, orders): (usize, &Orders)| {
            let (point, yaw) = simulation.slot_pose(vehicle)?;
            Some(outgoing(orders.slot?, &on_ground(point, yaw, simulation.world(), map)))
        };
        self.vehicles.iter().enumerate().filter_map(slot).collect()
    }
}

impl Orders {
    fn route(&self, route: &Route, from: f64, world: &World, map: &Header) -> Vec<Outgoing> {
        let path = |(topic, stations): (usize, Vec<f64>)| {
            let ahead = stations.into_iter().filter(|station| *station >= from);
            let poses =
                ahead.map(|station| on_ground(route.point_at(station), route.yaw_at(station), world, map));
            outgoing(topic, &Path { header: map.clone(), poses: poses.collect() })
        };
        let stations = [route.stations_every(ROUTE_SPACING).collect(), route.stations().to_vec()];
        self.route.into_iter().flatten().zip(stations).map(path).collect()
    }
}

fn on_ground(point: nalgebra::Point2<f64>, yaw: f64, world: &World, map: &Header) -> PoseStamped {
    let height = world.ground.at(point).map_or(0.0, |ground| ground.height);
    PoseStamped {
        header: map.clone(),
        pose: Isometry3::new(point.coords.push(height), Vector3::z() * yaw).into(),
    }
}
