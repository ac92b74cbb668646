//! One vehicle that takes commands.

use std::sync::Arc;

use record::{EndReason, Event, RecordEntry};
use scenario::Scenario;
use sim_node::{Command, Simulation};
use vehicles::{Controls, Twist};
use world::{Motion, Tick};

type Record = Vec<(Tick, RecordEntry)>;

/// A vehicle that takes commands, with 400 m of level route ahead of it to the east.
fn mission(settings: &[&str]) -> Arc<Scenario> {
    let level = ["site.generate={size: [900, 200]}", "vehicles.ugv.route=[{x: 0, y: 0}, {x: 400, y: 0}]"];
    let commanded = ["vehicles.ugv.driver=ros", "vehicles.ugv.sensors=[odometry]"];
    crate::load("first_drive", &[&level, &commanded, settings].concat())
}

/// Runs to the end, with the command that `stack` gives at each time.
fn run(mission: &Arc<Scenario>, stack: impl Fn(f64) -> Option<Command>) -> Record {
    crate::record(mission, |run| {
        stack(run.tick().seconds()).into_iter().for_each(|command| run.command(0, command))
    })
}

fn motions(record: &Record) -> Vec<Motion> {
    record
        .iter()
        .filter_map(
            |(_, entry)| {
                if let RecordEntry::State { vehicle: 0, motion } = entry { Some(*motion) } else { None }
            },
        )
        .collect()
}

fn events(record: &Record) -> Vec<&Event> {
    let events = record
        .iter()
        .filter_map(|(_, entry)| if let RecordEntry::Event(event) = entry { Some(event) } else { None });
    events
        .filter(|event| {
            !matches!(
                event,
                Event::Command { .. } | Event::Neared { .. } | Event::Gauges { .. } | Event::Stuck { .. }
            )
        })
        .collect()
}

#[test]
fn commands_that_stop_coming_bring_the_vehicle_to_a_halt() {
    let mission = mission(&["time_limit=15 s"]);
    for command in [
        Command::Twist(Twist::level(8.0, 0.0)),
        Command::Pedals(Controls { throttle: 0.7, ..Controls::default() }),
    ] {
        let motions = motions(&run(&mission, |time| (time < 6.0).then_some(command.clone())));
        assert!(motions[320].velocity.x > 7.5, "the command holds for half a second");
        assert!(motions[550..].iter().all(|motion| motion.velocity.norm() < 0.02));
    }
}

#[test]
fn one_goal_is_driven_to_and_counts_as_an_aid() {
    let record = run(&mission(&["time_limit=40 s"]), |time| {
        (time == 0.0).then_some(Command::Path(vec![[-30.0, 25.0, 0.0]]))
    });
    let last = *motions(&record).last().unwrap();
    assert!(
        (last.position() - nalgebra::Point2::new(-30.0, 25.0)).norm() < 3.0 && last.velocity.norm() < 0.01
    );
    assert_eq!(*events(&record)[0], Event::Aid { name: "built_in_driver".into() });
}

#[test]
fn driving_off_the_edge_ends_the_run() {
    let record = run(&mission(&[]), |_| Some(Command::Twist(Twist::level(-5.0, 0.02))));
    assert!(matches!(
        events(&record)[..],
        [Event::LeftSite { vehicle: 0 }, Event::Ended { ending: EndReason::VehicleLost, .. }]
    ));
}

#[test]
fn pushing_a_parked_vehicle_is_one_collision_of_the_one_that_moved() {
    let parked =
        "vehicles.other={model: fed_alpha, driver: ros, speed: 1, route: [{x: 12, y: 0}, {x: 90, y: 0}]}";
    let record =
        run(&mission(&[parked, "time_limit=20 s"]), |_| Some(Command::Twist(Twist::level(2.0, 0.0))));
    let [Event::Collision { vehicle: 0, other, speed, .. }, Event::Struck { vehicle: 1, .. }, _] =
        events(&record)[..]
    else {
        panic!("{:?}", events(&record))
    };
    assert!(other == "`other`" && (speed - 2.0).abs() < 0.1);
}

/// Known fault: changing the sensors changes how vehicles move.
#[test]
fn a_sensor_changes_the_digest_but_not_the_motion() {
    let drive =
        |sensors| run(&mission(&["vehicles.ugv.driver=waypoint", "time_limit=2 s", sensors]), |_| None);
    let (plain, seeing) =
        (drive("vehicles.ugv.sensors=[]"), drive("vehicles.ugv.sensors=[{lidar: {rate: 7 Hz}}]"));
    assert_eq!(motions(&plain), motions(&seeing));
    assert_ne!(plain.last(), seeing.last());
}

#[test]
fn a_sensor_on_demand_measures_only_while_watched_and_is_outside_the_digest() {
    let mission =
        mission(&["time_limit=1 s", "vehicles.ugv.sensors=[{scan: {on_demand: true, noise: 0.1}}]"]);
    let run = |watched_from: u64| {
        let (mut simulation, mut readings) = (Simulation::new(mission.clone()), 0);
        while simulation.ending().is_none() {
            simulation
                .watch(sensors::SensorId { vehicle: 0, sensor: 0 }, simulation.tick().0 >= watched_from);
            simulation.step();
            readings += simulation.readings().len();
        }
        (readings, simulation.digest())
    };
    let (unwatched, watched) = (run(999), run(101));
    assert_eq!((unwatched.0, watched.0, unwatched.1), (0, 5, watched.1));
}

#[test]
fn late_readings_keep_their_stamps_and_lost_ones_never_come() {
    let mission =
        mission(&["time_limit=100 s", "vehicles.ugv.sensors=[{gnss: {latency: 235 ms, dropout: 30 %}}]"]);
    let (mut simulation, mut readings) = (Simulation::new(mission.clone()), 0_u32);
    while simulation.ending().is_none() {
        simulation.step();
        for reading in simulation.readings() {
            assert_eq!((reading.age, (simulation.tick().0 - reading.age.0) % 20), (Tick(47), 0));
            readings += 1;
        }
    }
    assert!(readings.abs_diff(700) < 40, "{readings}");
}

#[test]
fn rain_and_snow_that_come_during_a_run_lengthen_the_stop() {
    let stop = |change: &str| {
        let events = format!("events=[{{when: {{time: 8 s}}, do: [{change}]}}]");
        let mission = mission(&["time_limit=25 s", "site.layers=[{surface: {is: grass}}]", &events]);
        let pedals = |time| Controls {
            throttle: f64::from(time < 10.0),
            brake: f64::from(time >= 10.0),
            ..Controls::default()
        };
        let motions = motions(&run(&mission, |time| Some(Command::Pedals(pedals(time)))));
        (motions[motions.len() - 1].position().x - motions[500].position().x)
            / motions[500].velocity.x.powi(2)
    };
    let dry = stop("{environment: {vegetation_health: 0.5}}");
    assert!(
        stop("{environment: {rain: 5 mm/h}}") > 1.2 * dry
            && stop("{layer: {surface: {is: snow}}}") > 2.0 * dry
    );
}

#[test]
fn a_tree_stops_a_vehicle_a_bush_does_not_and_water_ends_the_run() {
    let drive_at = |layer: &str| {
        let mission = mission(&[
            "time_limit=10 s",
            &format!("site.layers=[{{{layer}: {{from: {{points: [[20, 0]]}}}}}}]"),
        ]);
        run(&mission, |_| Some(Command::Twist(Twist::level(6.0, 0.0))))
    };
    let (tree, bush) = (drive_at("trees"), drive_at("bushes"));
    assert!(matches!(events(&tree)[..], [Event::Collision { other, .. }, _] if other == "a tree"));
    assert!(motions(&tree).iter().all(|motion| motion.position().x < 20.0 - 2.4));
    assert!(events(&bush).len() == 1 && motions(&bush).last().unwrap().position().x > 40.0);

    let lake = mission(&["site.layers=[{water: {from: {points: [[30, 0]], width: 20}}}]"]);
    let record = run(&lake, |_| Some(Command::Twist(Twist::level(6.0, 0.0))));
    assert!(matches!(events(&record)[0], Event::Stranded { surface, .. } if surface == "water"));
}
