//! The friction between a tyre and hard ground.
//!
//! In steady slip the force follows Pacejka's Magic Formula, with the two slips combined on a friction
//! ellipse. It builds up through the carcass, which is a spring in series with that law. So no slip
//! ratio is ever divided by a speed of zero: at standstill the tyre is simply a spring, and a parked
//! vehicle does not creep.

use nalgebra::Vector2;

use crate::spec::{GripSpec, TyreSpec};

/// The carcass's stiffness along and across, as shares of the radial: typical of radial truck tyres.
const CARCASS_STIFFNESS: Vector2<f64> = Vector2::new(1.0, 0.5);
/// The carcass's damping over its stiffness, in seconds: enough to still a wheel's shudder.
const CARCASS_DAMPING_TIME: f64 = 0.004;

/// A tyre on the ground. Pairs are along the wheel's heading, and across it to the left.
pub(super) struct Footprint {
    pub load: f64,
    /// The velocity of the tread over the ground.
    pub sliding: Vector2<f64>,
    /// The faster of the hub over the ground and the tread round the hub.
    pub rolling_speed: f64,
    /// The surface's friction over that of dry pavement.
    pub grip: f64,
}

/// Updates the carcass's `deflection` over a step, and gives the force on the tyre.
pub(super) fn friction(
    spec: &TyreSpec,
    footprint: &Footprint,
    deflection: &mut Vector2<f64>,
    step: f64,
) -> Vector2<f64> {
    let Footprint { load, sliding, rolling_speed, grip } = *footprint;
    // Beyond the loads that the data span, the coefficients are held.
    let overload = (load / *spec.nominal_load - 1.0).clamp(-1.0, 1.0);
    let per_axis = |pair: fn(&GripSpec) -> [f64; 2]| {
        let at_load =
            |[nominal, double]: [f64; 2]| (nominal + (double - nominal) * overload).max(nominal / 4.0) * load;
        Vector2::new(at_load(pair(&spec.along)), at_load(pair(&spec.across)))
    };
    let peak = per_axis(|grip| grip.friction.map(|friction| *friction)) * grip;
    let slip_stiffness = per_axis(|grip| grip.stiffness.map(|stiffness| *stiffness));

    // The steady force is `slip_stiffness * sliding / yielding_speed`: linear in slip until it saturates.
    let demand = sliding.component_mul(&slip_stiffness).component_div(&peak);
    let size = demand.norm();
    let yielding_speed = if size > 1e-9 {
        let shape =
            (*spec.along.shape * demand.x.powi(2) + *spec.across.shape * demand.y.powi(2)) / size.powi(2);
        size / libm::sin(shape * libm::atan2(size, shape * rolling_speed))
    } else {
        rolling_speed
    };

    // deflection' = sliding - relaxation * deflection, stepped implicitly because it is stiff at speed.
    let stiffness = CARCASS_STIFFNESS * *spec.stiffness;
    let relaxation = stiffness.component_div(&slip_stiffness) * yielding_speed;
    let within_ellipse = |force: Vector2<f64>| force / force.component_div(&peak).norm().max(1.0);
    let stretched = (*deflection + sliding * step).component_div(&(relaxation * step).add_scalar(1.0));
    let spring = within_ellipse(stretched.component_mul(&stiffness));
    let damping = (spring - deflection.component_mul(&stiffness)) * (CARCASS_DAMPING_TIME / step);
    *deflection = spring.component_div(&stiffness);
    -within_ellipse(spring + damping)
}
