//! From contacts and attitudes to the events that a run is judged on.

use std::collections::BTreeMap;

use record::Event;
use scenario::Scenario;
use vehicles::{Contact, ContactPartner, Vehicle, VehicleLoss};
use world::objects::ObjectClass;
use world::{Tick, World};

/// Touching the same thing again within this time is the same collision.
const SAME_COLLISION: Tick = Tick(2 * Tick::PER_SECOND);
/// But a vehicle that has been clear for this long, and comes back much faster, has another.
const CLEAR: Tick = Tick(Tick::PER_SECOND / 10);

/// A vehicle in touch with one other thing.
#[derive(Clone)]
struct OngoingContact {
    last_touch: Tick,
    /// That which was recorded.
    speed: f64,
    /// Whether it was recorded as a collision.
    is_counted: bool,
}

#[derive(Clone, Default)]
pub(crate) struct IncidentDetector {
    encounters: BTreeMap<(usize, ContactPartner), OngoingContact>,
    /// The wind and the current, as the record has them.
    flows: [[f64; 2]; 2],
}

impl IncidentDetector {
    /// An event, if the wind or the current has changed.
    pub fn weather(&mut self, world: &World) -> Option<Event> {
        let flows @ [wind, current] =
            [world.environment.wind, world.environment.current].map(|flow| flow.mean.into());
        (std::mem::replace(&mut self.flows, flows) != flows).then_some(Event::Weather { wind, current })
    }

    /// An event for each contact that starts a collision, however gentle, or in which a vehicle at rest is struck.
    pub fn collisions(
        &mut self,
        contacts: &[Contact],
        scenario: &Scenario,
        world: &World,
        now: Tick,
    ) -> Vec<Event> {
        let mut contacts = contacts.to_vec();
        // Of the points at which two things touch, the first stands for all.
        contacts.sort_by(|a, b| a.is_passive.cmp(&b.is_passive).then(b.speed.total_cmp(&a.speed)));
        let mut events = Vec::new();
        for contact @ Contact { vehicle, other, point, speed, is_passive, is_other_passive } in contacts {
            let is_excused = is_passive && class_of(other, world).is_some_and(ObjectClass::is_living);
            if !self.is_new_collision(&contact, !is_excused, now) {
                continue;
            }
            let mut add = |vehicle, party, is_excused: bool| {
                let (other, position) = (scenario.name_of(party, world), point.into());
                events.push(match is_excused {
                    true => Event::Struck { vehicle, other, position, speed },
                    false => {
                        let (actor, class) = (scenario.actor_of(party), class_of(party, world));
                        Event::Collision { vehicle, other, actor, class, position, speed }
                    }
                });
            };
            let ContactPartner::Vehicle(second) = other else {
                add(vehicle, other, is_excused);
                continue;
            };
            // Other traffic is to be kept clear of even at rest, unless it is under test and so takes the blame.
            add(vehicle, other, is_passive && !is_other_passive && scenario.is_under_test(second));
            add(
                second,
                ContactPartner::Vehicle(vehicle),
                is_other_passive && !is_passive && scenario.is_under_test(vehicle),
            );
        }
        events
    }

    /// Whether a contact is more than the continuation of one that has been recorded.
    fn is_new_collision(&mut self, contact: &Contact, is_counted: bool, now: Tick) -> bool {
        let (key, speed) = ((contact.vehicle, contact.other), contact.speed);
        if let Some(known) = self.encounters.get_mut(&key) {
            let last_touch = std::mem::replace(&mut known.last_touch, now);
            let is_harder =
                now > last_touch + CLEAR && speed > f64::max(2.0 * known.speed, known.speed + 1.0);
            if now <= last_touch + SAME_COLLISION && !is_harder && (known.is_counted || !is_counted) {
                return false;
            }
        }
        self.encounters.insert(key, OngoingContact { last_touch: now, speed, is_counted });
        true
    }

    /// What a vehicle has touched within the last moments.
    pub fn touched_by(&self, vehicle: usize, now: Tick) -> Option<ContactPartner> {
        let recent = self
            .encounters
            .iter()
            .filter(|((own, _), it)| *own == vehicle && now <= it.last_touch + SAME_COLLISION);
        recent.map(|((_, other), _)| *other).next_back()
    }

    /// The event by which a vehicle can go no further, if it cannot.
    pub fn loss(index: usize, vehicle: &Vehicle, world: &World) -> Option<Event> {
        Some(match vehicle.loss(world)? {
            VehicleLoss::Overturned => Event::Rollover { vehicle: index },
            VehicleLoss::Stranded(surface) => Event::Stranded { vehicle: index, surface },
            VehicleLoss::OffSite => Event::LeftSite { vehicle: index },
            VehicleLoss::Wrecked => Event::Wrecked { vehicle: index },
        })
    }
}

fn class_of(party: ContactPartner, world: &World) -> Option<ObjectClass> {
    match party {
        ContactPartner::Ground => Some(ObjectClass::Ground),
        ContactPartner::Object(id) => {
            world.scenery.get(id).or(world.movers.get(id)).map(|object| object.class)
        }
        ContactPartner::Vehicle(_) => Some(ObjectClass::Vehicle),
    }
}
