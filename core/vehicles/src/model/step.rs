//! The integration step that a vehicle's stiffest spring and firmest damper allow.

use config::InputError;
use world::Tick;

use super::WheelMount;
use super::springs::{CARCASS_DAMPING_TIME, hardest_strut};
use crate::spec::VehicleSpec;

/// To a tick.
const MOST_STEPS: f64 = 100.0;

/// A whole fraction of the tick.
pub(super) fn longest(spec: &VehicleSpec, corners: &[WheelMount]) -> Result<f64, InputError> {
    let (chassis, tyre) = (&spec.chassis, &spec.tyre);
    let [roll, pitch, yaw] = chassis.inertia.map(|inertia| *inertia);
    let centre = super::point(*chassis.centre_of_mass);
    let spread = |axis: usize| corners.iter().map(|corner| (corner.hub - centre)[axis].powi(2)).sum::<f64>();
    let count = corners.len() as f64;

    // How fast the chassis gives way at a wheel, per unit of force, with all wheels pushing together.
    let upward = (count / *chassis.mass).max(spread(1) / roll).max(spread(0) / pitch);
    let tipping = count * centre.z.powi(2) / roll.min(pitch);
    let level = (count / *chassis.mass + tipping).max((spread(0) + spread(1)) / yaw);

    // A tyre that is wedged, or deeply pressed, is up to twice as stiff as on the flat.
    let radial = [2.0 * *tyre.stiffness, 2.0 * *tyre.damping];
    let carcass = [*tyre.stiffness, *tyre.stiffness * CARCASS_DAMPING_TIME];
    let spin = carcass.map(|rate| rate * (tyre.radius.powi(2) / *tyre.spin_inertia + level));
    let hops = spec.axles.iter().map(|axle| match &axle.suspension {
        Some(suspension) => {
            let (strut, wheel) = (hardest_strut(suspension), 1.0 / *axle.unsprung_mass);
            [0, 1].map(|index| strut[index] * (wheel + upward) + radial[index] * wheel)
        }
        None => radial.map(|rate| rate * upward.max(level)),
    });

    let (for_spin, for_hop) = (steps_for(spin), hops.map(steps_for).fold(1.0, f64::max));
    if for_spin > MOST_STEPS {
        let error = tyre.error("the tyre is too stiff for the inertias behind it");
        return Err(error.help("lower `stiffness`, or check `spin_inertia` and the chassis's `inertia`"));
    }
    if for_hop > MOST_STEPS {
        let error = spec.axles.error("a tyre, spring, stop or damper is too hard for the mass that it moves");
        return Err(error.help("soften it, or check `unsprung_mass` and the chassis's `inertia`"));
    }
    Ok(Tick::DURATION / for_spin.max(for_hop))
}

/// The steps to a tick for `x'' = -stiffness x - damping x'`. Semi-implicit Euler is stable while
/// `stiffness h² + 2 damping h < 4`; this keeps `3 stiffness h² + 2 damping h` to 3.
fn steps_for([stiffness, damping]: [f64; 2]) -> f64 {
    (Tick::DURATION * (damping + (damping.powi(2) + 9.0 * stiffness).sqrt()) / 3.0).ceil()
}
