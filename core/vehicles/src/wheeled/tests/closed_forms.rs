//! On rigid planes.

use super::*;

#[test]
fn at_rest_the_axles_carry_their_static_loads_and_base_link_is_on_the_ground() {
    let vehicle = parked(&slope(0.0), 0.0);
    let loads: Vec<f64> = vehicle.wheels().map(|wheel| wheel.load).collect();
    let weight = 6386.4 * GRAVITY;
    assert_relative_eq!(loads[0] + loads[1], weight * (3.302 - 1.889) / 3.302, max_relative = 2e-3);
    assert_relative_eq!(loads[2] + loads[3], weight * 1.889 / 3.302, max_relative = 2e-3);
    assert_abs_diff_eq!(vehicle.motion().world_from_body.translation.z, 0.0, epsilon = 1e-3);
    assert_abs_diff_eq!(vehicle.model().centre_of_mass().z, 1.025, epsilon = 1e-3);
}

#[test]
fn in_the_air_it_falls_freely() {
    let mut vehicle = GroundVehicle::at(fed_alpha(), Isometry3::translation(0.0, 0.0, 100.0));
    vehicle.step(Controls::default(), &slope(0.0), 1.0);
    assert_relative_eq!(vehicle.motion().velocity.z, -GRAVITY, max_relative = 2e-3);
}

#[test]
fn in_neutral_it_rolls_downhill_as_the_closed_form_says() {
    let world = slope(-5.0);
    let mut vehicle = parked(&world, 0.0);
    vehicle.step(COASTING, &world, 4.0);
    let (sin, cos) = libm::sincos(5_f64.to_radians());
    let share_left_by_spin = 6386.4 / (6386.4 + 4.0 * 12.33 / 0.49_f64.powi(2));
    assert_relative_eq!(
        vehicle.motion().velocity.x,
        4.0 * GRAVITY * (sin - 0.015 * cos) * share_left_by_spin,
        max_relative = 0.02
    );
}

#[test]
fn undamped_it_bounces_at_the_ride_frequency() {
    let strut = "{motion_ratio: 0.7, spring_rate: 200 kN/m, bump_travel: 0.1, rebound_travel: 0.1, stop: [[1, 1]], \
        damper: {compression: [[1, 0]], extension: [[1, 0]]}}";
    let [front, rear] = [0, 1].map(|axle| format!("axles.{axle}.suspension={strut}"));
    let model = variant("fed_alpha", &[&front, &rear, "chassis.centre_of_mass=[0, 0, 1]"]);
    let (mut vehicle, world) = (GroundVehicle::at(model, Isometry3::translation(0.0, 0.0, 0.01)), slope(0.0));
    let mut risings = Vec::new();
    for tick in 0..10 * Tick::PER_SECOND {
        let before = vehicle.motion().world_from_body.translation.z;
        vehicle.step(Controls::PARKED, &world, Tick::DURATION);
        risings.extend(
            (before < 0.0 && vehicle.motion().world_from_body.translation.z >= 0.0).then_some(Tick(tick)),
        );
    }
    let measured = (risings.len() - 1) as f64 / (risings[risings.len() - 1].seconds() - risings[0].seconds());

    // The lower root for a quarter of the chassis on a spring, on a wheel, on a tyre.
    let (chassis, wheel, spring, tyre): (f64, f64, f64, f64) = (5800.0 / 4.0, 146.6, 200e3 * 0.49, 565.2e3);
    let half_sum = (spring / chassis + (spring + tyre) / wheel) / 2.0;
    let lower = half_sum - (half_sum.powi(2) - spring * tyre / (chassis * wheel)).sqrt();
    assert_relative_eq!(measured, lower.sqrt() / std::f64::consts::TAU, max_relative = 0.005);
}

#[test]
fn with_its_wheels_locked_it_stops_in_the_distance_that_friction_allows() {
    let tyre = "tyre.along={friction: [0.7, 0.7], stiffness: [30, 30], shape: 1}";
    let model = variant("fed_alpha", &[tyre, "brake_torque=100 kN m", "chassis.drag_area=0"]);
    for surface in [0.8, 0.3] {
        let mut world = slope(0.0);
        world.cover.surfaces[0].friction[0] = surface;
        let mut run = Run::new(model.clone(), world, [0.0; 2], 0.0);
        run.vehicle.set_speed(20.0);
        let friction = 0.7 * surface / 0.8;
        let distance = run.hold(Controls::PARKED, 12.0).position().x;
        assert_relative_eq!(distance, 400.0 / (2.0 * friction * GRAVITY), max_relative = 0.01);
    }
}

#[test]
fn parked_on_a_slope_it_does_not_creep_at_any_heading() {
    for (name, _) in BUNDLED {
        for (degrees, eighths) in
            [5.0, 15.0, 25.0].into_iter().flat_map(|slope| (0..8).map(move |at| (slope, at)))
        {
            let mut run =
                Run::new(variant(name, &[]), slope(degrees), [0.0; 2], f64::from(eighths * 45).to_radians());
            let seconds = if (*name, degrees, eighths) == ("fed_alpha", 25.0, 1) { 600.0 } else { 5.0 };
            let (start, end) = (run.hold(Controls::PARKED, 5.0), run.hold(Controls::PARKED, seconds));
            // Under a millimetre in ten minutes.
            let crept = (end.position() - start.position()).norm();
            assert!(crept < 1e-3 * seconds / 600.0, "{name} crept {crept} m on {degrees}° at {eighths}/8");
            assert!(start.position().coords.norm() < 0.2, "{name} slid on {degrees}° at {eighths}/8");
        }
    }
}

#[test]
fn past_the_limit_of_friction_it_slides_as_the_closed_form_says() {
    let tyre = "tyre.along={friction: [0.3, 0.3], stiffness: [30, 30], shape: 1}";
    let mut run = Run::new(variant("fed_alpha", &[tyre, "chassis.drag_area=0"]), slope(-20.0), [0.0; 2], 0.0);
    let (before, after) = (run.hold(Controls::PARKED, 3.0), run.hold(Controls::PARKED, 1.0));
    let (sin, cos) = libm::sincos(20_f64.to_radians());
    assert_relative_eq!(
        after.velocity.x - before.velocity.x,
        GRAVITY * (sin - 0.3 * cos),
        max_relative = 0.02
    );
}

#[test]
fn it_tips_over_once_its_weight_falls_outside_its_wheels() {
    let settings = ["chassis.centre_of_mass=[0, 0, 0.7]", "tyre.stiffness=2000 kN/m", "tyre.damping=3000"];
    let model = variant("skid_robot", &settings);
    let tipping = libm::atan(model.half_track() / model.centre_of_mass().z).to_degrees();
    for (degrees, tips) in [(tipping - 1.0, false), (tipping + 1.0, true)] {
        let mut run = Run::new(model.clone(), slope(degrees), [0.0; 2], 90_f64.to_radians());
        assert_eq!(run.hold(Controls::PARKED, 2.0).tilt() > 1.0, tips, "on {degrees}°");
    }
}

#[test]
fn a_hard_turn_lifts_the_inner_wheels_and_then_rolls_it_over() {
    let mut run =
        Run::new(variant("fed_alpha", &["chassis.centre_of_mass.2=1.6"]), slope(0.0), [0.0; 2], 0.0);
    run.vehicle.set_speed(18.0);
    while run.vehicle.wheels().step_by(2).any(|inner| inner.load > 0.0) {
        assert!(run.hold(Controls { steer: 0.4, ..COASTING }, Tick::DURATION).velocity.x > 10.0);
    }
    assert!(run.contacts.is_empty());
    let end = run.hold(Controls { steer: 0.4, ..COASTING }, 8.0);
    assert!(
        end.tilt() > 1.3 && end.velocity.norm() < 0.01 && run.contacts[0].other == ContactPartner::Ground
    );
}

#[test]
fn with_one_side_on_ice_only_locked_differentials_pull_it_uphill() {
    let mut world = slope(10.0);
    world
        .cover
        .surfaces
        .push(world::cover::Surface { friction: [0.05; 2], ..world.cover.surfaces[0].clone() });
    world.cover.surface_map =
        world::cover::CellGrid::new(MapRectangle::centred(Point2::origin(), [90.0; 2].into()), 0.5, 0);
    world.cover.surface_map.paint(|point| (point.y > 0.0).then_some(1));
    for (differentials, climbs) in [("open", false), ("locked_axles", true), ("locked", true)] {
        let model = variant("fed_alpha", &[&format!("powertrain.differentials={differentials}")]);
        let end = Run::new(model, world.clone(), [0.0; 2], 0.0).follow(1.0, 0.0, 5.0);
        assert_eq!(end.position().x > 2.0, climbs, "{differentials} ends at {}", end.position());
    }
}

#[test]
fn a_wheel_turns_as_far_as_it_rolls() {
    let mut run = Run::new(fed_alpha(), slope(0.0), [0.0; 2], 0.0);
    let distance = run.follow(-2.0, 0.0, 6.0).position().x;
    for wheel in run.vehicle.wheels() {
        assert_relative_eq!(wheel.spin_angle * 0.49, distance, max_relative = 0.015);
        assert_abs_diff_eq!(
            (wheel.body_from_wheel * Vector3::z()).x,
            libm::sin(wheel.spin_angle) * libm::cos(wheel.steer_angle),
            epsilon = 1e-9
        );
    }
}
