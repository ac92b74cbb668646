//! Action clients. Each offers its latest goal until a server has taken and reached it.

use std::time::Duration;

use bridge_protocol::{FromBridge, GoalState};
use futures::future::select_all;
use r2r::{ActionClientGoalUntyped, ActionClientUntyped, GoalStatus, Node};
use serde_json::{Value, json};
use tokio::sync::mpsc::Sender;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use crate::Result;

/// Nav2 rejects goals until it is active.
const RETRY_INTERVAL: Duration = Duration::from_secs(1);
/// A server that has only just been discovered can lose its first answer.
const ANSWER_TIME: Duration = Duration::from_secs(3);
/// The servers of one node are discovered within this time of each other.
const DISCOVERY_TIME: Duration = Duration::from_secs(2);
/// A server that leaves so many goals in a row unanswered may have another layout of them, as Kilted's has.
const MOST_UNANSWERED: u8 = 3;

pub struct GoalClients(Vec<watch::Sender<Vec<Value>>>);

struct GoalClient {
    index: usize,
    /// The best first.
    actions: Vec<ActionClientUntyped>,
    /// The one that is used, once its server has accepted a goal or a better one has proved useless.
    chosen: Option<usize>,
    unanswered: u8,
    accepted: Option<ActionClientGoalUntyped>,
    to_simulator: Sender<FromBridge>,
}

impl GoalClients {
    /// Types that this ROS 2 lacks are added to `missing`.
    pub fn connect(
        node: &mut Node,
        clients: &[Vec<(String, String)>],
        to_simulator: &Sender<FromBridge>,
        missing: &mut Vec<String>,
    ) -> Self {
        let connect = |(index, actions): (usize, &Vec<(String, String)>)| {
            let create = |(name, action_type): &(String, String)| {
                node.create_action_client_untyped(name, action_type)
                    .inspect_err(|_| missing.push(action_type.clone()))
            };
            let (sender, goals) = watch::channel(Vec::new());
            if let Ok(actions) = actions.iter().map(create).collect() {
                let to_simulator = to_simulator.clone();
                let client =
                    GoalClient { index, actions, chosen: None, unanswered: 0, accepted: None, to_simulator };
                tokio::spawn(client.follow(goals));
            }
            sender
        };
        Self(clients.iter().enumerate().map(connect).collect())
    }

    pub fn set(&self, client: usize, forms: &[String]) -> Result {
        let sender = self.0.get(client).ok_or("the simulator named an unknown action client")?;
        let parse = |form: &String| serde_json::from_str(form).map(for_this_distribution);
        sender.send_replace(forms.iter().map(parse).collect::<serde_json::Result<_>>()?);
        Ok(())
    }
}

/// After Jazzy, the poses of `NavigateThroughPoses` are a `nav_msgs/Goals`.
fn for_this_distribution(mut goal: Value) -> Value {
    if let Some(poses) =
        goal.get_mut("poses").filter(|_| !["humble", "iron", "jazzy"].contains(&r2r::ROS_DISTRO))
    {
        *poses = json!({ "header": poses[0]["header"], "goals": poses });
    }
    goal
}

impl GoalClient {
    async fn follow(mut self, mut goals: watch::Receiver<Vec<Value>>) {
        loop {
            let forms = goals.borrow_and_update().clone();
            // Once a goal is on its way, its handle is needed to cancel it. So only the waits give way to a new one.
            _ = self.pursue(&forms, &mut goals.clone()).await;
            if goals.changed().await.is_err() {
                return;
            }
        }
    }

    /// Returns early once there is `news` of another goal, which preempts the last by itself.
    async fn pursue(&mut self, forms: &[Value], news: &mut watch::Receiver<Vec<Value>>) -> r2r::Result<()> {
        if forms.is_empty() {
            let Some(cancelled) = self.accepted.take().map(|goal| goal.cancel()) else { return Ok(()) };
            return timeout(ANSWER_TIME, cancelled?).await.unwrap_or(Ok(()));
        }
        loop {
            let Some(action) = unless(news, self.find_server()).await.transpose()? else { return Ok(()) };
            let request = self.actions[action].send_goal_request(forms[action].clone())?;
            let answer = timeout(ANSWER_TIME, request).await;
            self.unanswered = if answer.is_ok() { 0 } else { self.unanswered.saturating_add(1) };
            let state = match answer {
                Err(_) => GoalState::Unanswered,
                Ok(Err(_)) => GoalState::Rejected,
                Ok(Ok((accepted, result, _feedback))) => {
                    (self.accepted, self.chosen) = (Some(accepted), Some(action));
                    self.tell(action, GoalState::Accepted).await;
                    match unless(news, result).await.transpose()? {
                        None => return Ok(()),
                        Some((GoalStatus::Succeeded, _)) => {
                            self.tell(action, GoalState::Succeeded).await;
                            return Ok(());
                        }
                        Some((_, result)) => GoalState::Failed(result.unwrap_or_default().to_string()),
                    }
                }
            };
            self.tell(action, state).await;
            if self.unanswered >= MOST_UNANSWERED && action + 1 < self.actions.len() {
                (self.chosen, self.unanswered) = (Some(action + 1), 0);
            }
            if unless(news, sleep(RETRY_INTERVAL)).await.is_none() {
                return Ok(());
            }
        }
    }

    /// Waits until an action is served, and gives its index. Nav2 runs one at a time, so they are not mixed.
    async fn find_server(&mut self) -> r2r::Result<usize> {
        if let Some(action) = self.chosen {
            Node::is_available(&self.actions[action])?.await?;
            return Ok(action);
        }
        let waits = self.actions.iter().map(|action| Ok(Box::pin(Node::is_available(action)?)));
        let (_, first, mut others) = select_all(waits.collect::<r2r::Result<Vec<_>>>()?).await;
        let has_best = first == 0 || timeout(DISCOVERY_TIME, others.remove(0)).await.is_ok();
        Ok(if has_best { 0 } else { first })
    }

    async fn tell(&mut self, action: usize, state: GoalState) {
        _ = self.to_simulator.send(FromBridge::Goal { client: self.index, action, state }).await;
    }
}

async fn unless<T>(news: &mut watch::Receiver<Vec<Value>>, work: impl Future<Output = T>) -> Option<T> {
    tokio::select! { _ = news.changed() => None, done = work => Some(done) }
}
