//! The state that triggers and the end of a mission are decided on.

use scenario::Mission;
use world::{Ground, Tick};

use crate::actors::Actor;
use crate::vehicle::SimulatedVehicle;

#[derive(Clone, Copy)]
pub(crate) struct Stage<'a> {
    pub mission: &'a Mission,
    pub tick: Tick,
    pub vehicles: &'a [SimulatedVehicle],
    pub actors: &'a [Actor],
    pub ground: &'a Ground,
}
