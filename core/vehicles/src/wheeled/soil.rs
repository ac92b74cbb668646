//! What soft soil does to a tread that is pressed into it: how it bears, resists and shears.
//!
//! Depths are from the ground as it was before any rut. Soil in a rut bears without yielding until the
//! pressure exceeds that which made the rut, and then follows Bekker's curve on from there.

use world::cover::Soil;

use crate::model::WheelMount;
use crate::model::springs::power;

/// The part of a tyre or track that meets the soil.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tread {
    pub width: f64,
    pub shape: TreadShape,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum TreadShape {
    Wheel {
        diameter: f64,
        /// How far the tyre is flattened.
        deflection: f64,
        /// The share of the arc behind the hub that bears: 1 when set down, 0 once it has rolled over its rut.
        rear_share: f64,
    },
    /// One road wheel's `pitch` of a track that has `length` on the ground.
    Track { pitch: f64, length: f64 },
}

/// The depth at which soil bears a load.
pub(super) struct SinkageEquilibrium {
    pub depth: f64,
    /// How much deeper it would be per unit of further load.
    pub compliance: f64,
}

impl Tread {
    pub fn of(corner: &WheelMount, deflection: f64, rear_share: f64) -> Self {
        /// A belt bends before it touches, so a footprint is only about 0.7 of the chord that its deflection cuts.
        const FLATTENED: f64 = 0.5;
        let tyre = &corner.tyre;
        let shape = match corner.track {
            Some(track) => TreadShape::Track { pitch: track.pitch, length: track.length },
            None => TreadShape::Wheel {
                diameter: 2.0 * *tyre.radius,
                deflection: FLATTENED * deflection,
                rear_share,
            },
        };
        Self { width: *tyre.width, shape }
    }

    /// How far ahead of the hub it touches, when it cuts `cut` deeper than the soil before it.
    pub fn front(&self, cut: f64) -> f64 {
        match self.shape {
            TreadShape::Wheel { diameter, deflection, .. } => (diameter * (cut + deflection)).sqrt(),
            TreadShape::Track { pitch, .. } => pitch / 2.0,
        }
    }

    /// The length that bears. A flattened tyre stands for a larger rigid wheel, Bekker's substitute circle.
    pub fn length(&self, cut: f64) -> f64 {
        match self.shape {
            TreadShape::Wheel { rear_share, .. } => {
                self.front(cut) * (1.0 + rear_share) + self.front(0.0) * (1.0 - rear_share)
            }
            TreadShape::Track { pitch, .. } => pitch,
        }
    }

    /// The length over which shear builds up.
    pub fn shear_length(&self, cut: f64) -> f64 {
        match self.shape {
            TreadShape::Wheel { .. } => self.length(cut),
            TreadShape::Track { length, .. } => length,
        }
    }

    /// Bekker's `kc / b + kphi`.
    fn modulus(&self, soil: &Soil) -> f64 {
        soil.kc / self.width + soil.kphi
    }

    /// The load that soil rutted to `rut` bears when it is cut `cut` deeper, and `d ln(load) / d ln(cut)`.
    fn bearing(&self, soil: &Soil, rut: f64, cut: f64) -> (f64, f64) {
        let (depth, length) = (rut + cut, self.length(cut));
        let (fullness, lengthening) = match self.shape {
            // The mean pressure under the arc over the greatest: within 0.3 % of `∫ (1 - t²)^n dt` in fresh soil.
            TreadShape::Wheel { diameter, rear_share, .. } => (
                1.0 / (1.0 + 1.25 * soil.n * cut / depth).sqrt(),
                (1.0 + rear_share) * diameter * cut / (2.0 * self.front(cut) * length),
            ),
            TreadShape::Track { .. } => (1.0, 0.0),
        };
        let pressure = self.modulus(soil) * power(depth, soil.n);
        (pressure * fullness * self.width * length, soil.n * cut / depth + lengthening)
    }

    /// Where soil rutted to `rut` bears `load`. The search starts from the depth `guess`.
    pub fn equilibrium(&self, soil: &Soil, load: f64, rut: f64, guess: f64) -> SinkageEquilibrium {
        /// In metres. A shallower cut is none, and a deeper one has long since grounded the body.
        const SHALLOWEST: f64 = 1e-6;
        const DEEPEST: f64 = 3.0;
        const MOST_ITERATIONS: usize = 30;
        const TOLERANCE: f64 = 1e-3;
        let (mut cut, mut compliance) = ((guess - rut).clamp(SHALLOWEST, DEEPEST), 0.0);
        for _ in 0..MOST_ITERATIONS {
            let (borne, exponent) = self.bearing(soil, rut, cut);
            if cut == SHALLOWEST && borne >= load {
                return SinkageEquilibrium { depth: rut, compliance: 0.0 };
            }
            // Newton's method, kept to steps over which a power law is nearly straight.
            compliance = cut / (borne * exponent);
            let next =
                (cut + (load - borne) * compliance).clamp(cut / 8.0, cut * 8.0).clamp(SHALLOWEST, DEEPEST);
            let has_converged =
                (next - cut).abs() <= TOLERANCE * (rut + cut) && (load - borne).abs() < 0.1 * load;
            cut = next;
            if has_converged || cut == DEEPEST {
                break;
            }
        }
        SinkageEquilibrium { depth: rut + cut, compliance }
    }

    /// The work of pressing a unit of area from `rut` down to `depth`: resistance per unit of width.
    pub fn compaction(&self, soil: &Soil, rut: f64, depth: f64) -> f64 {
        if depth <= rut {
            return 0.0;
        }
        let exponent = soil.n + 1.0;
        self.modulus(soil) * (power(depth, exponent) - power(rut, exponent)) / exponent
    }

    /// The force at which the soil under it shears, by Mohr and Coulomb.
    pub fn strength(&self, soil: &Soil, load: f64, cut: f64) -> f64 {
        soil.cohesion * self.width * self.length(cut) + load * libm::tan(soil.friction_angle)
    }
}
