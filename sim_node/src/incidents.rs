//! From contacts and attitudes to the events that a run is judged on.

use std::collections::BTreeMap;

use missions::Mission;
use record::Event;
use vehicles::{Contact, Party, Vehicle};
use world::{Tick, World};

/// Touching the same thing again within this time is the same collision.
const SAME_COLLISION: Tick = Tick(2 * Tick::PER_SECOND);
/// In degrees: past what any slope that a tyre can hold explains, and past recovery.
const OVERTURNED: f64 = 70.0;

#[derive(Default)]
pub(crate) struct Incidents {
    last_touch: BTreeMap<(usize, Party), Tick>,
}

impl Incidents {
    /// An event for each contact that starts a collision, however gentle.
    pub fn collisions(
        &mut self,
        contacts: &[Contact],
        mission: &Mission,
        world: &World,
        now: Tick,
    ) -> Vec<Event> {
        let mut hardest_first = contacts.to_vec();
        hardest_first.sort_by(|a, b| b.speed.total_cmp(&a.speed));
        let mut events = Vec::new();
        for Contact { vehicle, other, point, speed } in hardest_first {
            if self.last_touch.insert((vehicle, other), now).is_some_and(|last| now <= last + SAME_COLLISION)
            {
                continue;
            }
            let mut add = |vehicle, other| {
                events.push(Event::Collision {
                    vehicle,
                    other: mission.name_of(other, world),
                    position: point.into(),
                    speed,
                });
            };
            add(vehicle, other);
            if let Party::Vehicle(second) = other {
                add(second, Party::Vehicle(vehicle));
            }
        }
        events
    }

    /// The event by which a vehicle can go no further, if it cannot.
    pub fn loss(index: usize, vehicle: &Vehicle, world: &World) -> Option<Event> {
        if vehicle.motion().tilt() > OVERTURNED.to_radians() {
            return Some(Event::Rollover { vehicle: index });
        }
        let surface = world.cover.surface_at(vehicle.motion().position());
        if surface.is_impassable {
            return Some(Event::Stranded { vehicle: index, surface: surface.name.clone() });
        }
        (!vehicle.is_on_site()).then_some(Event::LeftSite { vehicle: index })
    }
}
