//! What a vehicle draws, and from what.

/// How work at the wheels or the rotors becomes energy from a battery or a tank.
#[derive(Clone, Copy, Debug)]
pub struct EnergyPlan {
    /// That work as a share of the energy.
    pub efficiency: f64,
    /// What it draws all the time, in watts.
    pub load: f64,
    /// With none, it never runs out.
    pub supply: Option<EnergySupply>,
}

/// A battery or a tank.
#[derive(Clone, Copy, Debug)]
pub struct EnergySupply {
    /// In joules, when it is full.
    pub capacity: f64,
    /// In joules, at the start.
    pub charge: f64,
    /// A tank has none.
    pub voltage: Option<f64>,
}
