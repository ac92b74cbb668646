//! What a vehicle can do in steady motion on some ground, worked out from the laws of its tyres without simulating.

use world::GRAVITY;
use world::cover::{GroundConditions, Surface};

use super::soil::Tread;
use super::tyre::AvailableGrip;
use crate::GroundModel;
use crate::spec::{Differentials, SteeringSpec};

/// How a vehicle fares on one kind of ground, if its motors are strong enough.
#[derive(Clone, Copy, Debug)]
pub struct Trafficability {
    /// The rise over the run of the steepest slope that its tyres climb. It is negative if level ground stops it.
    pub steepest_grade: f64,
    /// What holds it back on the level, as a share of its weight.
    pub resistance: f64,
    /// Of its deepest wheel, on the level.
    pub sinkage: f64,
}

/// On one slope and at one slip. Forces are shares of the weight on the wheels.
#[derive(Default)]
struct SteadyPass {
    traction: f64,
    /// What the traction must overcome.
    drag: f64,
    sinkage: f64,
}

impl GroundModel {
    /// The greatest force that its powertrain gives at the wheels, at this speed or at any higher one.
    pub fn tractive_force(&self, speed: f64) -> f64 {
        let (powertrain, curve) = (&self.spec.powertrain, &self.spec.powertrain.full_throttle);
        let in_gear = |ratio: f64| {
            let per_speed = ratio * *powertrain.final_drive / self.rolling_radius();
            let spin = (speed * per_speed).max(curve.peak().0);
            if spin > curve.end() { 0.0 } else { curve.held(spin) * per_speed }
        };
        powertrain.gears.iter().map(|ratio| in_gear(**ratio)).fold(0.0, f64::max)
    }

    /// How it fares on some ground.
    pub fn trafficability(&self, footing: &GroundConditions) -> Trafficability {
        const SLIPS: [f64; 4] = [0.1, 0.25, 0.5, 0.9];
        /// The body pitches and settles, and so touches before the wheels have sunk by all of its clearance.
        const USABLE: f64 = 0.75;
        let clearance = USABLE * self.hull.bounds[0].z;
        let climbs = |grade: f64| {
            let mut passes = SLIPS.into_iter().map(|slip| self.pass(footing, grade, slip));
            passes.any(|pass| pass.traction > pass.drag + grade && pass.sinkage < clearance)
        };
        let [mut low, mut high] = [-0.5, 2.0];
        for _ in 0..10 {
            let middle = f64::midpoint(low, high);
            *(if climbs(middle) { &mut low } else { &mut high }) = middle;
        }
        let level = self.pass(footing, 0.0, SLIPS[0]);
        let of_surface = if footing.soil.is_some() { level.drag } else { footing.rolling_resistance };
        Trafficability {
            steepest_grade: low,
            resistance: *self.spec.tyre.rolling_resistance + of_surface,
            sinkage: level.sinkage,
        }
    }

    /// The wheels of the left side, each in the rut of the one before.
    fn pass(&self, footing: &GroundConditions, grade: f64, slip: f64) -> SteadyPass {
        let standing = || {
            self.corners.iter().step_by(2).filter_map(|it| Some((it, it.sprung_load? + it.mass * GRAVITY)))
        };
        let middle = standing().map(|(it, _)| it.hub.x).sum::<f64>() / standing().count() as f64;
        let spread: f64 = standing().map(|(it, _)| (it.hub.x - middle).powi(2)).sum();
        let (weight, mut pass) = (self.mass() * GRAVITY / 2.0, SteadyPass::default());
        let (mut weakest, mut driven) = (f64::INFINITY, 0.0);
        for (corner, at_rest) in standing() {
            let transfer = weight * grade * self.centre_of_mass().z * (corner.hub.x - middle) / spread;
            let (load, tyre) = ((at_rest - transfer).max(1e-3), &corner.tyre);
            let rubber =
                AvailableGrip::of_rubber(tyre, load, footing.friction / Surface::REFERENCE_FRICTION).peak.x;
            // A wheel that starts on a slope spins, and so has passed the peak of its grip.
            let mut traction = rubber * libm::sin(*tyre.along.shape * 1.4);
            if let Some(soil) = footing.soil {
                let (tread, stretch) =
                    (Tread::of(corner, load / *tyre.stiffness, 0.0), 1.0 + soil.slip_sinkage * slip);
                let rut = pass.sinkage / stretch;
                let depth =
                    tread.equilibrium(soil, load, rut, 0.01).depth.min(soil.deepest_rut() / stretch).max(rut);
                pass.drag += tread.compaction(soil, rut, depth) * stretch * tread.width / weight;
                let cut = (depth - rut) * stretch;
                let shear = slip * tread.shear_length(cut) / soil.shear_modulus;
                traction = rubber.min(tread.strength(soil, load, cut)) * (1.0 + libm::expm1(-shear) / shear);
                pass.sinkage = depth * stretch;
            }
            if self.spec.axles[corner.axle].driven {
                (weakest, driven) = (weakest.min(traction / weight), driven + 1.0);
                pass.traction += traction / weight;
            } else {
                let of_surface = if footing.soil.is_some() { 0.0 } else { footing.rolling_resistance };
                pass.drag += (*tyre.rolling_resistance + of_surface) * load / weight;
            }
        }
        let is_coupled = matches!(self.spec.steering, SteeringSpec::Skid(_))
            || self.spec.powertrain.differentials == Some(Differentials::Locked);
        // An open differential gives each axle no more than the weakest can pass on.
        SteadyPass { traction: if is_coupled { pass.traction } else { weakest * driven }, ..pass }
    }
}
