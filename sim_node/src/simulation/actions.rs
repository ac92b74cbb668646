//! Carrying out what the mission's phases and events do.

use record::{EndReason, Event};
use scenario::{Action, DriverKind};
use tasks::Order;

use super::Simulation;
use crate::route_change;
use crate::vehicle::SimulatedVehicle;
use crate::view::SimulationView;

impl Simulation {
    pub(super) fn run_script(&mut self) {
        let was_over = (1..=self.script.phases_ended()).contains(&self.scenario.phases.len());
        loop {
            let Self { scenario, tick, vehicles, actors, world, .. } = self;
            let state = SimulationView { scenario, tick: *tick, vehicles, actors, ground: &world.ground };
            let Some(event) = (!was_over).then(|| self.script.next(&state)).flatten() else {
                self.script.note_positions(&state);
                let ending = self.finish.ending(&state, &self.script, &self.output.events);
                if ending.is_some() && self.ending != Some(EndReason::VehicleLost) {
                    self.ending = ending;
                }
                return;
            };
            if matches!(event, Event::PhaseBegan { .. }) {
                self.monitors.clearances.restart();
            }
            let scenario = self.scenario.clone();
            let actions = scenario.actions_at(&event);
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
                if let Some(order) =
                    route_change::order(&own.orders, &own.dynamics, points, *rejoins, *is_at_once)
                {
                    self.order(*vehicle, order);
                }
            }
            Action::Order(vehicle, order) => self.order(*vehicle, order.clone()),
            Action::Driver(vehicle, kind) => {
                self.vehicles[*vehicle].driver.set_kind(*kind);
                self.pass_orders_to_driver(*vehicle);
                self.note_aids_of_driver(*vehicle);
            }
            Action::Signal(name) => {
                self.script.note_signal(name);
                events.push(Event::Signal { name: name.clone() });
                let built_in =
                    self.vehicles.iter().enumerate().filter(|(_, it)| it.driver.kind == DriverKind::Waypoint);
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
        self.vehicles[vehicle].orders.obey(&order);
        if matches!(order, Order::Route { .. } | Order::Follow(_)) {
            self.pass_orders_to_driver(vehicle);
            self.note_aids_of_driver(vehicle);
        }
        self.output.events.push(Event::Ordered { vehicle, order });
    }

    pub(super) fn pass_orders_to_driver(&mut self, vehicle: usize) {
        let (own, leader_trail) = SimulatedVehicle::with_leader_trail(&mut self.vehicles, vehicle);
        own.driver.take_orders(&own.orders, &own.dynamics, leader_trail);
    }

    fn note_aids_of_driver(&mut self, vehicle: usize) {
        let own = &self.vehicles[vehicle];
        if own.driver.kind == DriverKind::Waypoint && self.scenario.is_under_test(vehicle) {
            let aids = self.scenario.vehicles[vehicle].aids_of_built_in_driver();
            let aids = aids.chain(own.orders.slot.is_some().then_some("leader_pose"));
            self.output.events.extend(aids.map(|name| Event::Aid { name: name.into() }));
        }
    }
}
