//! The error of the pose that a stack publishes. `tests/test_localisation.py` sets it against evo's.

use nalgebra::{Isometry2, Vector2};
use record::PoseEstimate;
use scoring::MetricStatus;
use sim_node::Command;

use crate::{Trial, assert_refused, level, trial, twist};

const CRITERIA: &str = "criteria=[{metric: localisation_error_rms, at_most: 0.5 m}]";

/// `believe` gives the estimate for a time and a true pose, if the stack publishes one then.
fn estimated(is_in_map: bool, believe: impl Fn(f64, Isometry2<f64>) -> Option<Isometry2<f64>>) -> Trial {
    let mut late = std::collections::VecDeque::new();
    trial(&level(&["vehicles.ugv.driver=ros", CRITERIA]), |run| {
        run.command(0, twist(8.0, 0.0));
        let (tick, truth) = (run.tick(), run.motion(0));
        let pose = believe(tick.seconds(), Isometry2::new(truth.position().coords, truth.yaw()));
        late.extend(pose.filter(|_| tick.0.is_multiple_of(21)).map(|pose| PoseEstimate {
            tick,
            position: pose.translation.vector.push(50.0).into(),
            yaw: pose.rotation.angle(),
            is_in_map,
        }));
        for estimate in late.drain(..late.partition_point(|it: &PoseEstimate| it.tick.0 + 100 < tick.0)) {
            run.command(0, Command::Estimated(estimate));
        }
    })
}

#[test]
fn a_late_estimate_is_set_against_the_truth_at_its_stamp() {
    let run = estimated(true, |_, truth| Some(Isometry2::translation(0.3, -0.4) * truth));
    assert!((run.amount("localisation_error_rms") - 0.5).abs() < 1e-3);
    assert!(
        (run.amount("localisation_error_max") - 0.5).abs() < 1e-3 && run.amount("localisation_drift") < 0.01
    );
}

#[test]
fn a_frame_of_the_stacks_own_is_laid_on_the_truth_at_the_first_pose() {
    let own_from_world = Isometry2::new(Vector2::new(70.0, 5.0), 2.0);
    let stretched =
        |truth: Isometry2<f64>| Isometry2::new(truth.translation.vector * 1.02, truth.rotation.angle());
    let run = estimated(false, |_, truth| Some(own_from_world * stretched(truth)));
    assert!((run.amount("localisation_drift") - 2.0).abs() < 0.02);
    assert!((run.amount("localisation_error_max") - 4.0).abs() < 0.1);
    run.assert_fails("localisation_error_rms", "had a localisation error of 2.");
}

#[test]
fn a_stack_that_is_silent_does_not_pass() {
    for (from, to) in [(0.0, 99.0), (0.0, 10.0), (10.0, 14.0), (20.0, 99.0)] {
        let run = estimated(true, |time, truth| (!(from..to).contains(&time)).then_some(truth));
        assert_eq!(run.metric("localisation_error_rms").status, MetricStatus::NotEvaluated, "{from} to {to}");
    }
    assert_refused(&[CRITERIA], "has no stack to publish its pose");
}

#[test]
fn an_estimate_that_is_stamped_before_the_last_one_has_its_error_too() {
    let run = trial(&level(&["vehicles.ugv.driver=ros", CRITERIA]), |run| {
        run.command(0, twist(8.0, 0.0));
        let (tick, position) = (run.tick(), run.motion(0).point());
        let estimate = match tick.0 {
            2000 => PoseEstimate {
                tick: world::Tick(1400),
                position: [0.0, 50.0, 0.0],
                yaw: 0.0,
                is_in_map: true,
            },
            _ => PoseEstimate { tick, position: position.into(), yaw: 0.0, is_in_map: true },
        };
        run.command(0, Command::Estimated(estimate));
    });
    assert!(run.amount("localisation_error_max") > 50.0);
}
