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

fn load(edits: &[(&str, &str)]) -> Result<Mission, String> {
    let folder = tempfile::tempdir().unwrap();
    let text = edits.iter().fold(MISSION.to_owned(), |text, (old, new)| text.replace(old, new));
    std::fs::write(folder.path().join("trial.yaml"), text).unwrap();
    Mission::load(&folder.path().join("trial.yaml"), &[]).map_err(|faults| faults.to_string())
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
fn every_bundled_mission_passes_its_checks() {
    for (name, _) in BUNDLED {
        assert_eq!(Mission::load(Path::new(name), &[]).unwrap().warnings, []);
    }
}
