use approx::assert_abs_diff_eq;
use nalgebra::Vector2;
use proptest::prelude::*;
use tasks::{Orders, RouteProgress};

use super::*;
use crate::RosInterface;
use crate::tests::scenario;

/// The x, y and yaw of each pose of each goal that is due.
fn handed(interface: &mut RosInterface, run: &Simulation, has_started: bool) -> Vec<Vec<[f64; 3]>> {
    let poses = |goal| match goal {
        OutgoingGoal::Action(_, poses) => poses,
        OutgoingGoal::Message(message) => vec![messages::decode(&message.bytes).unwrap()],
    };
    let flat = |it: PoseStamped| {
        let (at, turn) = (it.pose.position, it.pose.orientation);
        [at.x, at.y, 2.0 * libm::atan2(turn.z, turn.w)].map(|value| (value * 100.0).round() / 100.0)
    };
    let due = interface.goals.due(run, &interface.outputs.header(run.tick()), has_started);
    due.into_iter().map(|goal| poses(goal).into_iter().map(flat).collect()).collect()
}

fn start(scenario: &std::sync::Arc<Scenario>) -> (RosInterface, Simulation) {
    (RosInterface::new(scenario).unwrap(), Simulation::new(scenario.clone()))
}

fn orders(points: impl IntoIterator<Item = Point2<f64>>, reach: f64) -> Orders {
    let route = Route::new(points).unwrap();
    let (start, progress) = (route.point(0).unwrap(), RouteProgress::new(&route, reach));
    let mut orders = Orders {
        route: Some((route, progress)),
        slot: None,
        manoeuvre: None,
        speed: 5.0,
        reach,
        is_waiting: false,
    };
    orders.advance(start);
    orders
}

fn points(stretch: &RouteSection, orders: &Orders) -> Vec<Point2<f64>> {
    stretch
        .poses
        .iter()
        .map(|(station, _)| RouteWithProgress::of(orders).unwrap().route.point_at(*station))
        .collect()
}

#[test]
fn a_goal_is_handed_over_once_and_withdrawn_for_a_wait() {
    let events = "events=[{when: {time: 3}, do: [wait: ugv]}, {when: {time: 4}, do: [resume: ugv]}]";
    let scenario = scenario(&["ros.goals=navigate_to_pose", events, "time_limit=9 s"]);
    let ((mut interface, mut run), mut all) = (start(&scenario), Vec::new());
    while run.ending().is_none() {
        all.extend(handed(&mut interface, &run, true).into_iter().map(|poses| (run.tick().seconds(), poses)));
        run.step();
    }
    let goal = vec![[400.0, 0.0, 0.0]];
    assert_eq!(all, [(0.0, goal.clone()), (3.0, vec![]), (4.0, goal)]);
}

#[test]
fn a_vehicle_that_starts_with_a_wait_is_sent_to_where_it_is() {
    for (goals, at_the_start) in [("navigate_through_poses", 1), ("follow_path", 1), ("goal_pose", 0)] {
        let scenario =
            scenario(&[&format!("ros.goals={goals}"), "events=[{when: {time: 0}, do: [wait: ugv]}]"]);
        let (mut interface, run) = start(&scenario);
        assert_eq!(handed(&mut interface, &run, false), [[[0.0; 3]]]);
        assert!(handed(&mut interface, &run, false).is_empty());
        assert_eq!(handed(&mut interface, &run, true), vec![Vec::<[f64; 3]>::new(); at_the_start]);
    }
}

#[test]
fn a_goal_that_succeeds_short_of_its_waypoint_is_handed_over_again() {
    let scenario = scenario(&["ros.goals=navigate_through_poses", "time_limit=5 s"]);
    let ((mut interface, mut run), mut times) = (start(&scenario), Vec::new());
    while run.ending().is_none() {
        times.extend(handed(&mut interface, &run, true).iter().map(|_| run.tick().seconds()));
        if run.tick() == Tick(1) {
            interface.goals.succeed(0);
        }
        run.step();
    }
    assert_eq!(times, [0.0, 2.0]);
}

#[test]
fn a_route_ends_in_its_bay_and_a_steered_vehicle_lines_up_unless_that_fails() {
    let parking = |model: &str| {
        scenario(&[
            &format!("vehicles.ugv={{model: {model}, driver: ros, speed: 1, route: [[0, 0], [40, 0]]}}"),
            "places={bay: [41, 1]}",
            "criteria=[{metric: parked, place: bay, heading: 0 deg}]",
            "ros.goals=navigate_through_poses",
        ])
    };
    let (robot, truck) = (parking("skid_robot"), parking("fed_alpha"));
    let (mut interface, run) = start(&robot);
    let bay = handed(&mut interface, &run, true).concat();
    assert_abs_diff_eq!(bay.concat()[..], [41.0, 1.0, std::f64::consts::FRAC_PI_2], epsilon = 0.01);

    let (mut interface, run) = start(&truck);
    let [entry, last] = handed(&mut interface, &run, true).concat()[..] else { panic!() };
    assert!(last == bay[0] && entry[0] == 41.0 && entry[1] < -5.0 && entry[2] == last[2], "{entry:?}");
    interface.goals.fail(0);
    assert_eq!(handed(&mut interface, &run, true), [bay]);
}

#[test]
fn no_stretch_of_a_lap_ends_where_the_vehicle_is() {
    let lap = orders([[0.0, 0.0], [9.0, 0.0], [9.0, 9.0], [0.0, 9.0], [0.0, 0.0]].map(Point2::from), 3.0);
    let way = RouteWithProgress::of(&lap).unwrap();
    assert_eq!(
        points(&way.next_waypoints(0.0), &lap),
        [[9.0, 0.0], [9.0, 9.0], [0.0, 9.0]].map(Point2::from)
    );
    assert_abs_diff_eq!(
        *points(&way.line_ahead(), &lap).last().unwrap(),
        Point2::new(0.0, 3.0),
        epsilon = 0.11
    );
}

#[test]
fn the_line_of_a_route_that_turns_back_ends_at_the_turn_until_that_is_reached() {
    let mut orders = orders([[0.0, 0.0], [10.0, 0.0], [0.0, 0.0]].map(Point2::from), 1.0);
    for step in 0..90 {
        orders.advance([0.1 * f64::from(step), 0.0, 0.0].into());
        let end = *points(&RouteWithProgress::of(&orders).unwrap().line_ahead(), &orders).last().unwrap();
        assert!(end.x >= 8.9, "{step}: {end}");
    }
}

#[test]
fn a_waypoint_that_was_left_out_and_then_missed_is_gone_back_to() {
    let mut orders = orders((0..30).map(|index| Point2::new(2.0 * f64::from(index), 0.0)), 1.0);
    let first = RouteWithProgress::of(&orders).unwrap().next_waypoints(5.0);
    assert_eq!(points(&first, &orders)[0].x, 14.0);
    (0..=50).for_each(|step| orders.advance([0.1 * f64::from(step), 1.5, 0.0].into()));
    let way = RouteWithProgress::of(&orders).unwrap();
    assert!(way.has_outrun(&first) && !way.has_outrun(&way.next_waypoints(5.0)));
    assert_eq!(points(&way.next_waypoints(5.0), &orders), [Point2::new(2.0, 0.0)]);
}

#[test]
fn driving_straight_to_each_first_pose_completes_any_route_with_few_goals() {
    let config =
        ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 200, ..Default::default() };
    let legs = prop::collection::vec((0.3..4.0, -0.25..0.25f64), 20..80);
    proptest!(config, |(legs in legs, reach in 1.0..4.0, radius in 0.0..7.0)| {
        let (mut at, mut yaw) = (Point2::origin(), 0.0);
        let ends = legs.iter().map(|(length, turn): &(f64, f64)| {
            yaw += turn;
            at += Vector2::new(libm::cos(yaw), libm::sin(yaw)) * *length;
            at
        });
        let mut orders = orders([Point2::origin()].into_iter().chain(ends), reach);
        let (mut at, mut goals) = (Point2::origin(), 1);
        let mut stretch = RouteWithProgress::of(&orders).unwrap().next_waypoints(radius);
        for _ in 0..5000 {
            at += (points(&stretch, &orders)[0] - at).cap_magnitude(0.1);
            orders.advance(at.coords.push(0.0).into());
            let way = RouteWithProgress::of(&orders).unwrap();
            if way.has_outrun(&stretch) {
                (stretch, goals) = (way.next_waypoints(radius), goals + 1);
            }
        }
        prop_assert!(orders.has_arrived());
        prop_assert!(goals < legs.len() || reach < 2.0 && goals == legs.len(), "{goals} goals");
    });
}
