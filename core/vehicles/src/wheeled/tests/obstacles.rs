//! Steps, kerbs and collisions.

use world::objects::{MeshBuilder, ObjectClass, SurfaceTexture};

use super::*;

/// Level ground with a slab on it, from x = 0 on, whose sides are at these y.
fn slab_of(height: f64, length: f64, [right, left]: [f64; 2]) -> World {
    let [min, max] = [[0.0, right, -0.1], [length, left, height]].map(|corner| corner.map(|it| it as f32));
    let mesh = MeshBuilder::default().cuboid(min, max, SurfaceTexture::Rough.coloured(0)).finish();
    let mut world = world_of(120.0, 1.0, |_| 0.0);
    Arc::make_mut(&mut world.scenery).add([Object::new(ObjectClass::Rock, mesh, Isometry3::identity())]);
    world
}

#[test]
fn a_low_object_is_ridden_over_as_the_same_bump_in_the_ground() {
    for (name, height, speed, sides) in [
        ("fed_alpha", 0.1, 1.5, [0.2, 3.0]),
        ("fed_alpha", 0.15, 6.0, [-3.0, 3.0]),
        ("skid_robot", 0.04, 0.8, [0.1, 3.0]),
        ("tracked_robot", 0.08, 1.0, [-3.0, 3.0]),
    ] {
        let bump = MapRectangle { min: Point2::new(0.0, sides[0]), max: Point2::new(0.6, sides[1]) };
        let mut raised = world_of(120.0, 1.0, |_| 0.0);
        raised.ground.refine(bump.grown(0.1), 0.01);
        raised.ground.reshape(bump, &|_, _| height);
        let [on_ground, on_object] = [raised, slab_of(height, 0.6, sides)].map(|world| {
            let model = variant(name, &[]);
            let (start, seconds) = (-model.reach() - 0.3, (2.0 * model.reach() + 2.0) / speed);
            let mut run = Run::new(model, world, [start, 0.0], 0.0);
            run.vehicle.set_speed(speed);
            let (mut lift, mut tilt) = (0.0_f64, 0.0_f64);
            for _ in 0..Tick::from_seconds(seconds).0 {
                let motion = run.follow(speed, 0.0, Tick::DURATION);
                (lift, tilt) = (lift.max(motion.point().z), tilt.max(motion.tilt()));
            }
            assert_eq!(run.contacts, [], "{name}");
            [lift, tilt, run.vehicle.motion().position().x - start]
        });
        assert!(on_ground[0] > height / 10.0);
        for (found, expected) in on_object.into_iter().zip(on_ground) {
            assert!((found / expected - 1.0).abs() < 0.08, "{name}: {on_object:?} for {on_ground:?}");
        }
    }
}

#[test]
fn a_fast_hit_on_a_low_object_is_a_collision_of_the_rim_with_that_object() {
    let mut run = Run::new(fed_alpha(), slab_of(0.4, 9.0, [-3.0, 3.0]), [-6.0, 0.0], 0.0);
    run.vehicle.set_speed(12.0);
    run.hold(COASTING, 0.36);
    assert!(run.contacts[0].speed > 10.0, "{:?}", run.contacts[0]);
    assert!(run.contacts.iter().all(|contact| matches!(contact.other, ContactPartner::Object(_))));
}

#[test]
fn a_rear_end_collision_keeps_momentum() {
    let world = slope(0.0);
    let mut vehicles =
        [0.0, 5.0].map(|x| GroundVehicle::park(fed_alpha(), &world, Point2::new(x, 0.0), 0.0).unwrap());
    vehicles[0].set_speed(4.0);
    let mut contacts = Vec::new();
    for _ in 0..Tick::PER_SECOND / 2 {
        vehicles.iter_mut().for_each(|vehicle| vehicle.step(COASTING, &world, Tick::DURATION));
        contacts.extend(resolve_contacts(&mut vehicles, &[], &world, Tick::DURATION));
    }
    assert_eq!((contacts[0].vehicle, contacts[0].other), (0, ContactPartner::Vehicle(1)));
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
            resolve_contacts(&mut vehicles, &[], &world, Tick::DURATION);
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
    assert!(
        first.other == ContactPartner::Ground && first.point.x.abs() < 0.05 && first.speed > 5.0,
        "{first:?}"
    );
    assert!(end.velocity.x < 10.0);
}

#[test]
fn a_post_thinner_than_the_gaps_between_probes_stops_the_body() {
    let mut world = world_of(60.0, 1.0, |_| 0.0);
    let post = MapRectangle::centred(Point2::new(0.0, 0.4), Vector2::repeat(0.1));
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
