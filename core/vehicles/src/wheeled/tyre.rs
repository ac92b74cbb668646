//! The friction between a tyre and the ground.
//!
//! In steady slip the force follows a law of saturation, with the two slips combined on a friction
//! ellipse. It builds up through the carcass, which is a spring in series with that law. So no slip
//! ratio is ever divided by a speed of zero: at standstill the tyre is simply a spring, and a parked
//! vehicle does not creep.

use nalgebra::Vector2;

use crate::fast_math::{angle_of, sine};
use crate::model::springs::CARCASS_DAMPING_TIME;
use crate::spec::{GripSpec, TyreSpec};

/// The carcass's stiffness along and across, as shares of the radial: typical of radial truck tyres.
pub(super) const CARCASS_STIFFNESS: Vector2<f64> = Vector2::new(1.0, 0.5);

/// How a tread moves over the ground. Pairs are along the wheel's heading, and across it to the left.
#[derive(Clone, Copy)]
pub(super) struct Slip {
    /// The velocity of the tread over the ground.
    pub sliding: Vector2<f64>,
    /// The faster of the hub over the ground and the tread round the hub.
    pub rolling_speed: f64,
}

/// What the ground can give a tyre under its present load.
pub(super) struct AvailableGrip {
    /// The greatest force.
    pub peak: Vector2<f64>,
    /// The slope of force against slip at zero.
    pub stiffness: Vector2<f64>,
    pub law: FrictionLaw,
}

/// How force levels off with slip.
pub(super) enum FrictionLaw {
    /// Pacejka's, with these shape factors: it falls again past its peak.
    MagicFormula(Vector2<f64>),
    /// Janosi and Hanamoto's, integrated along a patch under even pressure.
    Shear,
}

impl AvailableGrip {
    /// On hard ground that has `surface` times the friction of dry pavement.
    pub fn of_rubber(spec: &TyreSpec, load: f64, surface: f64) -> Self {
        // Beyond the loads that the data span, the coefficients are held.
        let overload = (load / *spec.nominal_load - 1.0).clamp(-1.0, 1.0);
        let per_axis = |pair: fn(&GripSpec) -> [f64; 2]| {
            let at_load = |[nominal, double]: [f64; 2]| {
                (nominal + (double - nominal) * overload).max(nominal / 4.0) * load
            };
            Vector2::new(at_load(pair(&spec.along)), at_load(pair(&spec.across)))
        };
        Self {
            peak: per_axis(|grip| grip.friction.map(|friction| *friction)) * surface,
            stiffness: per_axis(|grip| grip.stiffness.map(|stiffness| *stiffness)),
            law: FrictionLaw::MagicFormula(Vector2::new(*spec.along.shape, *spec.across.shape)),
        }
    }

    /// The same tread on soil that shears at `strength`, along a patch that is `moduli` shear moduli long.
    /// Whichever is the weaker, the soil or the rubber's hold on it, gives way.
    pub fn on_soil(self, strength: f64, moduli: f64) -> Self {
        Self {
            peak: self.peak.map(|peak| peak.min(strength)),
            stiffness: self.stiffness.map(|stiffness| stiffness.min(strength * moduli / 2.0)),
            law: FrictionLaw::Shear,
        }
    }

    /// The speed for which the steady force is `stiffness * sliding / speed`: linear in slip until it saturates.
    fn yielding_speed(&self, Slip { sliding, rolling_speed }: Slip) -> f64 {
        let demand = sliding.component_mul(&self.stiffness).component_div(&self.peak);
        let square = demand.norm_squared();
        let size = square.sqrt();
        if size < 1e-9 {
            return rolling_speed;
        }
        let share_of_peak = match self.law {
            FrictionLaw::MagicFormula(shapes) => {
                let shape = shapes.dot(&demand.component_mul(&demand)) / square;
                sine(shape * angle_of(size, shape * rolling_speed))
            }
            FrictionLaw::Shear => match 2.0 * size / rolling_speed {
                shear if shear < 1e-4 => shear / 2.0,
                shear => 1.0 + libm::expm1(-shear) / shear,
            },
        };
        size / share_of_peak
    }
}

/// Updates the carcass's `deflection` over a step, and gives the force on the tyre.
pub(super) fn friction(
    spec: &TyreSpec,
    grip: &AvailableGrip,
    slip: Slip,
    deflection: &mut Vector2<f64>,
    step: f64,
) -> Vector2<f64> {
    // deflection' = sliding - relaxation * deflection, stepped implicitly because it is stiff at speed.
    let stiffness = CARCASS_STIFFNESS * *spec.stiffness;
    let relaxation = stiffness.component_div(&grip.stiffness) * grip.yielding_speed(slip);
    let within_ellipse = |force: Vector2<f64>| match force.component_div(&grip.peak).norm_squared() {
        square if square > 1.0 => force / square.sqrt(),
        _ => force,
    };
    let stretched = (*deflection + slip.sliding * step).component_div(&(relaxation * step).add_scalar(1.0));
    let spring = within_ellipse(stretched.component_mul(&stiffness));
    let damping = (spring - deflection.component_mul(&stiffness)) * (CARCASS_DAMPING_TIME / step);
    *deflection = spring.component_div(&stiffness);
    -within_ellipse(spring + damping)
}
