//! Action clients. Each offers its latest goal until the server has taken and reached it.

use std::time::Duration;

use link::FromBridge;
use r2r::{ActionClientGoalUntyped, ActionClientUntyped, GoalStatus, Node};
use serde_json::Value;
use tokio::sync::mpsc::Sender;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use crate::Result;

/// Nav2 rejects goals until it is active.
const RETRY_INTERVAL: Duration = Duration::from_secs(1);
/// A server that has only just been discovered can lose its first answer.
const ANSWER_TIME: Duration = Duration::from_secs(3);

pub struct Goals(Vec<watch::Sender<Option<Value>>>);

struct Pursuit {
    action: String,
    client: ActionClientUntyped,
    accepted: Option<ActionClientGoalUntyped>,
    to_simulator: Sender<FromBridge>,
}

impl Goals {
    /// Types that this ROS 2 lacks are added to `missing`.
    pub fn connect(
        node: &mut Node,
        actions: &[(String, String)],
        to_simulator: &Sender<FromBridge>,
        missing: &mut Vec<String>,
    ) -> Self {
        let connect = |(action, action_type): &(String, String)| {
            let (sender, goals) = watch::channel(None);
            match node.create_action_client_untyped(action, action_type) {
                Ok(client) => {
                    let (action, to_simulator) = (action.clone(), to_simulator.clone());
                    tokio::spawn(Pursuit { action, client, accepted: None, to_simulator }.follow(goals));
                }
                Err(_) => missing.push(action_type.clone()),
            }
            sender
        };
        Self(actions.iter().map(connect).collect())
    }

    pub fn set(&self, action: usize, goal: Option<&str>) -> Result {
        let sender = self.0.get(action).ok_or("the simulator named an unknown action")?;
        sender.send_replace(goal.map(serde_json::from_str).transpose()?);
        Ok(())
    }
}

impl Pursuit {
    async fn follow(mut self, mut goals: watch::Receiver<Option<Value>>) {
        loop {
            let goal = goals.borrow_and_update().clone();
            let pursuit = async {
                _ = self.pursue(goal).await;
                std::future::pending().await
            };
            if tokio::select! { changed = goals.changed() => changed.is_err(), never = pursuit => never } {
                return;
            }
        }
    }

    /// A new goal preempts the last by itself.
    async fn pursue(&mut self, goal: Option<Value>) -> r2r::Result<()> {
        let Some(goal) = goal else {
            let Some(cancelled) = self.accepted.take().map(|goal| goal.cancel()) else { return Ok(()) };
            return cancelled?.await;
        };
        loop {
            let available = Node::is_available(&self.client)?;
            available.await?;
            let request = self.client.send_goal_request(goal.clone())?;
            if let Ok(Ok((accepted, result, _feedback))) = timeout(ANSWER_TIME, request).await {
                self.accepted = Some(accepted);
                let (status, _) = result.await?;
                if status == GoalStatus::Succeeded {
                    return Ok(());
                }
                let notice = format!("a goal on {} ended as {status}, and was sent again", self.action);
                _ = self.to_simulator.send(FromBridge::Notice(notice)).await;
            }
            sleep(RETRY_INTERVAL).await;
        }
    }
}
