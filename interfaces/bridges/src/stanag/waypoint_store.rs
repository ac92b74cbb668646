//! A vehicle's store of waypoints and routes. An upload takes effect whole, or not at all.

use std::collections::BTreeMap;

use super::messages::{MessageBody, Route, RouteType, Waypoint};
use super::order::{OrderRefusal, OrderedAltitude, OrderedSpeed, OrderedWaypoint, StationOrder, read_place};

/// A download of so many fits into a socket's usual buffer.
const MOST_WAYPOINTS: usize = 500;
const MOST_ROUTES: usize = 16;

#[derive(Clone, Default)]
pub(super) struct WaypointStore {
    waypoints: BTreeMap<u16, Waypoint>,
    /// Of each type, the last is the one that is flown.
    routes: Vec<Route>,
}

impl WaypointStore {
    pub fn add_waypoint(&mut self, waypoint: &Waypoint) -> Result<(), OrderRefusal> {
        match waypoint {
            Waypoint { number: 0 | u16::MAX, .. } => Err("a waypoint numbered 0 or 65535")?,
            Waypoint { is_relative: true, .. } => Err("a waypoint in a relative frame")?,
            _ if waypoint.contingencies != [0, 0] => Err("a waypoint with a contingency")?,
            _ if self.waypoints.len() == MOST_WAYPOINTS && !self.waypoints.contains_key(&waypoint.number) => {
                Err("more than 500 waypoints")?
            }
            _ => {}
        }
        stop(waypoint, 0.0)?;
        OrderedSpeed::read_if_given(waypoint.speed, waypoint.speed_type)?;
        self.waypoints.insert(waypoint.number, waypoint.clone());
        Ok(())
    }

    pub fn add_route(&mut self, route: &Route) -> Result<(), OrderRefusal> {
        self.routes.retain(|other| other.name != route.name);
        match route.route_type {
            _ if route.first == 0 => {}
            _ if self.routes.len() == MOST_ROUTES => Err("more than 16 routes")?,
            RouteType::Flight | RouteType::Approach => self.routes.push(route.clone()),
            _ => Err("a launch or a contingency route")?,
        }
        Ok(())
    }

    /// The messages that hold it all.
    pub fn bodies(&self) -> impl Iterator<Item = MessageBody> {
        self.routes
            .iter()
            .cloned()
            .map(MessageBody::from)
            .chain(self.waypoints.values().cloned().map(MessageBody::from))
    }

    pub fn waypoint(&self, number: u16) -> Result<&Waypoint, OrderRefusal> {
        self.waypoints.get(&number).ok_or("a waypoint that has not been uploaded")
    }

    fn first_of(&self, route_type: RouteType) -> Option<u16> {
        self.routes.iter().rfind(|route| route.route_type == route_type).map(|route| route.first)
    }

    fn chain(&self, mut number: u16) -> Result<Vec<&Waypoint>, OrderRefusal> {
        let mut chain = Vec::new();
        while number != 0 {
            if chain.len() > self.waypoints.len() {
                Err("a route that leads back into itself")?;
            }
            let waypoint = self.waypoint(number)?;
            number = waypoint.next;
            chain.push(waypoint);
        }
        Ok(chain)
    }

    /// Where a flight begins: at the flight route's start; or with no routes at all, at the lowest number.
    fn start(&self) -> Option<u16> {
        self.first_of(RouteType::Flight).or(self
            .waypoints
            .keys()
            .next()
            .copied()
            .filter(|_| self.routes.is_empty()))
    }

    /// From a waypoint, or with 0 from the start.
    pub fn flight(&self, from: u16, altimeter_setting: f32) -> Result<StationOrder, OrderRefusal> {
        let first =
            if from == 0 { self.start().ok_or("the waypoint mode with no route loaded")? } else { from };
        let chain = self.chain(first)?;
        let pace = |waypoint: &Waypoint| OrderedSpeed::read_if_given(waypoint.speed, waypoint.speed_type);
        if chain.iter().any(|waypoint| pace(waypoint) != pace(chain[0])) {
            Err("a route whose waypoints differ in speed")?;
        }
        let stops =
            chain.iter().map(|waypoint| stop(waypoint, altimeter_setting)).collect::<Result<_, _>>()?;
        Ok(StationOrder::Follow { stops, pace: pace(chain[0])? })
    }

    pub fn landing(&self, altimeter_setting: f32) -> Result<StationOrder, OrderRefusal> {
        let leg =
            match self.first_of(RouteType::Approach).map(|first| self.chain(first)).transpose()?.as_deref() {
                None => None,
                Some([start, end]) => Some([stop(start, altimeter_setting)?, stop(end, altimeter_setting)?]),
                Some(_) => Err("an approach that is not of two waypoints")?,
            };
        Ok(StationOrder::Land { leg })
    }

    /// All that it could come to order.
    pub fn orders(&self) -> Result<Vec<StationOrder>, OrderRefusal> {
        let flight = self.start().map(|first| self.flight(first, 0.0));
        flight.into_iter().chain(self.first_of(RouteType::Approach).map(|_| self.landing(0.0))).collect()
    }
}

fn stop(waypoint: &Waypoint, altimeter_setting: f32) -> Result<OrderedWaypoint, OrderRefusal> {
    Ok(OrderedWaypoint {
        place: read_place(waypoint.place)?,
        altitude: OrderedAltitude::read(waypoint.altitude, waypoint.altitude_type, altimeter_setting)?,
    })
}
