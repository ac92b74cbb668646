//! How much a mission may hold. Each limit is far above what real missions need, and is checked before the work that it
//! bounds.

use config::{InputErrors, SourceLocation};

use crate::spec::MissionSpec;

const MOST_VEHICLES: usize = 256;
const MOST_ACTORS: usize = 10_000;
/// Of each of phases, events, criteria, and named places, routes and zones.
const MOST_OF_A_KIND: usize = 2000;
/// On one vehicle.
const MOST_SENSORS: usize = 64;
/// The pixels of all cameras and the rays of all LiDARs: eight 4K cameras.
const MOST_RAYS: usize = 70_000_000;

pub(crate) fn check(spec: &MissionSpec) -> Result<(), InputErrors> {
    let (mut errors, file) = (
        InputErrors::default(),
        SourceLocation { line: 0, excerpt: String::new(), ..spec.site.place.clone() },
    );
    let sensors = spec.vehicles.values().map(|vehicle| &vehicle.sensors);
    for (what, count, most) in [
        ("vehicles", spec.vehicles.len(), MOST_VEHICLES),
        ("actors", spec.actors.len(), MOST_ACTORS),
        ("phases", spec.phases.len(), MOST_OF_A_KIND),
        ("events", spec.events.len(), MOST_OF_A_KIND),
        ("criteria", spec.criteria.len(), MOST_OF_A_KIND),
        ("places", spec.places.len(), MOST_OF_A_KIND),
        ("routes", spec.routes.len(), MOST_OF_A_KIND),
        ("zones", spec.zones.len(), MOST_OF_A_KIND),
        ("sensors on one vehicle", sensors.clone().map(Vec::len).max().unwrap_or(0), MOST_SENSORS),
        ("pixels and rays in its sensors", sensors.flatten().map(|it| it.rays()).sum(), MOST_RAYS),
    ] {
        if count > most {
            let error = file.error(format!("the mission has {count} {what}"));
            errors.push(error.help(format!("keep to {most}, or split it into the missions of a campaign")));
        }
    }
    errors.or_value(Some(()))
}
