//! The state that triggers and the end of a mission are decided on.

use scenario::Scenario;
use world::{Ground, Tick};

use crate::actors::SimulatedActor;
use crate::vehicle::SimulatedVehicle;

#[derive(Clone, Copy)]
pub(crate) struct SimulationView<'a> {
    pub scenario: &'a Scenario,
    pub tick: Tick,
    pub vehicles: &'a [SimulatedVehicle],
    pub actors: &'a [SimulatedActor],
    pub ground: &'a Ground,
}
