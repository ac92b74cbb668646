//! Steps, kerbs and collisions.

use super::*;

#[test]
fn a_rear_end_collision_keeps_momentum() {
    let world = slope(0.0);
    let mut vehicles =
        [0.0, 5.0].map(|x| GroundVehicle::park(fed_alpha(), &world, Point2::new(x, 0.0), 0.0).unwrap());
    vehicles[0].set_speed(4.0);
    let mut contacts = Vec::new();
    for _ in 0..Tick::PER_SECOND / 2 {
        vehicles.iter_mut().for_each(|vehicle| vehicle.step(COASTING, &world, Tick::DURATION));
        contacts.extend(resolve_contacts(&mut vehicles, &world, Tick::DURATION));
    }
    assert_eq!((contacts[0].vehicle, contacts[0].other), (0, Party::Vehicle(1)));
    assert_relative_eq!(contacts[0].speed, 4.0, max_relative = 0.01);
    for vehicle in &vehicles {
        assert_relative_eq!(vehicle.motion().velocity.x, 2.0, max_relative = 0.1);
    }
}

#[test]
fn dropped_on_its_roof_it_lies_still_on_a_slope() {
    let world = slope(10.0);
    let mut vehicles =
        [GroundVehicle::at(fed_alpha(), Isometry3::new(Vector3::z() * 3.0, Vector3::x() * 3.1))];
    let mut after = |seconds: u64| {
        for _ in 0..seconds * Tick::PER_SECOND {
            vehicles[0].step(Controls::PARKED, &world, Tick::DURATION);
            resolve_contacts(&mut vehicles, &world, Tick::DURATION);
        }
        vehicles[0].motion().world_from_body * Point3::new(0.0, 0.0, 2.1)
    };
    let roof = after(5);
    assert_abs_diff_eq!(roof.z, world.ground.at(roof.xy()).unwrap().height, epsilon = 0.01);
    assert_abs_diff_eq!(after(10), roof, epsilon = 0.002);
}

#[test]
fn a_low_step_is_climbed_and_a_high_one_stops_the_tyres() {
    for (height, climbs) in [(0.2, true), (0.6, false)] {
        let mut run = Run::new(fed_alpha(), step_of(height), [-4.0, 0.0], 0.0);
        let end = run.follow(0.6, 0.0, 20.0).world_from_body.translation;
        if climbs {
            assert!(end.x > 3.0 && (end.z - height).abs() < 0.01 && run.contacts.is_empty(), "{end}");
        } else {
            assert!(end.x < 0.0, "{end}");
        }
    }
}

#[test]
fn a_rolling_wheel_that_is_too_slow_for_a_step_is_turned_back_by_it() {
    let mut run = Run::new(fed_alpha(), step_of(0.3), [-2.5, 0.0], 0.0);
    run.vehicle.set_speed(0.6);
    let speeds: Vec<f64> = (0..400).map(|_| run.hold(COASTING, Tick::DURATION).velocity.x).collect();
    // The tyre's circle meets the edge when its hub is √(R² - (hub height - step)²) short of it.
    let clear = -1.651 - (0.4987_f64.powi(2) - (0.475_f64 - 0.3).powi(2)).sqrt();
    let first_slowed = speeds.windows(2).position(|pair| pair[0] - pair[1] > 0.002).unwrap();
    let pressed = -2.5 + speeds[..first_slowed].iter().sum::<f64>() * Tick::DURATION - clear;
    assert!((0.0..0.05).contains(&pressed), "{pressed}");
    assert!(speeds.iter().any(|speed| *speed < -0.1) && run.contacts.is_empty());
}

#[test]
fn a_fast_hit_on_a_step_is_a_collision_of_the_rim() {
    let mut run = Run::new(fed_alpha(), step_of(0.4), [-6.0, 0.0], 0.0);
    run.vehicle.set_speed(12.0);
    let end = run.hold(COASTING, 0.42);
    let first = run.contacts[0];
    assert!(first.other == Party::Ground && first.point.x.abs() < 0.05 && first.speed > 5.0, "{first:?}");
    assert!(end.velocity.x < 10.0);
}

#[test]
fn a_post_thinner_than_the_gaps_between_probes_stops_the_body() {
    let mut world = world_of(60.0, 1.0, |_| 0.0);
    let post = Area::centred(Point2::new(0.0, 0.4), Vector2::repeat(0.1));
    world.ground.refine(post.grown(0.02), 0.02);
    world.ground.reshape(post, &|_, _| 3.0);
    let mut run = Run::new(fed_alpha(), world, [-6.0, 0.0], 0.0);
    let end = run.follow(2.0, 0.0, 4.0);
    assert_abs_diff_eq!(end.position().x, -2.45, epsilon = 0.15);
    assert_relative_eq!(run.contacts[0].speed, 2.0, max_relative = 0.05);
}

#[test]
fn a_kerb_met_at_a_glance_is_mounted_without_a_leap() {
    let mut run = Run::new(fed_alpha(), step_of(0.12), [-1.8, -18.0], 80_f64.to_radians());
    let climbs = (0..3000).map(|_| run.follow(2.0, 0.0, Tick::DURATION).velocity.z);
    assert!(climbs.fold(0.0, f64::max) < 0.35);
    assert!(run.vehicle.motion().position().x > 1.2 && run.contacts.is_empty());
}
