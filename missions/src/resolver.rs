//! What the actions of a mission are looked up in and checked against.

use config::InputErrors;
use scenario::VehiclePlan;
use world::World;

use crate::formations::Formations;
use crate::geography::LocationResolver;
use crate::heights::Height;
use crate::names::{Name, NameLookup};

/// What actions are read with.
pub(crate) struct ActionResolver<'a, 'b> {
    pub names: NameLookup<'a>,
    pub vehicles: &'a [VehiclePlan],
    pub formations: &'a Formations,
    /// For each vehicle, the height that a craft keeps wherever the mission gives no other.
    pub usual_heights: Vec<Option<Height>>,
    /// For each actor, whether it has an `altitude`.
    pub actors_aloft: Vec<bool>,
    pub locations: &'a mut LocationResolver<'b>,
    /// A copy of the world, on which each edit is checked and then made.
    pub later: &'a mut World,
}

impl<'a> ActionResolver<'a, '_> {
    pub fn plan(&self, vehicle: &Name) -> Result<(usize, &'a VehiclePlan), InputErrors> {
        let index = self.names.vehicle(vehicle)?;
        // With a vehicle missing, its own error has been given.
        let is_whole = self.vehicles.len() == self.names.vehicles.len();
        Ok((index, self.vehicles.get(index).filter(|_| is_whole).ok_or_else(InputErrors::default)?))
    }
}
