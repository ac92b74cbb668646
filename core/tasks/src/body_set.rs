//! What a distance is measured to.

use serde::{Deserialize, Serialize};
use world::objects::ObjectClass;

/// The actors and the vehicles that a name stands for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BodySet {
    /// The class, if that is what was named.
    pub class: Option<ObjectClass>,
    /// By their indices.
    pub actors: Vec<usize>,
    /// Likewise. The vehicle that is judged does not count.
    pub vehicles: Vec<usize>,
}
