//! Carrying out what the mission's phases and events do.

use record::{Ending, Event};
use scenario::{Action, Driver};
use tasks::Order;

use super::Simulation;
use crate::splice;
use crate::stage::Stage;
use crate::vehicle::SimulatedVehicle;

impl Simulation {
    pub(super) fn run_script(&mut self) {
        let was_over = (1..=self.script.phases_ended()).contains(&self.mission.phases.len());
        loop {
            let Self { mission, tick, vehicles, actors, world, .. } = self;
            let stage = Stage { mission, tick: *tick, vehicles, actors, ground: &world.ground };
            let Some(event) = (!was_over).then(|| self.script.next(&stage)).flatten() else {
                self.script.note_positions(&stage);
                let ending = self.finish.ending(&stage, &self.script, &self.output.events);
                if ending.is_some() && self.ending != Some(Ending::VehicleLost) {
                    self.ending = ending;
                }
                return;
            };
            if matches!(event, Event::PhaseBegan { .. }) {
                self.monitors.clearances.restart();
            }
            let mission = self.mission.clone();
            let actions = mission.actions_at(&event);
            self.output.events.push(event);
            actions.iter().for_each(|action| self.act(action));
        }
    }

    pub(super) fn act(&mut self, action: &Action) {
        let events = &mut self.output.events;
        match action {
            Action::Spawn(actor) => self.actors[*actor].set_present(true),
            Action::Remove(actor) => {
                self.actors[*actor].set_present(false);
                events.push(Event::Removed { actor: *actor });
            }
            Action::Move { actor, points, speed } => self.actors[*actor].go(points, *speed),
            Action::TakeRoute { vehicle, points, rejoins, is_at_once } => {
                let own = &self.vehicles[*vehicle];
                if let Some(order) = splice::order(&own.duty, &own.dynamics, points, *rejoins, *is_at_once) {
                    self.order(*vehicle, order);
                }
            }
            Action::Order(vehicle, order) => self.order(*vehicle, order.clone()),
            Action::Driver(vehicle, kind) => {
                self.vehicles[*vehicle].driver.hand_to(*kind);
                self.pass_orders_to_driver(*vehicle);
                self.note_aids_of_driver(*vehicle);
            }
            Action::Signal(name) => {
                self.script.note_signal(name);
                events.push(Event::Signal { name: name.clone() });
                let built_in =
                    self.vehicles.iter().enumerate().filter(|(_, it)| it.driver.kind == Driver::Waypoint);
                events.extend(
                    built_in.map(|(vehicle, _)| Event::Acknowledged { vehicle, signal: name.clone() }),
                );
            }
            Action::Fault { vehicle, unit, injection } => {
                self.vehicles[*vehicle].inject(*unit, injection.clone(), self.tick)
            }
            Action::Edit(edit) => {
                let known = self.world.zones.len();
                edit.apply(&mut self.world);
                events.extend(
                    self.world.zones[known..].iter().map(|zone| Event::ZoneAdded { zone: zone.clone() }),
                );
            }
            Action::EndPhase => self.script.end_phase(),
        }
    }

    pub(super) fn order(&mut self, vehicle: usize, order: Order) {
        self.vehicles[vehicle].duty.obey(&order);
        if matches!(order, Order::Route { .. } | Order::Follow(_)) {
            self.pass_orders_to_driver(vehicle);
            self.note_aids_of_driver(vehicle);
        }
        self.output.events.push(Event::Ordered { vehicle, order });
    }

    pub(super) fn pass_orders_to_driver(&mut self, vehicle: usize) {
        let (own, leader_trail) = SimulatedVehicle::with_leader_trail(&mut self.vehicles, vehicle);
        own.driver.brief(&own.duty, &own.dynamics, leader_trail);
    }

    fn note_aids_of_driver(&mut self, vehicle: usize) {
        let own = &self.vehicles[vehicle];
        if own.driver.kind == Driver::Waypoint && self.mission.is_under_test(vehicle) {
            let aids = self.mission.vehicles[vehicle].aids_of_built_in_driver();
            let aids = aids.chain(own.duty.slot.is_some().then_some("leader_pose"));
            self.output.events.extend(aids.map(|name| Event::Aid { name: name.into() }));
        }
    }
}
