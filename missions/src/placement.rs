//! The checks that need the ground: that routes lie on it, and that vehicles can start.

use std::sync::Arc;

use input::{Fault, Placed};
use nalgebra::{Rotation2, Vector2};
use vehicles::{Model, Vehicle, resolve_contacts};
use world::{GeoPoint, Route, Tick, World};

use crate::Mission;

/// The route in local metres, and the vehicle parked at its start.
pub(crate) fn lay_route(
    waypoints: &[Placed<GeoPoint>],
    reach: f64,
    model: Arc<Model>,
    world: &World,
) -> Result<(Route, Vehicle), Fault> {
    let route = Route::new(waypoints.iter().map(|point| world.frame.to_local(**point)));
    let goes_somewhere =
        |route: &Route| route.waypoints().iter().any(|point| (point - route.point_at(0.0)).norm() > reach);
    let route = route.filter(goes_somewhere).ok_or_else(|| {
        Fault::new(format!(
            "the whole route is within {reach} m of its start, so standing still would complete it"
        ))
        .help("lengthen the route, or lower `reach`")
    })?;
    check_on_ground(&route, model.half_track(), world)?;
    let start = Vehicle::park(model, world, route.point_at(0.0), route.yaw_at(0.0)).ok_or_else(|| {
        waypoints[0]
            .fault("the vehicle would start with a wheel off the terrain")
            .help("move the route's first point further in")
    })?;
    Ok((route, start))
}

fn check_on_ground(route: &Route, half_track: f64, world: &World) -> Result<(), Fault> {
    let is_off = |&station: &f64| {
        let left = Rotation2::new(route.yaw_at(station)) * Vector2::y() * half_track;
        [-left, left].into_iter().any(|side| world.ground.at(route.point_at(station) + side).is_none())
    };
    route.stations_every(0.5).find(is_off).map_or(Ok(()), |station| {
        let place = world.frame.to_geo(route.point_at(station));
        Err(Fault::new(format!("the route runs off the terrain {station:.0} m from its start, at {place}"))
            .help("the elevation data end there or have a hole; move the route, or add data"))
    })
}

/// A vehicle that starts in a collision would fail through no fault of its driver.
pub(crate) fn check_starts_are_clear(mission: &Mission) -> Result<(), Fault> {
    let mut vehicles: Vec<Vehicle> = mission.vehicles.iter().map(|plan| plan.start.clone()).collect();
    resolve_contacts(&mut vehicles, &mission.world, Tick::DURATION).first().map_or(Ok(()), |contact| {
        let (plan, other) =
            (&mission.vehicles[contact.vehicle], mission.name_of(contact.other, &mission.world));
        Err(plan
            .place
            .fault(format!("`{}` would start with its body against {other}", plan.name))
            .help("move its route's first point"))
    })
}
