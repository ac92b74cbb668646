//! What can be wrong with a vehicle file whose every value is within its range.

use config::{InputErrors, Located};

use super::WheelMount;
use crate::spec::{AxleSpec, BoxSpec, SteeringSpec, TyreSpec, VehicleSpec};

/// More than any real vehicle has, road wheels and idlers included.
const MOST_AXLES: usize = 16;

pub(super) fn layout(spec: &VehicleSpec) -> InputErrors {
    let mut errors = InputErrors::default();
    axles(spec, &mut errors);
    steering(spec, &mut errors);
    powertrain(spec, &mut errors);
    if spec.tyre.rim() >= 0.95 * *spec.tyre.radius {
        errors.push(spec.tyre.error("the rim leaves no room for a tyre").help("make `rim_radius` smaller"));
    }
    if let Some(products) = &spec.chassis.inertia_products
        && spec.chassis.inertia_tensor().cholesky().is_none()
    {
        errors.push(products.error("no body has this inertia").help("make `inertia_products` smaller"));
    }
    let is_plain =
        |axle: &AxleSpec| axle.suspension.is_none() && axle.lift.is_none() && axle.caster.is_none();
    if let Some(rockers) = &spec.rockers
        && (spec.axles.len() != 2 || !spec.axles.iter().all(is_plain))
    {
        errors.push(
            rockers
                .error("rockers carry four wheels")
                .help("give two axles, with no `suspension`, `lift` or `caster`"),
        );
    }
    check_body(&spec.body, 0.0, &mut errors);
    errors
}

/// All of it must be above `floor`.
pub(crate) fn check_body(body: &Located<Vec<Located<BoxSpec>>>, floor: f64, errors: &mut InputErrors) {
    if body.is_empty() {
        errors.push(body.error("the body has no shape").help("give it at least one box"));
    }
    for part in
        body.iter().filter(|part| part.x[0] >= part.x[1] || part.z[0] >= part.z[1] || *part.z[0] <= floor)
    {
        errors.push(
            part.error("this box is empty or in the ground")
                .help("write `x: [back, front]` and `z: [bottom, top]`, above 0"),
        );
    }
}

fn axles(spec: &VehicleSpec, errors: &mut InputErrors) {
    let axles = &spec.axles;
    let mut add = |cause, mend| errors.push(axles.error(cause).help(mend));
    if axles.iter().filter(|axle| axle.lift.is_none()).count() < 2 {
        add("a vehicle needs two axles or more on the ground", "add an axle with no `lift`");
    }
    if axles.len() > MOST_AXLES {
        add("there are too many axles", "keep to 16");
    }
    if !axles.is_sorted_by(|front, back| front.x > back.x) {
        add("the axles are out of order", "list them from front to back, x falling");
    }
    if !axles.iter().any(|axle| axle.driven) {
        add("no axle is driven", "give one `driven: true`");
    }
    if axles.iter().any(|axle| axle.lift.is_some() && axle.suspension.is_some()) {
        add("a lifted axle is fixed to the chassis", "remove its `suspension`, or its `lift`");
    }
    if axles.iter().filter(|axle| axle.caster.is_some() && axle.lift.is_none()).count() > 1 {
        add("only one axle of casters can carry the vehicle at rest", "give the others `lift: 1 mm`");
    }
    if axles.iter().any(|axle| axle.caster.is_some() && axle.steered) {
        add("casters steer themselves", "remove `steered`, or `caster`");
    }
    if spec.has_tracks() && !axles.iter().all(|axle| axle.driven && axle.track == axles[0].track) {
        add(
            "a track turns every wheel of its side",
            "give all axles the same `track`, and none `driven: false`",
        );
    }
}

fn steering(spec: &VehicleSpec, errors: &mut InputErrors) {
    let axles = &spec.axles;
    match spec.steering {
        SteeringSpec::Linkage(_) => {
            // With no fixed axle, the vehicle turns about `base_link`.
            let has_fixed_axle =
                axles.iter().any(|axle| !axle.steered && axle.lift.is_none() && axle.caster.is_none());
            let is_ahead = |first: &AxleSpec| has_fixed_axle || *first.x > 0.0;
            if axles.first().is_some_and(|first| !first.steered || !is_ahead(first) || first.lift.is_some()) {
                let error = axles.error("the first axle must steer, on the ground and ahead of base_link");
                errors.push(error.help("give it `steered: true`, an x above 0 and no `lift`"));
            }
            if let Some(tracks) = spec.tracks.as_ref().filter(|tracks| tracks.value) {
                errors.push(tracks.error("tracks cannot swivel").help("use `steering: {skid: ...}`"));
            }
        }
        SteeringSpec::Skid(_) => {
            if axles.iter().any(|axle| axle.steered) {
                let error = axles.error("with skid steering no axle swivels");
                errors.push(error.help("remove `steered`, or use `steering: {linkage: ...}`"));
            }
            if spec.powertrain.differentials.is_some() {
                let error = spec.powertrain.error("skid steering ties the wheels of each side together");
                errors.push(error.help("remove `differentials`"));
            }
        }
    }
}

fn powertrain(spec: &VehicleSpec, errors: &mut InputErrors) {
    let powertrain = &spec.powertrain;
    let mut add = |cause, mend| errors.push(powertrain.error(cause).help(mend));
    if powertrain.gears.is_empty() || !powertrain.gears.is_sorted_by(|low, high| low > high) {
        add("`gears` must list reductions that fall", "write it like `gears: [4, 2, 1]`");
    }
    if powertrain.full_throttle.peak().1 == 0.0 {
        add("the engine gives no torque", "give `full_throttle` a torque above zero");
    }
    match powertrain.shift_down.zip(powertrain.shift_up) {
        None if powertrain.gears.len() > 1 => {
            add("the gearbox does not know when to shift", "give `shift_up` and `shift_down`");
        }
        Some((down, up)) if down >= up || *up >= powertrain.full_throttle.end() => add(
            "the gearbox would never settle in the right gear",
            "put `shift_down` below `shift_up`, and that below the last speed of `full_throttle`",
        ),
        _ => {}
    }
}

pub(super) fn loads(spec: &VehicleSpec, corners: &[WheelMount]) -> InputErrors {
    let mut errors = InputErrors::default();
    let centre = &spec.chassis.centre_of_mass;
    let is_outboard = corners.iter().all(|corner| corner.hub.y <= centre[1].abs());
    // A robot may be balanced on one axle, so that its casters carry nothing.
    let least_load = |corner: &WheelMount| {
        if corner.is_caster { -0.02 * *spec.chassis.mass * world::GRAVITY } else { 0.0 }
    };
    if is_outboard
        || corners.iter().any(|corner| corner.sprung_load.is_some_and(|load| load <= least_load(corner)))
    {
        let error = centre.error("the vehicle would tip over, or lift an axle, at rest");
        errors.push(error.help("put the centre of mass nearer the middle of the wheels"));
    }
    let lowest_hub = |tyre: &TyreSpec| f64::max(0.7 * *tyre.radius, f64::midpoint(*tyre.radius, tyre.rim()));
    if corners.iter().any(|corner| corner.hub.z < lowest_hub(&corner.tyre)) {
        let error = spec.tyre.error("the vehicle's weight flattens these tyres");
        errors.push(error.help("raise `stiffness`, or check the masses and `rim_radius`"));
    }
    errors
}
