//! What must hold whatever the driver does, on whatever ground.

use proptest::prelude::*;
use world::objects::{MeshBuilder, Object, ObjectClass, ObjectSet, SurfaceTexture};
use world::random::SmoothNoise;

use super::*;

/// From the middle of the yard to its walls, in units of the vehicle's reach.
const YARD: f64 = 4.0;

fn any_model() -> impl Strategy<Value = Arc<GroundModel>> {
    prop::sample::select(BUNDLED).prop_map(|(name, _)| variant(name, &[]))
}

/// Controls, and the seconds for which each is held.
fn any_driving() -> impl Strategy<Value = Vec<(Controls, f64)>> {
    let gear = prop::sample::select(&[Gear::Drive, Gear::Drive, Gear::Drive, Gear::Reverse, Gear::Neutral]);
    let controls = (-0.2..1.5, -4.0..1.5, -1.2..1.2, gear).prop_map(|(throttle, brake, steer, gear)| {
        Controls { throttle, brake, steer, gear, ..Controls::default() }
    });
    prop::collection::vec((controls, 0.05..2.0), 4..10)
}

/// Hummocks and terraces in proportion to the vehicle's wheels, and soft in patches if `soil` is given.
fn rough_ground(model: &GroundModel, seed: u32, grade: f64, soil: Option<Soil>) -> World {
    let wheel = *model.spec.tyre.radius;
    let noise = move |layer: u32, point: Point2<f64>, size: f64| {
        SmoothNoise(seed ^ layer).at(point.x / size, point.y / size)
    };
    let world = world_of(2.0 * (YARD + 1.0) * model.reach(), wheel / 3.0, |point| {
        let terraces = (1.5 * noise(1, point, 14.0 * wheel)).round();
        wheel * (0.35 * terraces + 0.3 * noise(2, point, 3.0 * wheel)) - grade * point.x
    });
    match soil {
        Some(soil) => softened(world, soil, |point| noise(3, point, 8.0 * wheel) > 0.0),
        None => world,
    }
}

fn any_soil() -> impl Strategy<Value = Option<Soil>> {
    let snow = soil(1.6, [4.37, 196.72, 1.03], 19.7);
    let clay = soil(0.11, [1.84, 103.27, 20.69], 6.0);
    prop::sample::select(vec![None, None, Some(sandy_loam()), Some(snow), Some(clay)])
}

/// Kinetic, gravitational and elastic.
fn energy(vehicle: &GroundVehicle) -> f64 {
    let (model, spec, motion) = (&vehicle.model, &vehicle.model.spec, vehicle.motion());
    let of_mass = |mass: f64, at: Point3<f64>, rising: f64| {
        let velocity = motion.velocity + motion.angular_velocity.cross(&at.coords) + Vector3::z() * rising;
        mass * (velocity.norm_squared() / 2.0 + GRAVITY * (motion.world_from_body * at).z)
    };
    let inertia = Vector3::from(spec.chassis.inertia.map(|inertia| *inertia));
    let turning = motion.angular_velocity.dot(&inertia.component_mul(&motion.angular_velocity)) / 2.0;
    let wheels = vehicle.wheels.iter().zip(&model.corners).enumerate().map(|(index, (wheel, corner))| {
        let strut = spec.axles[corner.axle].suspension.as_ref().map_or(0.0, |springs| {
            let force_at = |travel| {
                let mut still = Wheel::straight_ahead();
                still.travel = travel;
                corner.sprung_load.unwrap() + suspension::strut(springs, &mut still, 1.0)
            };
            let coil: f64 = (0..20).map(|part| force_at(wheel.travel * (f64::from(part) + 0.5) / 20.0)).sum();
            let twist = *springs.motion_ratio * (wheel.travel - vehicle.wheels[index ^ 1].travel);
            coil * wheel.travel / 20.0
                + springs.anti_roll.as_ref().map_or(0.0, |bar| *bar.rate * twist.powi(2) / 4.0)
        });
        let spin = *spec.tyre.spin_inertia
            * (vehicle.driveline.rotors[corner.shaft].spin + motion.angular_velocity.dot(&wheel.axle))
                .powi(2)
            / 2.0;
        of_mass(corner.mass, wheel.hub(corner), wheel.travel_speed)
            + strut
            + spin
            + wheel.stored_energy(&spec.tyre)
    });
    of_mass(*spec.chassis.mass, model.chassis_centre, 0.0) + turning + wheels.sum::<f64>()
}

/// Walls the yard: with cliffs of the ground to the east and west, and with objects to the north and south.
fn walled(mut world: World, half_width: f64) -> World {
    let spacing = world.ground.base().spacing();
    let is_cliff = move |point: Point2<f64>| point.x.abs() > half_width - spacing;
    world
        .ground
        .reshape(world.ground.base().area(), &|point, height| if is_cliff(point) { 30.0 } else { height });
    let (long, near) = (2.0 * half_width as f32, half_width as f32);
    let mut walls = MeshBuilder::default();
    for side in [-1.0, 1.0] {
        walls.cuboid(
            [-long, side * near, -5.0],
            [long, side * (near + 0.2), 30.0],
            SurfaceTexture::Plain.coloured(0),
        );
    }
    let mut scenery = ObjectSet::default();
    scenery.add([Object::new(ObjectClass::Wall, walls.finish(), Isometry3::identity())]);
    World { scenery: Arc::new(scenery), ..world }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..Default::default() })]

    #[test]
    fn out_of_gear_it_never_gains_energy(
        model in any_model(), driving in any_driving(), soil in any_soil(),
        seed: u32, grade in 0.0..0.4, yaw in -1.5..1.5, briskness in 0.0..4.0,
    ) {
        let wheel = *model.spec.tyre.radius;
        let mut run = Run::new(model.clone(), rough_ground(&model, seed, grade, soil), [-2.0 * model.reach(), 0.0], yaw);
        run.vehicle.set_speed(briskness * (GRAVITY * wheel).sqrt());
        // The steering's actuator does a little work, and a step has its error.
        let allowed = 0.05 * model.mass() * GRAVITY * wheel;
        let mut least = f64::INFINITY;
        for (controls, seconds) in driving {
            for _ in 0..Tick::from_seconds(seconds).0 {
                run.tick(Controls { gear: Gear::Neutral, ..controls });
                if run.vehicle.motion().position().coords.amax() > YARD * model.reach() {
                    return Ok(());
                }
                let now = energy(&run.vehicle);
                prop_assert!(now < least + allowed, "gained {} of what is allowed", (now - least) / allowed);
                least = least.min(now);
            }
        }
    }

    #[test]
    fn driven_anyhow_it_stays_finite_and_out_of_the_walls(
        model in any_model(), driving in any_driving(), soil in any_soil(),
        seed: u32, yaw in -3.2..3.2, briskness in 0.0..8.0,
    ) {
        let (wheel, half_width) = (*model.spec.tyre.radius, 2.0 * model.reach());
        let mut run = Run::new(model.clone(), walled(rough_ground(&model, seed, 0.0, soil), half_width), [0.0; 2], yaw);
        run.vehicle.set_speed(briskness * (GRAVITY * wheel).sqrt());
        let corners: Vec<Point3<f64>> = model.spec.body.iter().flat_map(|part| {
            (0..8).map(|at: usize| Point3::new(*part.x[at & 1], ((at >> 1 & 1) as f64 - 0.5) * *part.width, *part.z[at >> 2]))
        }).collect();
        for (controls, seconds) in driving {
            for _ in 0..Tick::from_seconds(seconds).0 {
                run.tick(controls);
                let motion = run.vehicle.motion();
                prop_assert!(motion.components().all(f64::is_finite));
                let furthest = corners.iter().map(|corner| (motion.world_from_body * corner).xy().coords.amax());
                let depth = furthest.fold(0.0, f64::max) - half_width;
                prop_assert!(depth < 0.01, "{depth} m into a wall");
            }
        }
    }

    #[test]
    fn two_that_collide_gain_no_energy_and_do_not_pass_through_each_other(
        models in [any_model(), any_model()], yaw in -3.2..3.2, aside in -0.2..0.2, speed in 3.0..15.0,
    ) {
        let (world, gap) = (slope(0.0), models[0].reach() + models[1].reach());
        let places = [(Point2::new(-gap, aside * models[1].reach()), 0.0), (Point2::origin(), yaw)];
        let mut vehicles = [0, 1].map(|at| GroundVehicle::park(models[at].clone(), &world, places[at].0, places[at].1).unwrap());
        vehicles[0].set_speed(speed);
        let at_first: f64 = vehicles.iter().map(energy).sum();
        let mut has_met = false;
        for _ in 0..3 * Tick::PER_SECOND {
            vehicles.iter_mut().for_each(|vehicle| vehicle.step(COASTING, &world, Tick::DURATION));
            let contacts = resolve_contacts(&mut vehicles, &[], &world, Tick::DURATION);
            has_met |= contacts.iter().any(|contact| contact.other == ContactPartner::Vehicle(1));
            prop_assert!(vehicles.iter().map(energy).sum::<f64>() < 1.001 * at_first);
            let mut touches = Vec::new();
            for (own_pose, own) in vehicles[0].solids() {
                vehicles[1].solids().into_iter().for_each(|(pose, other)| own.touch(&own_pose, other, &pose, &mut touches));
            }
            let depth = touches.iter().map(|touch| touch.depth).fold(0.0, f64::max);
            prop_assert!(depth < 0.03, "{depth} m into each other");
        }
        // Only the lowest can pass beneath the highest.
        prop_assert!(has_met || models.iter().any(|model| model.mass() < 100.0));
    }

    #[test]
    fn any_file_that_is_accepted_comes_to_rest(
        (name, _) in prop::sample::select(BUNDLED), scales in prop::array::uniform6(-1.5..1.5),
    ) {
        let spec = &variant(name, &[]).spec;
        let values = [
            ("chassis.inertia.0", *spec.chassis.inertia[0]),
            ("chassis.inertia.2", *spec.chassis.inertia[2]),
            ("axles.1.unsprung_mass", *spec.axles[1].unsprung_mass),
            ("tyre.stiffness", *spec.tyre.stiffness),
            ("tyre.damping", 3.0 * *spec.tyre.damping),
            ("tyre.spin_inertia", *spec.tyre.spin_inertia),
        ];
        let settings: Vec<String> =
            values.iter().zip(scales).map(|((key, value), scale)| format!("{key}={}", value * libm::exp(2.0 * scale))).collect();
        let model = try_variant(name, &settings.iter().map(String::as_str).collect::<Vec<_>>());
        let Ok(model) = model else { return Ok(()) };
        let mut run = Run::new(model, slope(3.0), [0.0; 2], 1.0);
        run.hold(Controls { throttle: 0.2, steer: 0.3, ..FLAT_OUT }, 0.5);
        let end = run.hold(Controls::PARKED, 6.0);
        prop_assert!(end.velocity.norm() < 0.02, "{settings:?} ends with {end:?}");
    }
}
