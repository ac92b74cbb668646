//! Missions in the air and under water.

use approx::assert_abs_diff_eq;
use nalgebra::{Isometry3, UnitQuaternion, Vector3};
use scenario::Intervention;
use vehicles::{Craft, Vehicle, VehicleModel};
use world::{Manoeuvre, TargetHeight};

use super::*;

/// One craft over level ground or a level bed, which does `action` for `seconds`.
fn doing(vehicle: &str, action: &str, seconds: u32, more: &[&str]) -> Arc<Scenario> {
    let base = [
        "site={origin: {lat: 0, lon: 0}, generate: {size: [9 km, 9 km], elevation: -60 m}, resolution: 100 m, margin: 8 km}".into(),
        format!("vehicles={{it: {{driver: waypoint, {vehicle}}}}}"),
        format!("phases=[{{name: all, do: [{action}], until: {{time: {seconds} s}}}}]"),
        "places={here: [0, 0]}".into(),
        "time_limit=2 h".into(),
    ];
    load("first_drive", &[&base.each_ref().map(String::as_str), more].concat())
}

const QUADROTOR: &str = "model: quadrotor, at: [0, 0, 10], airborne: true, speed: 3";
const PIONEER: &str = "model: pioneer, at: [0, 0, 150], airborne: true, speed: 70 kt";
const REMUS: &str = "model: remus_100, at: [-3000, 0], depth: 10 m, speed: 1.5";

/// The first vehicle's, from a time on.
fn states(trial: &Trial, from: f64) -> impl Iterator<Item = &Motion> {
    trial.record.iter().filter_map(move |(tick, entry)| match entry {
        RecordEntry::State { vehicle: 0, motion } if tick.seconds() >= from => Some(motion),
        _ => None,
    })
}

#[test]
fn the_three_missions_pass_whatever_the_seed() {
    for name in ["quadrotor_rings", "pioneer_patrol", "auv_survey"] {
        for seed in 1..=3 {
            let report = trial(&load(name, &[&format!("seed={seed}")]), |_| {}).report;
            assert!(
                report.reasons.is_empty() && report.score == Some(100.0),
                "{name} {seed}: {:#?}",
                report.reasons
            );
        }
    }
}

#[test]
fn a_quadrotor_levels_from_a_radian_on_each_axis_within_four_seconds() {
    let mut mission = doing(QUADROTOR, "hold: {vehicle: it, heading: 90 deg, altitude: 10 m}", 8, &[]);
    let VehicleModel::Craft(model) = mission.vehicles[0].start.model() else { panic!() };
    let pose =
        Isometry3::from_parts([0.0, 0.0, 10.0].into(), UnitQuaternion::from_euler_angles(-1.0, -1.0, -1.0));
    let start = Vehicle::Craft(Craft::at(model, &mission.world, pose));
    Arc::get_mut(&mut mission).unwrap().vehicles[0].start = start;
    let flight = trial(&mission, |_| {});
    let worst =
        states(&flight, 4.0).map(|motion| motion.world_from_body.rotation.angle()).fold(0.0, f64::max);
    assert!(worst < 0.02 && flight.report.reasons.is_empty(), "{worst}");
}

#[test]
fn a_quadrotor_climbs_from_ten_metres_to_twenty_within_five_seconds() {
    let flight = trial(&doing(QUADROTOR, "hold: {vehicle: it, altitude: 20 m}", 10, &[]), |_| {});
    states(&flight, 5.0).for_each(|motion| assert_abs_diff_eq!(motion.point().z, 20.0, epsilon = 0.2));
}

#[test]
fn a_remus_holds_its_depth_for_an_hour_and_another_hull_its_height_over_the_bed() {
    let deviation = "criteria=[{metric: height_deviation_max, at_most: 1 m}]";
    let dive = trial(&doing(REMUS, "hold: {vehicle: it, depth: 30 m}", 3900, &[deviation]), |_| {});
    states(&dive, 300.0).for_each(|motion| assert_abs_diff_eq!(motion.point().z, 30.0, epsilon = 0.05));
    assert_abs_diff_eq!(dive.amount("criterion 1"), 0.5, epsilon = 0.01);

    let hills = "site={origin: {lat: 0, lon: 0}, generate: {size: [1500, 200], elevation: -60, relief: 10, hill_size: 300}, margin: 2 km}";
    for model in ["nps_auv_2", "aries"] {
        let vehicle = format!("model: {model}, at: [-600, 0], altitude: 8 m, speed: 1.5");
        let mission = doing(&vehicle, "hold: {vehicle: it, altitude: 5 m}", 600, &[hills]);
        for motion in states(&trial(&mission, |_| {}), 100.0) {
            let bed = mission.world.ground.at(motion.position()).unwrap().height;
            assert_abs_diff_eq!(motion.point().z - bed, 5.0, epsilon = 0.6);
        }
    }
}

#[test]
fn an_aeroplane_takes_up_a_heading_and_a_height_at_the_rates_that_it_is_given() {
    let order =
        "hold: {vehicle: it, heading: 350 deg, altitude: 200 m, climb_rate: 1 m/s, turn_rate: 3 deg/s}";
    let flight = trial(&doing(PIONEER, order, 90, &[]), |_| {});
    let (midway, last) = (states(&flight, 20.0).next().unwrap(), states(&flight, 0.0).last().unwrap());
    assert_abs_diff_eq!(midway.velocity_in_world().z, 1.0, epsilon = 0.03);
    assert_abs_diff_eq!(
        (midway.world_from_body * midway.angular_velocity).z.to_degrees(),
        3.0,
        epsilon = 0.05
    );
    assert_abs_diff_eq!(
        Vector3::new(last.yaw().to_degrees(), last.point().z, last.velocity.norm()),
        Vector3::new(100.0, 200.0, 36.0),
        epsilon = 0.1
    );
}

#[test]
fn an_aeroplane_lands_on_the_centre_line_and_nose_first_in_a_crosswind_from_any_quarter() {
    for (start, heading, wind) in
        [("0, 0", 90, 0), ("-4000, 50", 90, 180), ("2000, 2000", 270, 0), ("-500, 0", 90, 180)]
    {
        let vehicle = format!(
            "model: pioneer, at: [{start}, 150], heading: {heading} deg, airborne: true, speed: 70 kt"
        );
        let wind = format!("environment={{wind: {{from: {wind} deg, speed: 15 kt}}}}");
        let mission = doing(&vehicle, "land: {vehicle: it, place: here, heading: 90 deg}", 400, &[&wind]);
        let flight = trial(&mission, |_| {});
        let is_touchdown = |(time, event): (f64, &Event)| {
            matches!(event, Event::TouchedDown { sink_rate: ..1.0, .. }).then_some(time)
        };
        let touchdown = flight
            .events()
            .find_map(is_touchdown)
            .unwrap_or_else(|| panic!("{start}: {:?}", flight.report.reasons));
        let rolling: Vec<_> = states(&flight, touchdown).collect();
        assert!(
            rolling[0].yaw().abs() < 0.05 && (0.0..200.0).contains(&rolling[0].point().x),
            "{start}: {:?}",
            rolling[0]
        );
        assert!(
            rolling.iter().all(|motion| motion.point().y.abs() < 5.0 && motion.point().x < 500.0),
            "{start}: {:?}",
            rolling.last()
        );
        assert!(rolling.last().unwrap().velocity.norm() < 0.01 && flight.report.reasons.is_empty());
    }
}

#[test]
fn an_aeroplane_keeps_its_distance_from_a_growing_fire() {
    let actions = "ignite: {place: here, radius: 200 m, spread: 0.3}, follow_fire: {vehicle: it, standoff: 400 m, altitude: 150 m}";
    let mut gaps = Vec::new();
    trial(&doing(PIONEER, actions, 900, &["environment={wind: {from: 270 deg, speed: 4}}"]), |run| {
        if run.tick().seconds() > 120.0 && run.tick().0.is_multiple_of(200) {
            let front = run.world().fire.as_ref().unwrap().front();
            gaps.push(
                front.map(|point| (point - run.motion(0).position()).norm()).fold(f64::INFINITY, f64::min),
            );
        }
    });
    gaps.into_iter().for_each(|gap| assert_abs_diff_eq!(gap, 400.0, epsilon = 40.0));
}

#[test]
fn airspeed_is_what_an_aeroplane_is_held_to_in_a_wind() {
    let vehicle = "model: pioneer, route: [[0, 0], [3000, 0]], altitude: 100 m, airborne: true, speed: 70 kt";
    let flight = trial(&doing(vehicle, "", 60, &["environment={wind: {from: 60 deg, speed: 10}}"]), |_| {});
    assert!(flight.amount("speed_deviation_mean") < 0.1 && flight.amount("height_deviation_max") < 2.0);
}

#[test]
fn flying_over_the_rings_or_landing_beside_the_pad_or_hard_earns_nothing() {
    let mission = load("quadrotor_rings", &[]);
    let over: Vec<_> =
        mission.vehicles[0].route.as_ref().unwrap().points().skip(1).map(|at| [at.x, at.y, 35.0]).collect();
    let high = trial(&mission, |run| {
        if run.tick() == Tick(0) {
            run.command(0, Command::Path(over.clone()));
        } else if run.is_uncommanded(0) {
            run.command(0, twist(0.0, 0.0));
        }
        if run.tick().seconds() > 170.0 {
            run.command(0, twist(0.0, 0.0));
        }
    });
    high.assert_fails("route_completed", "did not reach waypoint 2");
    assert!(!high.metric("route_completed").reason.as_ref().unwrap().contains("no nearer than 0."));

    let beside = trial(
        &load(
            "quadrotor_rings",
            &["places.aside=[3, 0]", "phases.1.do=[land: {vehicle: uav, place: aside}]"],
        ),
        |_| {},
    );
    beside.assert_fails("Back on the pad", "did not land on `pad`");

    let dropped = trial(&mission, |run| {
        if run.phase() == Some("landing") {
            run.command(0, Command::Pedals(vehicles::Controls::default()));
        }
    });
    dropped.assert_fails("wrecked", "was wrecked");
    dropped.assert_fails("Gently", "touched down at");
    dropped.assert_fails("Back on the pad", "did not land");
}

#[test]
fn a_multirotor_that_hovers_as_it_is_told_has_a_height_deviation() {
    let criteria = "criteria=[{name: Level, metric: height_deviation_mean, at_most: 0.2 m}]";
    let hover = trial(&doing(QUADROTOR, "hold: {vehicle: it, elevation: -50 m}", 10, &[criteria]), |_| {});
    assert_eq!(hover.report.reasons, [""; 0]);
    let over_ground = doing(QUADROTOR, "hold: {vehicle: it, altitude: 10 m}", 10, &[criteria]);
    assert_eq!(trial(&over_ground, |_| {}).metric("Level").status, MetricStatus::Passed);
}

#[test]
fn a_route_may_double_back_at_another_height_or_climb_almost_straight_up() {
    for route in ["[[0, 0, 10], [40, 0, 10], [0, 0, 25]]", "[[0, 0, 10], [0.05, 0, 40], [20, 0, 40]]"] {
        let vehicle = format!("model: quadrotor, route: {route}, airborne: true, speed: 3");
        let more = [
            "criteria=[{name: Stuck, metric: stuck_time}]",
            "environment={wind: {from: 60 deg, speed: 5, gusts: 2}}",
        ];
        let flight = trial(&doing(&vehicle, "", 40, &more), |_| {});
        assert_eq!(flight.report.reasons, [""; 0]);
        let figures = ["height_deviation_max", "Stuck"].map(|name| flight.amount(name));
        assert!(figures[0] < 1.5 && figures[1] < 3.0, "{route}: {figures:?}");
    }
}

#[test]
fn a_parked_multirotor_climbs_to_a_point_straight_above_it_or_hops_to_another_pad() {
    let parked = "model: quadrotor, at: [0, 0], speed: 3";
    let climb =
        trial(&doing(parked, "take_route: {vehicle: it, route: [[0, 0, 10], [30, 0, 10]]}", 30, &[]), |_| {});
    assert_eq!(climb.metric("waypoints_reached").value, Some(MetricValue::Count(3)));
    assert!(climb.amount("height_deviation_max") < 1.0);

    let pad = [
        "places.there=[30, 0]",
        "zones={pad: {points: [[30, 0]], width: 2 m}}",
        "criteria=[{metric: landed, zone: pad}]",
    ];
    assert_eq!(
        trial(&doing(parked, "land: {vehicle: it, place: there}", 40, &pad), |_| {}).report.reasons,
        [""; 0]
    );
}

#[test]
fn an_aeroplane_that_circles_while_it_waits_is_not_off_its_route_or_its_speed() {
    let vehicle = "model: pioneer, route: [[0, 0], [4000, 0]], altitude: 100 m, airborne: true, speed: 70 kt";
    let flight = trial(&doing(vehicle, "", 90, &["events=[{when: {time: 20 s}, do: [wait: it]}]"]), |_| {});
    assert!(flight.amount("speed_deviation_mean") < 0.1 && flight.amount("route_deviation_max") < 1.0);
}

#[test]
fn a_loiter_that_is_cut_short_has_not_circled() {
    let hasty = trial(&load("pioneer_patrol", &["events.0.delay=50 s", "time_limit=5 min"]), |_| {});
    hasty.assert_fails("Round the lookout", "did not circle `lookout`");
}

#[test]
fn a_watcher_sees_a_vehicle_in_the_open_and_not_behind_a_building() {
    let watched = |layers: &str| {
        let mission = level(&[
            &format!("site.layers=[{layers}]"),
            "actors={eye: {model: person, at: [100, 60], sight: 500 m}}",
            "criteria=[{name: Hidden, metric: exposure_time, actor: eye, at_most: 1 s}]",
        ]);
        trial(&mission, |_| {})
    };
    let open = watched("");
    open.assert_fails("Hidden", "was in the sight of `eye`");
    assert_abs_diff_eq!(open.amount("Hidden"), open.report.sim_time_s, epsilon = 1.0);
    assert_eq!(watched("buildings: {from: {rectangle: [[-20, 20], [220, 30]]}}").amount("Hidden"), 0.0);
}

#[test]
fn an_operator_can_put_a_craft_into_a_manoeuvre_but_not_a_hull_onto_a_runway() {
    let hold =
        Manoeuvre::Hold { yaw: None, level: TargetHeight::Height(45.0), climb_rate: None, turn_rate: None };
    let order = |manoeuvre| Intervention::Manoeuvre { vehicle: "it".into(), manoeuvre, speed: None };
    let dive = trial(&doing(REMUS, "", 90, &[]), |run| {
        if run.tick() == Tick(0) {
            run.intervene(order(hold)).unwrap();
            assert!(
                run.intervene(order(Manoeuvre::TakeOff { height: 9.0 }))
                    .unwrap_err()
                    .to_string()
                    .contains("cannot take off")
            );
            assert!(run.intervene(order(Manoeuvre::FollowFire { standoff: -1.0, height: 0.0 })).is_err());
        }
    });
    assert_abs_diff_eq!(states(&dive, 0.0).last().unwrap().point().z, 45.0, epsilon = 0.05);
}

#[test]
fn what_a_craft_cannot_do_is_refused_with_its_cause() {
    for (name, setting, cause) in [
        ("pioneer_patrol", "vehicles.uav.speed=20 kt", "cannot keep to 10.29 m/s"),
        ("pioneer_patrol", "vehicles.uav.altitude=100 m", "given twice"),
        ("pioneer_patrol", "vehicles.uav.elevation=10 m", "inside the ground"),
        ("pioneer_patrol", "phases.1.do.0.loiter.radius=50 m", "cannot turn so tightly"),
        ("pioneer_patrol", "phases.0.do=[]", "no fire has been lit"),
        (
            "pioneer_patrol",
            "phases.3.do=[land: {vehicle: uav, place: touchdown}]",
            "which way the runway runs",
        ),
        ("quadrotor_rings", "vehicles.uav.depth=3 m", "`depth` means nothing"),
        ("quadrotor_rings", "vehicles.uav.route=[[0, 0], [0, 0, 5], [9, 9]]", "straight above"),
        ("quadrotor_rings", "criteria=[{metric: exposure_time, actor: tower}]", "sees nothing"),
        ("auv_survey", "vehicles.auv.depth=40 m", "inside the ground"),
        ("auv_survey", "vehicles.auv.report=[person]", "only the class `object`"),
        ("auv_survey", "events=[{when: {time: 1}, do: [take_off: {vehicle: auv}]}]", "no legs"),
        ("first_drive", "vehicles.ugv.altitude=3 m", "`altitude` means nothing"),
        ("first_drive", "events=[{when: {time: 1}, do: [hold: {vehicle: ugv}]}]", "is a ground vehicle"),
    ] {
        let faults = missions::load(name.as_ref(), &[setting.into()]).err().map(|faults| faults.to_string());
        assert!(faults.as_ref().is_some_and(|faults| faults.contains(cause)), "{setting}: {faults:?}");
    }
}
