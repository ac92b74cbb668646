//! What is in sight of sensors that work and of those that do not, and what a driver makes of rain and fog.

use scoring::Verdict;

use super::*;

fn sighting_times(settings: &[&str]) -> Vec<f64> {
    let base = ["actors={wreck: {model: pickup, at: [45, 6]}}", "time_limit=4 s"];
    let run = trial(&level(&[&base, settings].concat()), |_| {});
    run.events().filter(|(_, event)| matches!(event, Event::Sighted { .. })).map(|(time, _)| time).collect()
}

#[test]
fn a_sensor_sees_nothing_while_a_fault_blinds_it() {
    for on_demand in [false, true] {
        let camera = format!(
            "vehicles.ugv.sensors=[camera: {{width: 64, height: 48, field_of_view: 10 deg, mount: {{yaw: 8 deg}}, on_demand: {on_demand}}}]"
        );
        for (fault, blinds) in [
            ("drop: 100 %", true),
            ("freeze: true", true),
            ("bias: {brightness: -1}", true),
            ("noise: {brightness: 0.05}", false),
            ("delay: 100 ms", false),
        ] {
            let event = format!(
                "events=[{{when: {{time: 0}}, do: [fault: {{vehicle: ugv, in: camera, {fault}, for: 2 s}}]}}]"
            );
            let times = sighting_times(&[&camera, &event]);
            assert_eq!(times[0], if blinds { 2.0 } else { 0.0 }, "{fault}");
        }
    }
}

#[test]
fn an_actor_is_in_sight_only_when_a_measurement_is_taken_and_not_lost() {
    assert_eq!(sighting_times(&["vehicles.ugv.sensors=[detector: {rate: 0.5 Hz}]"]), [0.0, 2.0, 4.0]);
    assert_eq!(sighting_times(&["vehicles.ugv.sensors=[detector: {rate: 50 Hz}]"]).len(), 21);
    assert!(sighting_times(&["vehicles.ugv.sensors=[detector: {dropout: 100 %}]"]).is_empty());
    let half = sighting_times(&["vehicles.ugv.sensors=[detector: {rate: 5 Hz, dropout: 50 %}]"]);
    assert!((4..17).contains(&half.len()), "{half:?}");
}

#[test]
fn a_drone_images_what_is_below_it_only_with_a_camera_that_looks_down() {
    for (pitch, is_imaged) in [(0, false), (70, true)] {
        let drone = format!(
            "vehicles={{uav: {{model: quadrotor, driver: waypoint, airborne: true, at: [8, 0], altitude: 25 m, speed: 2 m/s,
             sensors: [camera: {{width: 200, height: 150, rate: 2 Hz, shadows: false, mount: {{yaw: 90 deg, pitch: {pitch} deg}}}}]}}}}"
        );
        let points =
            (0..15).map(|step| libm::sincos(0.5 * f64::from(step))).map(|(sin, cos)| [8.0 * cos, 8.0 * sin]);
        let route = format!("route: {:?}", points.collect::<Vec<_>>());
        let settings = [
            &drone.replace("at: [8, 0]", &route).replace('\n', " "),
            "actors={wreck: {model: pickup, at: [0, 0]}}",
            "criteria=[{metric: imaged, actor: wreck}]",
        ];
        assert_eq!(trial(&level(&settings), |_| {}).metric("imaged").passed, Some(is_imaged));
    }
}

#[test]
fn the_built_in_driver_drives_through_haze_fog_and_rain_and_round_a_post_in_them() {
    for sensor in ["lidar", "scan: {mount: {z: 1 m}}"] {
        for weather in ["visibility: 1 km", "visibility: 45 m", "rain: 30 mm/h"] {
            let mission = level(&[
                &format!(
                    "vehicles.ugv={{model: fed_alpha, driver: waypoint, speed: 4, route: [[0, 0], [60, 0]], avoid: true, sensors: [{sensor}]}}"
                ),
                &format!("environment={{{weather}}}"),
                "actors={post: {model: light_post, at: [30, 0]}}",
                "time_limit=30 s",
            ]);
            let report = trial(&mission, |_| {}).report;
            assert_eq!(report.verdict, Verdict::Pass, "{sensor}, {weather}: {:?}", report.reasons);
        }
    }
}
