//! How robots from URDFs and data sheets stand, drive and count their wheels' turns.

use approx::assert_relative_eq;
use rand::RngExt;
use rayon::prelude::*;
use sensors::Measurement;
use sim_node::Simulation;

use crate::urdf_text::Urdf;
use crate::{driven, level, twist};

/// After it has been given one twist for some seconds. The second value is the last speed and yaw rate of its odometry.
fn after_twist(
    model: &str,
    [speed, yaw_rate]: [f64; 2],
    seconds: f64,
    settings: &[&str],
) -> (Simulation, [f64; 2]) {
    let own = [
        &format!("vehicles.ugv.model={model}"),
        "vehicles.ugv.driver=ros",
        "vehicles.ugv.sensors=[wheel_odometry]",
        "vehicles.ugv.speed=1",
    ];
    let (mut run, mut believed) = (Simulation::new(level(&[&own, settings].concat())), [0.0; 2]);
    while run.tick().seconds() < seconds {
        run.command(0, twist(speed, yaw_rate));
        run.step();
        if let Some(Measurement::Odometry(odometry)) = run.readings().first().map(|it| &it.measurements[0]) {
            believed = [odometry.motion.velocity.x, odometry.motion.angular_velocity.z];
        }
    }
    (run, believed)
}

/// One of each kind in turn, from 1 kg to 500 kg.
fn random_robot(seed: u64) -> Urdf {
    let mut random = world::random::stream(seed, "robot");
    let mass = if seed < 3 { 1.0 } else { libm::exp(random.random_range(0.0..6.2)) };
    let length = libm::cbrt(mass) * random.random_range(0.15..0.3);
    let (radius, half_track) =
        (length * random.random_range(0.14..0.22), length * random.random_range(0.35..0.5));
    let chassis = Urdf::chassis(0.8 * mass, [length, 1.5 * half_track, radius]);
    let [front, rear] = [0.3, -0.3].map(|share| [share * length, half_track]);
    match seed % 3 {
        0 => chassis.axle("front", front, radius, 0.05 * mass).axle("rear", rear, radius, 0.05 * mass),
        1 => chassis.steered_axle(front, radius, 0.05 * mass).axle("rear", rear, radius, 0.05 * mass),
        _ => chassis.axle("front", [0.15 * length, half_track], radius, 0.1 * mass).ball_caster(
            "caster",
            -0.4 * length,
            radius,
        ),
    }
}

#[test]
fn robots_of_every_kind_and_size_stand_on_a_slope_and_drive_a_route() {
    (0..12).into_par_iter().for_each(|seed| {
        let urdf = random_robot(seed);
        let model = format!("vehicles.ugv.model={}", urdf.path());
        let rows =
            (0..40).map(|_| (0..40).map(|x| format!("{} ", 0.176 * f64::from(x))).collect::<String>() + "\n");
        let slope = urdf.file(
            "slope.asc",
            &format!(
                "ncols 40\nnrows 40\nxllcorner -20\nyllcorner -20\ncellsize 1\n{}",
                rows.collect::<String>()
            ),
        );
        let site = format!("site={{origin: {{lat: 47, lon: -88}}, elevation: {slope}, margin: 10}}");
        let route = format!("vehicles.ugv.route=[[0, 0], [{}, 4]]", f64::from(seed as u32) - 6.0);
        let mut run = Simulation::new(level(&[
            &model,
            &site,
            &route,
            "vehicles.ugv.driver=ros",
            "vehicles.ugv.speed=0.5",
        ]));
        let mut places = Vec::new();
        for _ in 0..2 {
            (0..400).for_each(|_| _ = (run.command(0, twist(0.0, 0.0)), run.step()));
            places.push(run.motion(0).point());
        }
        assert!(
            (places[1] - places[0]).norm() < 1e-3 && (run.motion(0).tilt().to_degrees() - 10.0).abs() < 1.0,
            "{seed}: {places:?}"
        );

        let trial =
            driven(&[&model, "vehicles.ugv.speed=0.7", "vehicles.ugv.route=[[0, 0], [5, 0], [9, 3]]"]);
        assert_eq!(trial.report.reasons, [""; 0], "{seed}");
    });
}

#[test]
fn the_bundled_data_sheets_reach_their_top_speeds_and_no_more() {
    for (model, top_speed) in [("husky", 1.0), ("jackal", 2.0), ("warthog", 5.0)] {
        let (run, _) = after_twist(model, [20.0, 0.0], 6.0, &[]);
        assert_relative_eq!(run.motion(0).velocity.x, top_speed, max_relative = 0.03);
    }
}

#[test]
fn a_base_controller_turns_by_the_track_that_it_is_told_and_odometry_believes_it() {
    let urdf = Urdf::chassis(20.0, [0.6, 0.4, 0.1])
        .axle("front", [0.1, 0.25], 0.1, 1.0)
        .ball_caster("caster", -0.25, 0.1);
    for (track, true_yaw_rate) in [(0.5, 0.5), (0.75, 0.75)] {
        let model = urdf.file(
            "told.yaml",
            &format!("version: 1\nbase: {}\nbase_controller: {{track: {track}}}", urdf.path()),
        );
        let (run, believed) = after_twist(&model, [0.5, 0.5], 3.0, &[]);
        assert_relative_eq!(run.motion(0).angular_velocity.z, true_yaw_rate, max_relative = 0.03);
        assert_relative_eq!(&believed[..], &[0.5, 0.5][..], max_relative = 1e-3);
    }
}

#[test]
fn a_steered_robot_drives_the_circle_that_it_is_asked_for() {
    let (run, believed) = after_twist(&Urdf::steered().path(), [0.6, -0.4], 3.0, &[]);
    assert_relative_eq!(run.motion(0).angular_velocity.z, -0.4, max_relative = 0.04);
    assert_relative_eq!(&believed[..], &[0.6, -0.4][..], max_relative = 0.01);
}

#[test]
fn wheel_odometry_goes_on_counting_against_a_wall() {
    let wall = "site.layers=[{walls: {from: {line: [[2, -5], [2, 5]]}, height: 2}}, {surface: {is: grass}}]";
    let (run, believed) = after_twist("jackal", [0.5, 0.0], 8.0, &[wall]);
    assert!(
        run.motion(0).point().x < 2.0 && run.motion(0).velocity.x.abs() < 0.02 && believed[0] > 0.45,
        "{believed:?}"
    );
    assert!(run.odom_from_body(0).unwrap().0.translation.x > 3.5);
    assert_eq!(run.scenario().manifest().aids, [""; 0]);
}

#[test]
fn motors_are_held_to_the_torque_of_their_joints() {
    let limited = r#"<axis xyz="0 1 0"/><limit effort="0.5" velocity="30"/>"#;
    let (run, _) = after_twist(
        &Urdf::skid_steered().replaced(r#"<axis xyz="0 1 0"/>"#, limited).path(),
        [3.0, 0.0],
        2.0,
        &[],
    );
    // Four motors of 0.5 N m on wheels of 0.1 m pull 20 N, and some of that goes into rolling and into spin.
    let most = 2.0 * (20.0 / 24.0 - 0.03 * 9.81);
    assert!((0.4 * most..most).contains(&run.motion(0).velocity.x), "{}", run.motion(0).velocity.x);
}

#[test]
fn a_base_controller_keeps_each_limit_of_its_file() {
    let limited = r#"<axis xyz="0 1 0"/><limit effort="9" velocity="20"/>"#;
    let urdf = Urdf::chassis(20.0, [0.6, 0.4, 0.1])
        .axle("front", [0.1, 0.25], 0.1, 1.0)
        .ball_caster("caster", -0.25, 0.1);
    let urdf = urdf.replaced(r#"<axis xyz="0 1 0"/>"#, limited);
    let limits = "c: {ros__parameters: {wheel_separation: 0.5, angular.z.max_velocity: 2, linear: {x: \
        {max_velocity: 0.5, min_velocity: 0, max_acceleration: 2, max_deceleration: -0.25}}}}";
    let model = format!("{{file: {}, controllers: {}}}", urdf.path(), urdf.file("limits.yaml", limits));
    assert_relative_eq!(
        &after_twist(&model, [3.0, 1.0], 2.0, &[]).1[..],
        &[0.5, 1.0][..],
        max_relative = 0.01
    );

    let (mut run, _) = after_twist(&model, [3.0, 0.0], 2.0, &[]);
    let start = run.motion(0).point().x;
    (0..800).for_each(|_| _ = (run.command(0, twist(-1.0, 0.0)), run.step()));
    assert_relative_eq!(run.motion(0).point().x - start, 0.5 * 0.5 / (2.0 * 0.25), max_relative = 0.04);
}

#[test]
fn a_delay_shifts_the_motion_and_a_speed_loop_reaches_its_speed_slowly() {
    let urdf = Urdf::chassis(20.0, [0.6, 0.4, 0.1])
        .axle("front", [0.1, 0.25], 0.1, 1.0)
        .ball_caster("caster", -0.25, 0.1);
    let way = |controller: &str, seconds| {
        let file = format!("version: 1\nbase: {}\nbase_controller: {controller}", urdf.path());
        after_twist(&urdf.file("own.yaml", &file), [0.5, 0.0], seconds, &[]).0.motion(0).point().x
    };
    let prompt = way("{acceleration: 1}", 4.0);
    assert_relative_eq!(prompt - way("{acceleration: 1, delay: 0.3 s}", 4.0), 0.5 * 0.3, max_relative = 0.02);
    let soft = "{acceleration: 1, speed_loop: {gain: 50 N s/m, integral_time: 1 s}}";
    assert!(way(soft, 1.0) < 0.6 * way("{acceleration: 1}", 1.0));
    assert_relative_eq!(way(soft, 16.0) - way(soft, 14.0), 1.0, max_relative = 0.01);
}
