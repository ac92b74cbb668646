//! Warnings of routes that pass their checks, and are likely to be mistakes.

use config::{InputError, SourceLocation};
use world::{Route, World, ZoneRule, ZoneScope};

use crate::heights;

/// Warnings of what would keep a vehicle from following a route.
pub(crate) fn doubts(
    route: &Route,
    place: &SourceLocation,
    world: &World,
) -> impl Iterator<Item = InputError> + use<> {
    let ground_contact_warning = route
        .has_heights()
        .then(|| {
            heights::ground_contact_warning(route, place, world)
                .or_else(|| heights::unknown_ground_warning(route, place, world))
        })
        .flatten();
    no_go_crossings(route, place, world).into_iter().chain(ground_contact_warning)
}

/// A warning, if a route enters a no-go zone.
fn no_go_crossings(route: &Route, place: &SourceLocation, world: &World) -> Option<InputError> {
    route.stations_every(0.5).find_map(|station| {
        let zone = world.zones.iter().find(|zone| {
            zone.rule == ZoneRule::NoGo
                && zone.scope == ZoneScope::default()
                && zone.contains(route.point_at(station))
        })?;
        let warning =
            format!("the route enters the no-go zone `{}` {station:.0} m from its start", zone.name);
        Some(place.error(warning).help("a vehicle that keeps to it will fail; move it"))
    })
}
