//! Following a twist.

use super::*;

#[test]
fn a_twist_is_followed_forward_backward_and_on_a_hill() {
    for (degrees, speed, yaw_rate) in
        [(0.0, 5.0, 0.2), (0.0, -1.5, 0.1), (15.0, 3.0, 0.0), (-15.0, 3.0, 0.0), (0.0, 0.1, 0.0)]
    {
        let mut run = Run::new(fed_alpha(), slope(degrees), [0.0; 2], 0.0);
        run.follow(2.0, 0.0, 3.0);
        let motion = run.follow(speed, yaw_rate, 12.0);
        assert_relative_eq!(motion.velocity.x, speed, max_relative = 0.02);
        assert_abs_diff_eq!(motion.angular_velocity.z, yaw_rate, epsilon = 0.01);
    }
}

#[test]
fn a_zero_twist_stops_it_and_it_cannot_turn_on_the_spot() {
    let mut run = Run::new(fed_alpha(), slope(-10.0), [0.0; 2], 0.0);
    run.follow(8.0, 0.0, 8.0);
    run.follow(0.0, 0.0, 4.0);
    let motion = run.follow(0.0, 1.0, 5.0);
    assert!(motion.velocity.norm() < 1e-3);
    assert_abs_diff_eq!(motion.yaw(), 0.0, epsilon = 0.01);
    assert_eq!(run.vehicle.steer(), 1.0);
}

#[test]
fn skid_steering_follows_a_twist_on_the_move_and_on_the_spot() {
    let grounds = [slope(0.0), softened(world_of(60.0, 1.0, |_| 0.0), sandy_loam(), |_| true)];
    for (name, world) in
        ["skid_robot", "tracked_robot"].into_iter().flat_map(|name| grounds.clone().map(|at| (name, at)))
    {
        let mut run = Run::new(variant(name, &[]), world, [0.0; 2], 0.0);
        for (speed, yaw_rate) in [(1.0, 0.5), (0.0, -1.0), (-0.8, 0.3), (0.1, 0.0), (0.0, 0.2), (0.0, 0.0)] {
            let motion = run.follow(speed, yaw_rate, 4.0);
            let (found, wanted) = ([motion.velocity.x, motion.angular_velocity.z], [speed, yaw_rate]);
            assert!(
                (Vector2::from(found) - Vector2::from(wanted)).amax() < 0.04,
                "{name}: {found:?} for {wanted:?}"
            );
        }
    }
}

#[test]
fn speed_is_held_against_the_drag_of_soft_soil() {
    let world = softened(world_of(200.0, 1.0, |_| 0.0), sandy_loam(), |_| true);
    assert_relative_eq!(
        Run::new(fed_alpha(), world, [0.0; 2], 0.0).follow(4.0, 0.0, 10.0).velocity.x,
        4.0,
        epsilon = 0.02
    );
}

#[test]
fn a_drive_holds_the_speed_of_its_wheels_on_any_ground_and_stops() {
    let mut ice = slope(0.0);
    ice.cover.surfaces[0].friction = [0.1; 2];
    let grounds = [slope(8.0), ice, softened(world_of(100.0, 1.0, |_| 0.0), sandy_loam(), |_| true)];
    for ((name, _), world) in BUNDLED.iter().flat_map(|model| grounds.clone().map(|world| (model, world))) {
        let mut run = Run::new(variant(name, &[]), world, [0.0; 2], 0.0);
        for (speed, yaw_rate) in [(1.5, 0.0), (1.0, 0.15), (-0.8, 0.0), (0.1, 0.0), (0.0, 0.0)] {
            for tick in 0..7 * Tick::PER_SECOND {
                let controls =
                    run.controller.follow(Twist::level(speed, yaw_rate), &run.vehicle, Tick::DURATION);
                run.tick(controls);
                let found = run.vehicle.tread_speed();
                assert!(
                    tick < 6 * Tick::PER_SECOND || (found - speed).abs() < 0.04,
                    "{name}: {found} for {speed}"
                );
            }
        }
        assert!(run.vehicle.motion().is_at_rest(), "{name}");
    }
}
