//! What the assessment must know of the world and cannot tell from the tracks: who saw what.

use std::collections::BTreeMap;

use nalgebra::Point2;
use record::Event;
use scenario::Scenario;
use sensors::mover_id;
use world::objects::{Object, ObjectClass};
use world::{Tick, World};

use crate::vehicle::SimulatedVehicle;

/// When each vehicle last had each actor in sight, as the record has it.
#[derive(Clone, Default)]
pub(crate) struct SightingMonitor(BTreeMap<(usize, usize), Tick>);

impl SightingMonitor {
    /// A `Sighted` for each actor that the measurements of this tick show, unless there has just been one.
    pub fn note(
        &mut self,
        now: Tick,
        scenario: &Scenario,
        vehicles: &[SimulatedVehicle],
        world: &World,
    ) -> Vec<Event> {
        const INTERVAL: Tick = Tick(Tick::PER_SECOND / 5);
        let mut events = Vec::new();
        for actor in 0..scenario.actors.len() {
            let Some(object) = world.movers.get(scenario.actor_id(actor)) else { continue };
            for (vehicle, own) in vehicles.iter().enumerate() {
                let sees = |sensor: &sensors::Sensor| {
                    sensor.sees(object, world, &own.motion().world_from_body, mover_id(vehicle))
                };
                if self.0.get(&(vehicle, actor)).is_none_or(|last| now >= *last + INTERVAL)
                    && own.sensors.seeing().any(sees)
                {
                    self.0.insert((vehicle, actor), now);
                    events.push(Event::Sighted { vehicle, actor });
                }
            }
        }
        events
    }
}

/// An `Exposed` for each vehicle that an actor on watch has in sight, in a look that stands for `period`.
pub(crate) fn exposures(scenario: &Scenario, world: &World, period: f64, events: &mut Vec<Event>) {
    let count = scenario.vehicles.len();
    for (actor, plan) in scenario.actors.iter().enumerate() {
        let Some((range, observer)) = plan.sight.zip(world.movers.get(scenario.actor_id(actor))) else {
            continue;
        };
        for (vehicle, body) in
            (0..count).filter_map(|vehicle| Some((vehicle, world.movers.get(mover_id(vehicle))?)))
        {
            let seconds = period * sensors::share_seen_from(observer, range, body, world);
            events.extend((seconds > 0.0).then_some(Event::Exposed { vehicle, actor, seconds }));
        }
    }
}

/// The distance from a reported position to the nearest scenery or vehicle of the class, if any is about.
pub(crate) fn from_known(
    class: ObjectClass,
    position: Point2<f64>,
    vehicles: &[SimulatedVehicle],
    world: &World,
) -> Option<f64> {
    /// In metres.
    const ABOUT: f64 = 100.0;
    let near = world.scenery.near(position.coords.push(world.ground.at(position)?.height).into(), ABOUT);
    let middle = |object: &Object| object.in_world(object.mesh.bounds().centre()).xy();
    let scenery = near.into_iter().filter(|object| object.class == class).map(middle);
    let own =
        vehicles.iter().filter(|_| class == ObjectClass::Vehicle).map(|vehicle| vehicle.motion().position());
    scenery.chain(own).map(|point| (point - position).norm()).min_by(f64::total_cmp)
}
