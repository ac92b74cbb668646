use approx::{assert_abs_diff_eq, assert_relative_eq};
use config::{Located, YamlDocument};
use nalgebra::{UnitQuaternion, Vector2};
use proptest::prelude::*;
use world::objects::{Object, ObjectClass, SurfaceTexture};
use world::{GRAVITY, GeoPoint, HeightGrid, LocalFrame, MapRectangle};

use super::*;
use crate::catalogue::BUNDLED;
use crate::{ContactPartner, Vehicle, VehicleController, VehicleLoss, VehicleModel, resolve_contacts};

const KNOT: f64 = 1852.0 / 3600.0;

fn model(name: &str) -> Arc<CraftModel> {
    let Ok(VehicleModel::Craft(model)) =
        VehicleModel::load(&Located::nowhere(name.into())).map_err(|errors| panic!("{errors}"))
    else {
        panic!()
    };
    model
}

fn plain(height: f64) -> World {
    let grid =
        HeightGrid::from_fn(MapRectangle::centred(Point2::origin(), Vector2::repeat(8000.0)), 100.0, |_| {
            height
        });
    World::new(LocalFrame::about(GeoPoint::default()), Ground::new(grid))
}

struct CraftTestRig {
    vehicle: Vehicle,
    world: World,
    controller: VehicleController,
    hits: Vec<ContactPartner>,
}

impl CraftTestRig {
    /// At z = 0, which is sea level for an aircraft, and 100 m down for any other.
    fn launch(name: &str, speed: f64) -> Self {
        let (model, mut world) = (model(name), plain(-500.0));
        world.environment.sea_level = (model.medium() == Medium::Water).then_some(100.0);
        Self::of(Craft::launch(model, &world, Point3::origin(), 0.0, speed), world)
    }

    fn of(craft: Craft, world: World) -> Self {
        Self {
            vehicle: Vehicle::Craft(craft),
            world,
            controller: VehicleController::default(),
            hits: Vec::new(),
        }
    }

    fn craft(&self) -> &Craft {
        self.vehicle.as_craft().unwrap()
    }

    fn step(&mut self, controls: Controls) {
        self.vehicle.step(controls, &self.world, Tick::DURATION);
        let contacts =
            resolve_contacts(std::slice::from_mut(&mut self.vehicle), &[], &self.world, Tick::DURATION);
        self.hits.extend(contacts.iter().map(|contact| contact.other));
    }

    /// Until the time is up or the craft is lost.
    fn hold(&mut self, controls: Controls, seconds: f64) -> Option<VehicleLoss> {
        (0..Tick::from_seconds(seconds).0).find_map(|_| {
            self.step(controls);
            self.vehicle.loss(&self.world)
        })
    }

    fn follow(&mut self, twist: Twist, seconds: f64) -> Twist {
        for _ in 0..Tick::from_seconds(seconds).0 {
            let controls = self.controller.follow(twist, &self.vehicle, Tick::DURATION);
            self.step(controls);
        }
        let (motion, flow) = (self.vehicle.motion(), self.craft().immersion().frame);
        Twist {
            speed: flow.velocity.norm(),
            yaw_rate: up(&flow.world_from_body).dot(&motion.angular_velocity),
            climb: motion.velocity_in_world().z,
            sideways: flow.velocity.y,
            steering_angle: None,
        }
    }
}

/// The check values were worked out by hand from the same coefficients, leaving out the thrust.
#[test]
fn the_pioneer_trims_at_66_knots_as_its_coefficients_say() {
    let mut rig = CraftTestRig::launch("pioneer", 66.0 * KNOT);
    let steady = rig.follow(Twist::level(66.0 * KNOT, 0.0), 30.0);
    assert_abs_diff_eq!(steady.climb, 0.0, epsilon = 1e-3);
    assert_abs_diff_eq!(rig.vehicle.air_data(&rig.world).angle_of_attack.to_degrees(), 6.76, epsilon = 0.25);
    assert_abs_diff_eq!(rig.craft().effectors[1].to_degrees(), -1.83, epsilon = 0.3);
}

#[test]
fn the_pioneer_stalls_at_52_knots_and_its_drag_is_never_a_push() {
    let craft = CraftTestRig::launch("pioneer", 30.0).craft().clone();
    let forces = (-180..=180).map(|degrees| {
        let (mut flow, (sin, cos)) = (craft.immersion(), libm::sincos(f64::from(degrees).to_radians()));
        (flow.frame.velocity, flow.frame.gravity) = (Vector3::new(cos, 0.0, -sin) * 30.0, Vector3::zeros());
        let force = craft.model.loads(&flow, &Effectors::default()).force;
        assert!(force.dot(&flow.frame.velocity) < 0.0, "{degrees}");
        force.dot(&Vector3::new(sin, 0.0, cos))
    });
    let stall = 30.0 * (190.5 * GRAVITY / forces.fold(0.0, f64::max)).sqrt();
    assert_abs_diff_eq!(stall / KNOT, 52.0, epsilon = 1.0);
}

#[test]
fn a_level_turn_is_banked_as_the_closed_form_says_and_an_aeroplane_that_is_told_nothing_circles() {
    let mut rig = CraftTestRig::launch("pioneer", 40.0);
    rig.follow(Twist::level(40.0, 0.1), 30.0);
    let up = up(&rig.craft().body.frame().world_from_body);
    assert_relative_eq!(-up.y / up.z, 40.0 * 0.1 / GRAVITY, max_relative = 0.03);
    let before = rig.vehicle.motion().point();
    rig.follow(Twist::default(), 300.0);
    let drift = rig.vehicle.motion().point() - before;
    assert!(drift.xy().norm() < 1000.0 && drift.z.abs() < 20.0, "{drift}");
}

/// The REMUS is buoyant, and loses a little to holding its nose down.
#[test]
fn each_hull_makes_its_stated_speed_at_full_thrust() {
    for (name, speed) in [("remus_100", 1.544), ("nps_auv_2", 1.885), ("aries", 3.5 * KNOT)] {
        let steady = CraftTestRig::launch(name, 1.0).follow(Twist::level(5.0, 0.0), 400.0);
        assert_relative_eq!(steady.speed, speed, max_relative = 0.01);
    }
}

#[test]
fn with_its_rudder_held_the_remus_settles_into_a_steady_turn() {
    let mut rig = CraftTestRig::launch("remus_100", 1.54);
    let rates = [120.0, 30.0, 30.0].map(|seconds| {
        rig.hold(Controls { throttle: 1.0, steer: 0.5, ..Controls::default() }, seconds);
        rig.vehicle.motion().angular_velocity.z
    });
    assert!((0.1..0.3).contains(&rates[0]), "{rates:?}");
    assert_relative_eq!(rates[1], rates[2], max_relative = 0.01);
}

#[test]
fn a_stopped_remus_rises_at_its_terminal_speed_and_floats_with_the_current() {
    let mut rig = CraftTestRig::launch("remus_100", 1.5);
    let (pose, spare) = (Isometry3::translation(0.0, 0.0, 95.0), 302.2 - 30.48 * GRAVITY);
    rig.world.environment.current.mean = Vector2::new(0.2, -0.1);
    rig.vehicle = Vehicle::Craft(Craft::at(model("remus_100"), &rig.world, pose));
    assert_relative_eq!(
        rig.follow(Twist::default(), 20.0).climb,
        (spare / 1310.0).sqrt(),
        max_relative = 0.05
    );
    rig.follow(Twist::default(), 600.0);
    let motion = rig.vehicle.motion();
    assert_abs_diff_eq!(100.0 - motion.point().z, 0.191 * (0.5 - spare / 302.2), epsilon = 0.005);
    assert_abs_diff_eq!(motion.velocity_in_world().xy(), Vector2::new(0.2, -0.1), epsilon = 0.03);
}

#[test]
fn thrusters_move_a_hull_sideways_and_upwards_and_turn_it_on_the_spot() {
    let mut rig = CraftTestRig::launch("aries", 1.0);
    let steady = rig.follow(Twist { sideways: 0.1, climb: 0.1, ..Twist::default() }, 90.0);
    assert_abs_diff_eq!(Vector2::new(steady.sideways, steady.climb), Vector2::repeat(0.1), epsilon = 0.01);
    let steady = rig.follow(Twist::level(0.0, 0.1), 60.0);
    assert_abs_diff_eq!(Vector2::new(steady.speed, steady.yaw_rate), Vector2::new(0.0, 0.1), epsilon = 0.01);
}

#[test]
fn a_quadrotor_with_its_rotors_stopped_falls_as_the_closed_form_says() {
    let world = plain(-500.0);
    let mut rig = CraftTestRig::of(Craft::at(model("quadrotor"), &world, Isometry3::identity()), world);
    rig.hold(Controls::default(), 2.0);
    let terminal = (1.5 * GRAVITY / (0.5 * 1.225 * 0.03)).sqrt();
    assert_relative_eq!(
        -rig.vehicle.motion().velocity.z,
        terminal * libm::tanh(2.0 * GRAVITY / terminal),
        max_relative = 0.002
    );
}

#[test]
fn parked_on_a_slope_in_a_wind_a_craft_stays_and_dropped_it_breaks() {
    let grid =
        HeightGrid::from_fn(MapRectangle::centred(Point2::origin(), Vector2::repeat(100.0)), 1.0, |point| {
            0.1 * point.x
        });
    let mut world = World::new(LocalFrame::about(GeoPoint::default()), Ground::new(grid));
    world.environment.wind.mean = Vector2::new(-4.0, 5.0);
    for name in ["quadrotor", "pioneer"] {
        let mut rig =
            CraftTestRig::of(Craft::park(model(name), &world, Point2::origin(), 0.3).unwrap(), world.clone());
        let start = rig.vehicle.motion().world_from_body;
        rig.follow(Twist::default(), 60.0);
        assert!(
            (rig.vehicle.motion().point() - start * Point3::origin()).norm() < 0.03 && rig.hits.is_empty(),
            "{name}"
        );
        for (drop, loss) in [(0.15, None), (0.8, Some(VehicleLoss::Wrecked))] {
            let mut craft = Craft::at(model(name), &world, Isometry3::translation(0.0, 0.0, drop) * start);
            craft.body.velocity = Vector3::zeros();
            assert_eq!(CraftTestRig::of(craft, world.clone()).hold(Controls::PARKED, 3.0), loss, "{name}");
        }
    }
}

#[test]
fn a_quadrotor_passes_through_a_ring_and_a_lattice_but_not_through_their_bars_or_a_crown() {
    let flights = [
        ("ring", 1.0, [0.0, 8.0], false),
        ("ring", 1.0, [1.4, 8.0], true),
        ("tower", 1.0, [0.0, 3.9], false),
        ("tower", 1.0, [0.0, 4.6], true),
        ("broadleaf", 10.0, [1.0, 8.0], true),
        ("broadleaf", 10.0, [1.0, 1.0], false),
    ];
    for (name, scale, [y, z], is_hit) in flights {
        let (mut world, object) = (plain(0.0), world::objects::models::BuiltInModel::named(name).unwrap());
        Arc::make_mut(&mut world.scenery)
            .add([Object { scale, ..Object::new(object.class, object.mesh(0), Isometry3::identity()) }]);
        let mut rig = CraftTestRig::of(
            Craft::launch(model("quadrotor"), &world, Point3::new(-12.0, y, z), 0.0, 0.0),
            world,
        );
        rig.follow(Twist::level(2.0, 0.0), 12.0);
        assert_eq!(!rig.hits.is_empty(), is_hit, "{name} at {y}, {z}");
    }
}

#[test]
fn a_faulty_file_is_refused_with_its_cause() {
    for (name, setting, cause) in [
        ("quadrotor", "kind.multirotor.thrust=3 N", "cannot lift the craft"),
        ("quadrotor", "kind.multirotor.rotors=[]", "cannot lift, roll, pitch and yaw"),
        ("quadrotor", "legs.feet=[]", "cannot stand"),
        ("pioneer", "envelope.speeds=[0, 40]", "cannot keep to these speeds"),
        ("pioneer", "product_of_inertia=100", "no body has these inertias"),
        ("pioneer", "body=[]", "no shape"),
        ("remus_100", "kind.underwater.coefficients.Y.vv=1", "`vv` is no factor"),
        ("remus_100", "kind.underwater.coefficients.Y.vdot=35.5", "less than none"),
        ("aries", "kind.underwater.coefficients.Y.v=1", "square of a speed"),
    ] {
        let (_, text) = BUNDLED.iter().find(|(bundled, _)| *bundled == name).unwrap();
        let mut document = YamlDocument::parse(text, name.as_ref()).unwrap();
        document.set(setting).unwrap();
        let errors = VehicleModel::from_document(&document).unwrap_err().to_string();
        assert!(errors.contains(cause), "{errors}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_regulator_follows_any_order_within_the_envelope(
        name in prop::sample::select(&["pioneer", "remus_100", "nps_auv_2", "aries"][..]),
        [pace, turn, climb] in prop::array::uniform3(-0.6..0.6),
    ) {
        let envelope = model(name).envelope;
        let speed = envelope.slowest + (envelope.fastest - envelope.slowest) * (0.3 + 0.3 * pace);
        let twist = Twist { climb: climb * envelope.climb_rate(speed), ..Twist::level(speed, turn * envelope.turn_rate(speed)) };
        let steady = CraftTestRig::launch(name, envelope.slowest).follow(twist, 120.0);
        prop_assert!((steady.speed / speed - 1.0).abs() < 0.03, "{steady:?} for {twist:?}");
        prop_assert!((steady.yaw_rate - twist.yaw_rate).abs() < 0.003, "{steady:?} for {twist:?}");
        prop_assert!((steady.climb - twist.climb).abs() < 0.03, "{steady:?} for {twist:?}");
    }

    #[test]
    fn a_quadrotor_rights_itself_from_any_attitude_and_stands_still_in_a_wind(
        turn in prop::array::uniform3(-1.7..1.7), wind in prop::array::uniform2(-7.0..7.0),
    ) {
        let mut rig = CraftTestRig::launch("quadrotor", 0.0);
        rig.world.environment.wind.mean = wind.into();
        let Vehicle::Craft(craft) = &mut rig.vehicle else { panic!() };
        craft.body.rotation = UnitQuaternion::new(turn.into());
        rig.follow(Twist::default(), 12.0);
        let motion = rig.vehicle.motion();
        prop_assert!(motion.velocity.norm() < 0.03 && motion.point().coords.norm() < 8.0, "{motion:?}");
    }
}

#[test]
fn a_wire_is_met_head_on_at_any_speed() {
    for (name, height) in [("quadrotor", 0.205), ("pioneer", 0.935)] {
        for (speed, gap) in
            [3.0, 20.0, 60.0, 250.0].into_iter().flat_map(|it| [(it, 0.001), (it, 0.3), (it, 0.77)])
        {
            let mut world = plain(-500.0);
            let mut craft = Craft::at(model(name), &world, Isometry3::identity());
            // It meets the rotors' guard or a wing, both of which are thinner than a step is long.
            let (front, aside) = if name == "pioneer" { (0.18, 1.5) } else { (0.29, 0.1) };
            let x = (front + gap * speed * Tick::DURATION) as f32;
            let ends = [[x + 0.004, aside, height], [x + 0.004, aside + 0.1, height]];
            let wire =
                MeshBuilder::default().rod(ends, [0.004; 2], 4, SurfaceTexture::Plain.coloured(0)).finish();
            Arc::make_mut(&mut world.scenery).add([Object::new(
                ObjectClass::Fence,
                wire,
                Isometry3::identity(),
            )]);
            craft.body.velocity = Vector3::x() * speed;
            craft.body.centre.x += speed * Tick::DURATION;
            let contacts = resolve_contacts(std::slice::from_mut(&mut craft), &[], &world, Tick::DURATION);
            assert!((contacts[0].speed - speed).abs() < 1e-6, "{name} at {speed}");
            assert!(craft.body.velocity.x < 0.9 * speed, "{name} at {speed}: {}", craft.body.velocity);
        }
    }
}
