//! The FED Alpha against closed forms.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use input::Placed;
use nalgebra::Vector2;
use world::{Area, GRAVITY, GeoPoint, Ground, HeightGrid, LocalFrame, Tick};

use super::*;
use crate::{Party, Twist, TwistController, resolve_contacts};

fn world_of(size: f64, spacing: f64, height: impl Fn(Point2<f64>) -> f64) -> World {
    let grid = HeightGrid::from_fn(Area::centred(Point2::origin(), Vector2::repeat(size)), spacing, height);
    World::new(LocalFrame::about(GeoPoint::default()), Ground::new(grid))
}

/// A plane that rises to the east.
fn slope(degrees: f64) -> World {
    world_of(2000.0, 100.0, |point| point.x * libm::tan(degrees.to_radians()))
}

fn fed_alpha() -> Arc<Model> {
    Model::load(&Placed::nowhere("fed_alpha".into())).unwrap()
}

fn parked(world: &World, yaw: f64) -> Vehicle {
    Vehicle::park(fed_alpha(), world, Point2::origin(), yaw).unwrap()
}

fn follow(vehicle: &mut Vehicle, world: &World, phases: &[(f64, f64, f64)]) {
    let mut controller = TwistController::default();
    for &(speed, yaw_rate, seconds) in phases {
        for _ in 0..Tick::from_seconds(seconds).0 {
            let controls = controller.follow(Twist { speed, yaw_rate }, vehicle, Tick::DURATION);
            vehicle.step(controls, world, Tick::DURATION);
        }
    }
}

#[test]
fn at_rest_the_axles_carry_their_static_loads_and_base_link_is_on_the_ground() {
    let vehicle = parked(&slope(0.0), 0.0);
    let loads: Vec<f64> = vehicle.wheel_loads().collect();
    let weight = 6386.4 * GRAVITY;
    assert_relative_eq!(loads[0] + loads[1], weight * (3.302 - 1.889) / 3.302, max_relative = 2e-3);
    assert_relative_eq!(loads[2] + loads[3], weight * 1.889 / 3.302, max_relative = 2e-3);
    assert_abs_diff_eq!(vehicle.motion().world_from_body.translation.z, 0.0, epsilon = 1e-3);
    assert_abs_diff_eq!(vehicle.model().centre_of_mass().z, 1.025, epsilon = 1e-3);
}

#[test]
fn in_the_air_it_falls_freely() {
    let mut vehicle = Vehicle::at(fed_alpha(), Isometry3::translation(0.0, 0.0, 100.0));
    vehicle.step(Controls::default(), &slope(0.0), 1.0);
    assert_relative_eq!(vehicle.motion().velocity.z, -GRAVITY, max_relative = 2e-3);
}

#[test]
fn in_neutral_it_rolls_downhill_as_the_closed_form_says() {
    let world = slope(-5.0);
    let mut vehicle = parked(&world, 0.0);
    vehicle.step(Controls { gear: Gear::Neutral, ..Controls::default() }, &world, 4.0);
    let (sin, cos) = libm::sincos(5_f64.to_radians());
    let share_left_by_spin = 6386.4 / (6386.4 + 4.0 * 12.33 / 0.471_f64.powi(2));
    assert_relative_eq!(
        vehicle.motion().velocity.x,
        4.0 * GRAVITY * (sin - 0.015 * cos) * share_left_by_spin,
        max_relative = 0.02
    );
}

#[test]
fn a_twist_is_followed_forward_backward_and_on_a_hill() {
    for (degrees, speed, yaw_rate) in
        [(0.0, 5.0, 0.2), (0.0, -1.5, 0.1), (15.0, 3.0, 0.0), (-15.0, 3.0, 0.0), (0.0, 0.1, 0.0)]
    {
        let world = slope(degrees);
        let mut vehicle = parked(&world, 0.0);
        follow(&mut vehicle, &world, &[(2.0, 0.0, 3.0), (speed, yaw_rate, 12.0)]);
        assert_relative_eq!(vehicle.motion().velocity.x, speed, max_relative = 0.02);
        assert_abs_diff_eq!(vehicle.motion().angular_velocity.z, yaw_rate, epsilon = 0.01);
    }
}

#[test]
fn a_zero_twist_stops_it_and_it_cannot_turn_on_the_spot() {
    let world = slope(-10.0);
    let mut vehicle = parked(&world, 0.0);
    follow(&mut vehicle, &world, &[(8.0, 0.0, 8.0), (0.0, 0.0, 4.0), (0.0, 1.0, 5.0)]);
    assert!(vehicle.motion().velocity.norm() < 1e-3);
    assert_abs_diff_eq!(vehicle.motion().yaw(), 0.0, epsilon = 0.01);
    assert_eq!(vehicle.steer(), 1.0);
}

#[test]
fn a_rear_end_collision_keeps_momentum() {
    let world = slope(0.0);
    let mut vehicles =
        [0.0, 5.0].map(|x| Vehicle::park(fed_alpha(), &world, Point2::new(x, 0.0), 0.0).unwrap());
    vehicles[0].set_speed(4.0);
    let mut contacts = Vec::new();
    for _ in 0..Tick::PER_SECOND / 2 {
        let coasting = Controls { gear: Gear::Neutral, ..Controls::default() };
        vehicles.iter_mut().for_each(|vehicle| vehicle.step(coasting, &world, Tick::DURATION));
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
    let mut vehicles = [Vehicle::at(fed_alpha(), Isometry3::new(Vector3::z() * 3.0, Vector3::x() * 3.1))];
    let mut after = |seconds: u64| {
        for _ in 0..seconds * Tick::PER_SECOND {
            vehicles[0].step(Controls::PARKED, &world, Tick::DURATION);
            resolve_contacts(&mut vehicles, &world, Tick::DURATION);
        }
        vehicles[0].motion().world_from_body * Point3::new(0.0, 0.0, 2.1)
    };
    let roof = after(5);
    assert_abs_diff_eq!(roof.z, world.ground.at(roof.xy()).unwrap().height, epsilon = 0.01);
    assert_abs_diff_eq!(after(10), roof, epsilon = 0.03);
}
