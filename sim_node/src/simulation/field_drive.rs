//! A real drive in a mission. The vehicle is put where its log has it, and the phases and events go on round it.

use std::sync::Arc;

use agents::KnownVehicle;
use record::{EndReason, Event};
use scenario::Scenario;
use world::{Motion, Tick};

use super::{STATE_SCHEDULE, Simulation};
use crate::incidents::IncidentDetector;

impl Simulation {
    /// At tick 0, with its only vehicle in this motion.
    pub fn of_field_drive(scenario: Arc<Scenario>, motion: Motion) -> Self {
        let mut simulation = Self::before_first_tick(scenario);
        simulation.conclude_field_tick(motion);
        simulation
    }

    /// In place of [`Self::step`]. Nothing is sensed, and nothing collides.
    pub fn follow_field_drive(&mut self, motion: Motion) {
        self.output.events.clear();
        self.output.entries.clear();
        self.tick.0 += 1;
        self.move_actors();
        self.world.advance(self.tick);
        self.conclude_field_tick(motion);
    }

    /// Whether the states of a tick are recorded.
    pub fn is_sampled(tick: Tick) -> bool {
        STATE_SCHEDULE.is_due(tick)
    }

    fn conclude_field_tick(&mut self, motion: Motion) {
        let vehicle = &mut self.vehicles[0].dynamics;
        vehicle.play(motion, &self.world);
        self.team.known_vehicles = vec![KnownVehicle::of(vehicle).moving(motion)];
        let loss = match self.world.ground.at(motion.position()) {
            None => Some(Event::LeftSite { vehicle: 0 }),
            Some(_) => IncidentDetector::loss(0, vehicle, &self.world)
                .filter(|it| matches!(it, Event::Stranded { .. })),
        };
        if let Some(loss) = loss {
            self.output.events.push(loss);
            self.ending = Some(EndReason::VehicleLost);
        } else if self.tick >= self.scenario.time_limit {
            self.ending = Some(EndReason::TimeLimit);
        }
        self.record_states_and_run_script();
        // A real vehicle had none of the simulator's help, and what it acknowledged is not known.
        self.output.events.retain(|event| !matches!(event, Event::Aid { .. } | Event::Acknowledged { .. }));
        self.record_events();
    }
}
