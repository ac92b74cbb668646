//! Against the closed forms of Bekker, and of Janosi and Hanamoto.

use super::*;

const WIDTH: f64 = 0.335;
const DIAMETER: f64 = 2.0 * 0.4987;

fn field(soil: Soil) -> World {
    softened(world_of(160.0, 1.0, |_| 0.0), soil, |_| true)
}

/// The FED Alpha on wheels that hardly flatten, and that lose nothing but to the soil.
fn on_rigid_wheels() -> Arc<GroundModel> {
    variant("fed_alpha", &["tyre.stiffness=100000 kN/m", "tyre.rolling_resistance=0", "chassis.drag_area=0"])
}

/// The load under a rigid wheel that is sunk to `depth`, summed over the arc ahead of its hub.
fn borne_by_front_arc(soil: &Soil, depth: f64) -> f64 {
    const STRIP: f64 = 1e-4;
    let radius = DIAMETER / 2.0;
    let sinkages =
        (0..).map(|strip| depth - radius + (radius.powi(2) - (f64::from(strip) * STRIP).powi(2)).sqrt());
    let pressures = sinkages
        .take_while(|sunk| *sunk > 0.0)
        .map(|sunk| (soil.kc / WIDTH + soil.kphi) * libm::pow(sunk, soil.n));
    pressures.sum::<f64>() * STRIP * WIDTH
}

#[test]
fn a_rigid_wheel_at_rest_sinks_until_bekkers_pressure_bears_it() {
    for soil in
        [sandy_loam(), soil(1.1, [0.99, 1528.43, 1.04], 28.0), soil(0.2, [16.43, 324.69, 68.95], 20.0)]
    {
        let run = Run::new(on_rigid_wheels(), field(soil.clone()), [0.0; 2], 0.0);
        for wheel in run.vehicle.wheels() {
            assert_relative_eq!(
                2.0 * borne_by_front_arc(&soil, wheel.sinkage),
                wheel.load,
                max_relative = 0.04
            );
        }
    }
}

#[test]
fn a_rolling_rigid_wheel_sinks_and_drags_as_bekker_says() {
    let soil = sandy_loam();
    let mut run = Run::new(on_rigid_wheels(), field(soil.clone()), [-60.0, 0.0], 0.0);
    run.vehicle.set_speed(8.0);
    let (before, after) = (run.hold(COASTING, 2.5), run.hold(COASTING, 0.5));
    let wheels: Vec<WheelState> = run.vehicle.wheels().collect();
    // Only the front arc bears, lengthened by the little that even this wheel flattens.
    let WheelState { load, sinkage, .. } = wheels[0];
    let flattening = 0.5 * load / 1e8 / sinkage;
    let lengthening = (1.0 + flattening).sqrt() + flattening.sqrt();
    assert_relative_eq!(borne_by_front_arc(&soil, sinkage) * lengthening, load, max_relative = 0.02);

    // The rear wheels deepen the front wheels' ruts, so each side's drag is that of one rut of the final depth.
    assert!(wheels[2].sinkage > 1.3 * wheels[0].sinkage);
    let drag =
        |depth: f64| WIDTH * (soil.kc / WIDTH + soil.kphi) * libm::pow(depth, soil.n + 1.0) / (soil.n + 1.0);
    let inertia = 6386.4 + 4.0 * 12.33 / (DIAMETER / 2.0).powi(2);
    let slowing = inertia * (before.velocity.x - after.velocity.x) / 0.5;
    assert_relative_eq!(slowing, drag(wheels[2].sinkage) + drag(wheels[3].sinkage), max_relative = 0.03);
}

#[test]
fn a_track_sinks_as_a_plate_does() {
    let snow = soil(1.6, [4.37, 196.72, 1.03], 19.7);
    let run = Run::new(variant("tracked_robot", &[]), field(snow), [0.0; 2], 0.0);
    let pressure = 300.0 * GRAVITY / (2.0 * 0.18 * 1.1);
    let middle = run.vehicle.wheels().nth(6).unwrap();
    assert_relative_eq!(
        middle.sinkage,
        libm::pow(pressure / (4.37e3 / 0.18 + 196.72e3), 1.0 / 1.6),
        max_relative = 0.03
    );
}

#[test]
fn a_tracks_drawbar_pull_follows_slip_as_janosi_and_hanamoto_say() {
    // A low hitch and stiff rubber leave the pressure even, and the shear to the soil, as the closed form has them.
    let model = variant("tracked_robot", &["tyre.along.stiffness=[60, 60]"]);
    let soil = soil(1.0, [0.0, 20e3, 1.5], 25.0);
    let (weight, length) = (300.0 * GRAVITY, 1.1);
    let strength = 2.0 * 0.18 * length * soil.cohesion + weight * libm::tan(soil.friction_angle);
    for share in [0.2, 0.5, 0.8, 0.9] {
        let mut run = Run::new(model.clone(), field(soil.clone()), [-60.0, 0.0], 0.0);
        run.follow(1.0, 0.0, 2.0);
        run.vehicle.set_drawbar_load(share * strength);
        let slip = 1.0 - run.follow(1.0, 0.0, 10.0).velocity.x / run.vehicle.tread_speed();
        let shear = slip * length / soil.shear_modulus;
        assert_relative_eq!(1.0 - (1.0 - libm::exp(-shear)) / shear, share, max_relative = 0.02);
    }
}

#[test]
fn it_bogs_down_in_a_wet_pit_that_a_tracked_robot_crosses() {
    let wet = soil(0.5, [0.77, 51.91, 5.17], 11.0);
    let world = softened(world_of(160.0, 1.0, |_| 0.0), wet, |point| (0.0..20.0).contains(&point.x));
    for (name, crosses) in [("fed_alpha", false), ("tracked_robot", true)] {
        let mut run = Run::new(variant(name, &[]), world.clone(), [-6.0, 0.0], 0.0);
        let end = run.follow(2.0, 0.0, 20.0);
        assert_eq!((end.position().x > 22.0, end.velocity.x > 0.1), (crosses, crosses), "{name}: {end:?}");
        assert!(run.world.ground.rut_depth(Point2::new(-0.3, run.vehicle.model().half_track())) == 0.0);
    }
}

#[test]
fn a_spinning_wheel_digs_in() {
    let mut run = Run::new(fed_alpha(), field(sandy_loam()), [0.0; 2], 0.0);
    run.follow(1.0, 0.0, 4.0);
    let front = |run: &Run| run.vehicle.wheels().next().unwrap().sinkage;
    let rolling = front(&run);
    run.hold(FLAT_OUT, 0.5);
    assert!(front(&run) > 1.3 * rolling, "{} after {rolling}", front(&run));
}

#[test]
fn ruts_stay_and_ease_the_next_pass() {
    let mut world = field(sandy_loam());
    let mut pass = |y: f64| {
        let mut run = Run::new(fed_alpha(), world.clone(), [-30.0, y], 0.0);
        run.vehicle.set_speed(10.0);
        let speed = run.hold(COASTING, 3.0).velocity.x;
        world = run.world;
        (
            10.0 - speed,
            world.ground.rut_depth(Point2::new(-15.0, y + 0.9765)),
            world.ground.rut_depth([-15.0, y].into()),
        )
    };
    let (first, second, elsewhere) = (pass(0.0), pass(0.0), pass(10.0));
    assert!(first.1 > 0.03 && first.2 == 0.0, "{first:?}");
    assert!(
        second.0 < 0.6 * first.0 && second.1 > first.1 && second.1 < 1.3 * first.1,
        "{second:?} after {first:?}"
    );
    assert_relative_eq!(elsewhere.0, first.0, max_relative = 1e-3);
}

#[test]
fn sinking_takes_the_same_time_at_any_step() {
    let world = field(sandy_loam());
    let depths = [0, 3].map(|halvings| {
        let mut vehicle = GroundVehicle::at(fed_alpha(), Isometry3::identity());
        (0..halvings).for_each(|_| vehicle.halve_step());
        [0.03, 0.1, 2.0].map(|seconds| {
            vehicle.step(Controls::PARKED, &world, seconds);
            vehicle.wheels().last().unwrap().sinkage
        })
    });
    assert!(depths[0][0] < 0.6 * depths[0][2]);
    assert_relative_eq!(depths[0][..], depths[1][..], max_relative = 0.03);
}

#[test]
fn parked_on_a_soft_slope_it_neither_creeps_nor_goes_on_sinking() {
    let world = softened(world_of(60.0, 1.0, |point| 0.25 * point.x), sandy_loam(), |_| true);
    for (name, _) in BUNDLED {
        let mut run = Run::new(variant(name, &[]), world.clone(), [0.0; 2], 0.7);
        run.follow(0.5, 0.0, 4.0);
        let [start, end] =
            [10.0, 60.0].map(|seconds| run.hold(Controls::PARKED, seconds).world_from_body.translation);
        assert_abs_diff_eq!(start.vector, end.vector, epsilon = 1e-4);
    }
}
