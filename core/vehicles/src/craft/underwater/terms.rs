//! A hull's hydrodynamic coefficients, read from the names that the literature gives them.

use config::{InputError, Located, did_you_mean, quantity};
use indexmap::IndexMap;
use nalgebra::{Matrix6, Vector6};
use serde::Deserialize;
use world::SEA_WATER_DENSITY;

use crate::spec::Size;

/// The six velocities, their sizes, and the two fins' angles.
const FACTORS: [&str; 14] =
    ["u", "v", "w", "p", "q", "r", "|u|", "|v|", "|w|", "|p|", "|q|", "|r|", "rudder", "stern"];
const ACCELERATIONS: [&str; 6] = ["udot", "vdot", "wdot", "pdot", "qdot", "rdot"];

quantity!(Coefficient: NUMBER, -1e9..=1e9);
quantity!(Unit: NUMBER, 1e-9..=1e3);

type CoefficientRow = IndexMap<String, Located<Coefficient>>;

/// Three forces and three moments, about `base_link`, on axes that point forward, right and down.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "UPPERCASE")]
pub(super) struct HydrodynamicTermsSpec {
    /// With none, the coefficients are in SI units.
    #[serde(rename = "non_dimensional")]
    non_dimensional: Option<CoefficientScaling>,
    x: CoefficientRow,
    y: CoefficientRow,
    z: CoefficientRow,
    k: CoefficientRow,
    m: CoefficientRow,
    n: CoefficientRow,
}

/// Each coefficient is multiplied by `unit`, half the density, and the power of `length` that its dimension needs.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CoefficientScaling {
    length: Size,
    unit: Unit,
}

#[derive(Debug, Default)]
pub(super) struct HydrodynamicTerms {
    pub added_mass: Matrix6<f64>,
    /// Each is an axis, a coefficient, and the [`FACTORS`] that multiply it.
    products: Vec<(usize, f64, Vec<usize>)>,
}

impl HydrodynamicTerms {
    pub fn new(spec: &HydrodynamicTermsSpec) -> Result<Self, InputError> {
        let mut terms = Self::default();
        for (axis, row) in [&spec.x, &spec.y, &spec.z, &spec.k, &spec.m, &spec.n].into_iter().enumerate() {
            for (name, coefficient) in row {
                let in_si = |lengths: usize| {
                    let scale = |by: &CoefficientScaling| {
                        *by.unit * SEA_WATER_DENSITY / 2.0 * by.length.powi((2 + axis / 3 + lengths) as i32)
                    };
                    ***coefficient * spec.non_dimensional.as_ref().map_or(1.0, scale)
                };
                if let Some(column) = ACCELERATIONS.iter().position(|known| known == name) {
                    terms.added_mass[(axis, column)] = -in_si(1 + column / 3);
                    continue;
                }
                let factors = factors(name).map_err(|error| error.or_at(&coefficient.place))?;
                let velocities = || factors.iter().filter(|factor| **factor < 12);
                if spec.non_dimensional.is_some() && velocities().count() != 2 {
                    let error = coefficient.error(format!("`{name}` does not go with the square of a speed"));
                    return Err(error.help("write out the forward speed, as in `u v` or `u u rudder`"));
                }
                let rates = velocities().filter(|factor| **factor % 6 >= 3).count();
                terms.products.push((axis, in_si(rates), factors));
            }
        }
        Ok(terms)
    }

    /// All but that of the added mass.
    pub fn loads(&self, velocities: Vector6<f64>, [rudder, stern]: [f64; 2]) -> Vector6<f64> {
        let value = |factor: &usize| match factor {
            0..6 => velocities[*factor],
            6..12 => velocities[factor - 6].abs(),
            12 => rudder,
            _ => stern,
        };
        let mut loads = Vector6::zeros();
        for (axis, coefficient, factors) in &self.products {
            loads[*axis] += coefficient * factors.iter().map(value).product::<f64>();
        }
        loads
    }
}

fn factors(name: &str) -> Result<Vec<usize>, InputError> {
    let index = |word: &str| {
        FACTORS.iter().position(|known| *known == word).ok_or_else(|| {
            let choices = did_you_mean(word, FACTORS.into_iter().chain(ACCELERATIONS));
            InputError::new(format!("`{word}` is no factor of a term"))
                .help(choices + " (part factors by spaces, as in `v |v|`)")
        })
    };
    name.split(' ').map(index).collect()
}
