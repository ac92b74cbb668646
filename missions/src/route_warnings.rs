//! Warnings of routes that pass their checks, and are likely to be mistakes.

use config::{Fault, Place};
use world::{Route, Rule, Scope, World};

use crate::heights;

/// Warnings of what would keep a vehicle from following a route.
pub(crate) fn doubts(route: &Route, place: &Place, world: &World) -> impl Iterator<Item = Fault> + use<> {
    let grounding = route
        .has_heights()
        .then(|| {
            heights::grounding(route, place, world)
                .or_else(|| heights::over_unknown_ground(route, place, world))
        })
        .flatten();
    trespass(route, place, world).into_iter().chain(grounding)
}

/// A warning, if a route enters a no-go zone.
fn trespass(route: &Route, place: &Place, world: &World) -> Option<Fault> {
    route.stations_every(0.5).find_map(|station| {
        let zone = world.zones.iter().find(|zone| {
            zone.rule == Rule::NoGo
                && zone.scope == Scope::default()
                && zone.contains(route.point_at(station))
        })?;
        let warning =
            format!("the route enters the no-go zone `{}` {station:.0} m from its start", zone.name);
        Some(place.fault(warning).help("a vehicle that keeps to it will fail; move it"))
    })
}
