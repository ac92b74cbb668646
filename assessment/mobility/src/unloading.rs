//! How uneven ground takes load off one wheel. An open differential then gives the others no more than that one grips.

use vehicles::GroundModel;
use vehicles::spec::{AxleSpec, Differentials, SteeringSpec};
use world::GRAVITY;

/// The shares of its load that the lightest wheel loses. Both are zero if the wheels are coupled.
#[derive(Default)]
pub(crate) struct Unloading {
    /// For each metre by which one wheel stands out of the plane of the other three.
    pub per_twist: f64,
    /// For each unit of slope across the vehicle.
    pub per_side_grade: f64,
}

impl Unloading {
    pub fn of(model: &GroundModel) -> Self {
        let spec = model.spec();
        if matches!(spec.steering, SteeringSpec::Skid(_))
            || spec.powertrain.differentials.unwrap_or_default() != Differentials::Open
        {
            return Self::default();
        }
        // Of one wheel, when the other wheel of its axle moves the opposite way.
        let compliance = |axle: &AxleSpec| {
            let of_springs = axle.suspension.as_ref().map_or(0.0, |it| {
                let gas = it.air_spring.as_ref().map_or(0.0, |air| *air.force / *air.length);
                let bar = it.anti_roll.as_ref().map_or(0.0, |bar| 2.0 * *bar.rate);
                ((*it.spring_rate + gas + bar) * it.motion_ratio.powi(2)).recip()
            });
            of_springs + spec.tyre.stiffness.recip()
        };
        let ends = [spec.axles.first(), spec.axles.last()].into_iter().flatten();
        let load = model.mass() * GRAVITY / (2 * spec.axles.len()) as f64;
        let per_twist =
            if spec.rockers.is_some() { 0.0 } else { 0.5 / ends.map(compliance).sum::<f64>() / load };
        Self { per_twist, per_side_grade: model.centre_of_mass().z / model.half_track() }
    }
}
