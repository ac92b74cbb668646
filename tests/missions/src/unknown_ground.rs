//! Where the elevation data end, or have a hole.

use nalgebra::Point2;
use world::MapRectangle;

use super::*;

#[test]
fn a_craft_beyond_the_data_is_above_only_what_it_is_above_all_over_the_site() {
    for (altitude, holds) in [(12, true), (60, false)] {
        let run = trial(
            &level(&[
                "site.generate={size: [120, 120]}",
                "vehicles={uav: {model: quadrotor, driver: waypoint, airborne: true, at: [0, 0], altitude: 15 m, speed: 6}}",
                "places={rim: [55, 0]}",
                "phases=[{name: out, do: [loiter: {vehicle: uav, place: rim, radius: 30 m}], until: {time: 30 s}}]",
                &format!(
                    "events=[{{name: high, when: {{above: {{vehicles: uav, altitude: {altitude}}}}}, do: [signal: high]}}]"
                ),
            ]),
            |_| {},
        );
        assert!(run.track(0).any(|(_, motion)| motion.position().x > 70.0));
        assert_eq!(run.time_of("high").is_some(), holds);
    }
}

#[test]
fn an_actor_that_is_steered_over_a_hole_or_off_the_site_keeps_the_height_of_the_ground_close_by() {
    let mut mission = level(&["actors={it: {model: person, at: [0, 50], external: true}}"]);
    let (site, hole) = (
        mission.world.ground.base().area(),
        MapRectangle::centred(Point2::new(0.0, 100.0), [30.0, 30.0].into()),
    );
    let height =
        |point: Point2<f64>, _| if hole.contains(point) { f64::NAN } else { 0.2 * (point.y - 20.0).max(0.0) };
    Arc::get_mut(&mut mission).unwrap().world.ground.reshape(site, &height);
    let mut run = Simulation::new(mission.clone());
    for (position, expected) in [([14.0, 100.0], 16.0), ([5000.0, 70.0], 10.0)] {
        assert!(mission.world.ground.at(position.into()).is_none());
        run.steer_actor(0, [position[0], position[1], 0.0], 0.0);
        run.step();
        approx::assert_abs_diff_eq!(run.actor_motion(0).unwrap().point().z, expected, epsilon = 0.01);
    }
}
