//! Nav2's actions: their goals, and what their results mean.

use bridge_protocol::GoalState;
use config::InputError;
use messages::geometry_msgs::PoseStamped;
use ros_topics::ActionClient;
use scenario::{GoalDelivery, Scenario};
use serde_json::{Value, json};

/// The error codes of Nav2's controller, from 100 on.
const CONTROLLER_ERRORS: [&str; 8] = [
    "failed",
    "has no such plugin",
    "lacks a transform",
    "got an invalid path",
    "found no safe command for too long",
    "made no progress",
    "found no safe command",
    "got no update of its costmap",
];
/// Those of its planner, from 200 and from 300 on.
const PLANNER_ERRORS: [&str; 9] = [
    "failed",
    "has no such plugin",
    "lacks a transform",
    "finds the vehicle outside its costmap",
    "finds the goal outside its costmap",
    "finds the vehicle in an obstacle",
    "finds the goal in an obstacle",
    "ran out of time",
    "found no path",
];

/// Refuses what Nav2 can never take part in.
pub fn check(scenario: &Scenario) -> Result<(), InputError> {
    match scenario.ros.lock_step.is_some() && scenario.ros.goals.is_action() && scenario.needs_ros() {
        true => Err(InputError::new("Nav2 cannot run in lock-step: it paces itself by the wall clock, and answers no steps")
            .help("remove `ros.lock_step`, or add --set ros.lock_step=null; for another stack that does answer steps, set `ros.goals` to goal_pose")),
        false => Ok(()),
    }
}

/// The name and the type of each of a client's actions.
pub fn actions(client: &ActionClient) -> Vec<(String, String)> {
    let action_type = |kind| match kind {
        GoalDelivery::NavigateThroughPoses => "nav2_msgs/action/NavigateThroughPoses",
        GoalDelivery::FollowPath => "nav2_msgs/action/FollowPath",
        _ => "nav2_msgs/action/NavigateToPose",
    };
    client.actions.iter().map(|(name, kind)| (name.clone(), action_type(*kind).into())).collect()
}

/// A goal as JSON, in a form for each of a client's actions.
pub fn goal_forms(client: &ActionClient, poses: &[PoseStamped]) -> Vec<String> {
    let poses: Vec<_> = poses.iter().map(nudged).collect();
    let Some(first) = poses.first() else { return Vec::new() };
    let form = |kind| match kind {
        GoalDelivery::NavigateThroughPoses => json!({ "poses": poses }),
        GoalDelivery::FollowPath => json!({ "path": { "header": first.header, "poses": poses } }),
        _ => json!({ "pose": first }),
    };
    client.actions.iter().map(|(_, kind)| form(*kind).to_string()).collect()
}

/// A few millimetres off. Nav2's Hybrid A* planner can die on an assertion of OMPL when a goal lies exactly straight
/// ahead, as it often does on a route of round numbers.
fn nudged(pose: &PoseStamped) -> PoseStamped {
    let mut pose = pose.clone();
    pose.pose.position.x += 0.002;
    pose.pose.position.y += 0.004;
    pose
}

/// What has become of a goal on an action, in words.
pub fn describe(action: &str, state: &GoalState) -> String {
    match state {
        GoalState::Unanswered => format!("{action} does not answer its goal"),
        GoalState::Rejected => {
            format!("{action} rejects its goal, as Nav2 does unless all its nodes are active")
        }
        GoalState::Accepted => format!("{action} has accepted its goal, and is still at work on it"),
        GoalState::Succeeded => format!("{action} says that it has reached its goal"),
        GoalState::Failed(result) => {
            let result: Value = serde_json::from_str(result).unwrap_or_default();
            let code =
                result["error_code"].as_u64().filter(|code| *code != 0).map(|code| match meaning(code) {
                    Some(meaning) => format!(" with error code {code} ({meaning})"),
                    None => format!(" with error code {code}"),
                });
            let message =
                result["error_msg"].as_str().filter(|it| !it.is_empty()).map(|it| format!(": {it}"));
            format!("{action} gave up a goal{}{}", code.unwrap_or_default(), message.unwrap_or_default())
        }
    }
}

fn meaning(code: u64) -> Option<String> {
    let (part, errors): (_, &[_]) = match code / 100 {
        1 => ("controller", &CONTROLLER_ERRORS),
        2 | 3 => ("planner", &PLANNER_ERRORS),
        _ => return None,
    };
    errors.get(code as usize % 100).map(|error| format!("the {part} {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_goal_lies_exactly_along_an_axis_or_a_diagonal() {
        let client = ActionClient { vehicle: 0, actions: vec![("/go".into(), GoalDelivery::NavigateToPose)] };
        let goal: Value = serde_json::from_str(&goal_forms(&client, &[PoseStamped::default()])[0]).unwrap();
        let [x, y] = ["x", "y"].map(|axis| goal["pose"]["pose"]["position"][axis].as_f64().unwrap());
        assert!([x, y, y - x].iter().all(|offset| (0.001..0.005).contains(&offset.abs())), "{goal}");
    }

    #[test]
    fn a_failed_goal_is_described_by_its_result() {
        let said = |result: &str| describe("/go", &GoalState::Failed(result.into()));
        assert_eq!(
            said(r#"{"error_code": 308}"#),
            "/go gave up a goal with error code 308 (the planner found no path)"
        );
        assert_eq!(
            said(r#"{"error_code": 105}"#),
            "/go gave up a goal with error code 105 (the controller made no progress)"
        );
        assert_eq!(
            said(r#"{"error_code": 9001, "error_msg": "no tree"}"#),
            "/go gave up a goal with error code 9001: no tree"
        );
        assert_eq!(said(r#"{"result": {}}"#), "/go gave up a goal");
    }
}
