use std::path::Path;

use scenario::Scenario;

use super::*;

const MISSION: &str = "\
version: 1
site:
  origin: {lat: 35.1, lon: -79.1}
  generate: {size: [200, 200]}
vehicles:
  ugv:
    model: fed_alpha
    driver: waypoint
    sensors: [lidar_128, lidar, odometry]
    route:
      - {lat: 35.1, lon: -79.1}
      - {x: 0, y: 50}
    speed: 18 km/h
time_limit: 1 min
";

fn load(edits: &[(&str, &str)]) -> Result<Scenario, String> {
    let folder = tempfile::tempdir().unwrap();
    let text = edits.iter().fold(MISSION.to_owned(), |text, (old, new)| text.replace(old, new));
    std::fs::write(folder.path().join("trial.yaml"), text).unwrap();
    crate::load(&folder.path().join("trial.yaml"), &[]).map_err(|errors| errors.to_string())
}

#[test]
fn a_vehicle_starts_at_the_first_point_facing_the_second() {
    let mission = load(&[]).unwrap();
    let vehicle = &mission.vehicles[0];
    assert_eq!((mission.name.as_str(), mission.time_limit.seconds(), vehicle.speed), ("trial", 60.0, 5.0));
    assert!(vehicle.start.motion().position().coords.norm() < 0.01);
    assert!((vehicle.start.motion().yaw().to_degrees() - 90.0).abs() < 0.01);
    assert_eq!(
        vehicle.sensors.iter().map(|sensor| &sensor.name).collect::<Vec<_>>(),
        ["lidar", "lidar_2", "odom"]
    );
}

#[test]
fn each_mistake_is_given_its_line_and_its_mend() {
    for (edit, line, said) in [
        (("vehicles:", "vehicels:"), 5, "did you mean `vehicles`?"),
        (("fed_alpha", "fed_alfa"), 7, "did you mean `fed_alpha`?"),
        (("driver: waypoint", "driver: waypoints"), 8, "did you mean `waypoint`?"),
        ((" lidar,", " lidr,"), 9, "did you mean `lidar`?"),
        ((" lidar,", " {lidar: {beams: 0}},"), 9, "1 to 512 beams"),
        (("18 km/h", "18 kg"), 13, "is a mass, not a speed"),
        (("y: 50", "y: 150"), 12, "point 2 of the route"),
        (("- {lat: 35.1, lon: -79.1}", "- {lat: -79.1, lon: 35.1}"), 11, "look swapped"),
        (("x: 0, y: 50", "x: 99.5, y: 0}\n      - {x: 99.5, y: 50"), 11, "runs off the terrain"),
        (("y: 50", "y: 2"), 11, "standing still would complete it"),
        (("  ugv:", "  my ugv:"), 7, "cannot be part of a ROS name"),
        (("generate: {size: [200, 200]}", "elevation: nothing.tif"), 4, "there is no file"),
    ] {
        let message = load(&[edit]).err().unwrap_or_default();
        assert!(
            message.contains(&format!("trial.yaml:{line}:")) && message.contains(said),
            "{edit:?} gave: {message}"
        );
    }
}

#[test]
fn vehicles_may_not_start_inside_each_other() {
    let second =
        "  twin: {model: fed_alpha, driver: ros, speed: 1, route: [{x: 1, y: 1}, {x: 1, y: 50}]}\ntime_limit";
    assert!(
        load(&[("time_limit", second)])
            .err()
            .unwrap()
            .contains("`ugv` would start with its body against `twin`")
    );
}

#[test]
fn a_vehicle_may_not_start_inside_an_actor() {
    assert!(with("actors: {drum: {model: barrel, at: [1, 2]}}").err().unwrap().contains("against `drum`"));
}

#[test]
fn every_bundled_mission_passes_its_checks() {
    for (name, _) in BUNDLED {
        assert_eq!(crate::load(Path::new(name), &[]).unwrap().warnings, []);
    }
}

fn with(keys: &str) -> Result<Scenario, String> {
    load(&[("time_limit", &format!("{keys}\ntime_limit"))])
}

#[test]
fn a_script_is_checked_before_it_runs() {
    let crowd = "actors: {hiker: {model: person, at: [9, 9], present: false}}\n";
    for (keys, said) in [
        ("events: [{when: {arrived: ugw}}]", "did you mean `ugv`?"),
        ("events: [{when: {signal: go}}]", "no signal that is sent is named `go`"),
        ("events: [{name: a, when: {event: b}}, {name: b, when: {event: a}}]", "`a` can never fire"),
        ("events: [{when: {waypoint: {vehicle: ugv, number: 3}}}]", "can never fire"),
        (
            &format!("{crowd}events: [{{when: {{near: {{between: [ugv, hiker], distance: 5}}}}}}]"),
            "can never fire",
        ),
        ("events: [{name: a, when: {time: 1}}, {name: a, when: {time: 2}}]", "two events are named `a`"),
        (
            "events: [{when: {time: 1}, do: [formation: {shape: column, leader: ugv, followers: ugv}]}]",
            "follow itself",
        ),
        (
            "events: [{when: {time: 1}, do: [take_route: {vehicle: ugv, route: home}]}]",
            "no route is named `home`",
        ),
        ("phases: [{name: out}]", "the phase `out` can never end"),
        (
            "phases: [{name: out}]\nevents: [{when: {time: 1}, chance: 0.5, do: [end_phase]}]",
            "only by `chance`",
        ),
        ("places: {far: [900, 0]}", "the place `far`, at"),
        ("zones: {far: {rectangle: [[900, 0], [950, 9]]}}", "off the site"),
        ("zones: {thin: {line: [[0, 0], [9, 9]]}}", "add a `width`"),
        ("actors: {ugv: {model: person, at: [9, 9]}}", "a vehicle is named `ugv` too"),
        ("criteria: [{metric: colisions}]", "did you mean `collisions`?"),
        ("criteria: [{metric: crossed}]", "needs the key `zone`"),
        ("criteria: [{metric: collisions, within: 3 m}]", "`within` means nothing"),
        ("criteria: [{metric: route_time, at_most: 3 m}]", "is a length, not a time"),
        ("criteria: [{metric: clearance_min, at_least: 9 m}]", "out of range"),
        ("criteria: [{metric: tilt_max, weight: 2}]", "has no limit"),
        ("criteria: [{metric: rollover, at_most: 1}]", "yes or no"),
        (
            "zones: {pit: {rectangle: [[0, 0], [9, 9]]}}\ncriteria: [{metric: track_separation, zone: pit, leader: ugv}]",
            "its own track",
        ),
        ("seed: $sede", "no parameter is named `sede`"),
        ("parameters: {a: {between: [1 s, 2 min]}}", "two numbers in one unit"),
        ("include: [trial.yaml]", "in a circle"),
    ] {
        let message = with(keys).err().unwrap_or_default();
        assert!(message.contains("trial.yaml:1") && message.contains(said), "{keys} gave: {message}");
    }
    assert!(
        load(&[("sensors: [lidar_128, lidar, odometry]", "avoid: true")])
            .err()
            .unwrap()
            .contains("no sensor")
    );
}

#[test]
fn what_is_only_unlikely_is_a_warning() {
    let layers = "  layers: [no_go: {from: {rectangle: [[-5, 20], [5, 30]]}, name: mines},
           buildings: {from: {rectangle: [[20, 20], [40, 40]]}}]
places: {hall: [30, 30], yard: [45, 30]}
events: [{name: late, when: {time: 2 min}}, {name: astray, when: {reached: {vehicles: ugv, place: yard}}}]
vehicles:";
    let warnings = load(&[("vehicles:", layers)]).unwrap().warnings;
    assert_eq!(
        warnings.iter().map(|warning| warning.message.replace("21 m", "20 m")).collect::<Vec<_>>(),
        [
            "the place `hall` is inside or under a building",
            "the route enters the no-go zone `mines` 20 m from its start",
            "`late` can never fire within the time limit",
            "`astray` can never fire on these routes",
        ]
    );
}

#[test]
fn parameters_and_chances_follow_the_seed_and_can_be_pinned() {
    let load = |setting: String| crate::load(Path::new("threat_signal"), &[setting]);
    let scripts: Vec<_> = (0..24).map(|seed| load(format!("seed={seed}")).unwrap().script).collect();
    let times: Vec<f64> = scripts
        .iter()
        .map(|script| script.parameters["threat_time"].trim_end_matches(" s").parse().unwrap())
        .collect();
    assert!(times.iter().all(|time| (2.0..=10.0).contains(time)));
    assert!(times.iter().any(|time| *time < 4.0) && times.iter().any(|time| *time > 8.0));
    let signal = tasks::Stimulus::Signal("take_cover".into());
    assert!((6..=18).contains(&scripts.iter().filter(|script| script.withheld.contains(&signal)).count()));
    assert_eq!(load("seed=3".into()).unwrap().script, scripts[3]);
    assert_eq!(load("parameters.threat_time=7s".into()).unwrap().script.parameters["threat_time"], "7s");
    assert!(load("parameters.threat_tim=7s".into()).err().unwrap().to_string().contains("`threat_time`?"));
}

#[test]
fn a_mission_changes_and_adds_to_what_it_includes() {
    let folder = tempfile::tempdir().unwrap();
    let own = "version: 1\ninclude: [avoid_obstacles, rules.yaml]\nvehicles: {ugv: {speed: 2}}\ncriteria: [{metric: stuck_time}]";
    std::fs::write(folder.path().join("own.yaml"), own).unwrap();
    std::fs::write(folder.path().join("rules.yaml"), "version: 1\ntime_limit: 7 min").unwrap();
    let mission = crate::load(&folder.path().join("own.yaml"), &[]).unwrap();
    assert_eq!((mission.vehicles[0].speed, mission.time_limit.seconds()), (2.0, 420.0));
    assert_eq!((mission.actors.len(), mission.criteria.len()), (2, 4));
}

#[test]
fn an_empty_list_of_criteria_takes_none_of_those_included_away() {
    let mission = crate::parse("version: 1\ninclude: [avoid_obstacles]\ncriteria:\n", Path::new("own.yaml"));
    assert_eq!(mission.unwrap().criteria.len(), 3);
}

#[test]
fn heights_that_are_not_used_are_never_passed_over_in_silence() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("leg.csv");
    std::fs::write(&file, "lat,lon,altitude\n47.1670,-88.5040,20\n47.1673,-88.5040,30\n").unwrap();
    let said = |settings: &[&str]| {
        let settings: Vec<_> =
            settings.iter().map(|it| it.replace("FILE", &file.to_string_lossy())).collect();
        match crate::load(Path::new("quadrotor_rings"), &settings) {
            Ok(mission) => mission.warnings.iter().map(ToString::to_string).collect(),
            Err(errors) => errors.to_string(),
        }
    };
    for settings in [
        &["vehicles.uav.route=FILE"][..],
        &["vehicles.uav.route=FILE", "vehicles.uav.altitude="],
        &["routes.leg={file: FILE}", "phases.0.do=[take_route: {vehicle: uav, route: leg}]"],
    ] {
        assert!(said(settings).contains("does not say what they count from"), "{}", said(settings));
    }
    for (setting, cause) in [
        ("actors.jet={model: aircraft, route: [[0, 50, 20], [90, 50, 40]], speed: 9}", "a third number"),
        ("actors.jet={model: aircraft, route: FILE, altitude: 30, speed: 9}", "keeps to its one `altitude`"),
        ("phases.0.do=[move: {actor: fir, to: [9, 9, 9]}]", "a third number"),
    ] {
        assert!(said(&[setting]).contains(cause), "{}", said(&[setting]));
    }
}
