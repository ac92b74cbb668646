//! What the stack's nodes write to `/rosout`, which may say why nothing moves.

use bridge_protocol::FromBridge;
use futures::StreamExt;
use r2r::rcl_interfaces::msg::Log;
use r2r::{Node, QosProfile};
use tokio::sync::mpsc::Sender;

use crate::Result;

/// The least level of each name. Lines for debugging are left out.
const LEVELS: [(u8, &str); 4] = [(50, "FATAL"), (40, "ERROR"), (30, "WARN"), (20, "INFO")];

pub fn forward(node: &mut Node, to_simulator: Sender<FromBridge>) -> Result {
    let mut lines = node.subscribe::<Log>("/rosout", QosProfile::default().best_effort())?;
    tokio::spawn(async move {
        while let Some(Log { level, name, msg, .. }) = lines.next().await {
            if let Some((_, level)) = LEVELS.iter().find(|(least, _)| level >= *least) {
                let text: String = msg.chars().take(1000).collect();
                // A line is not worth holding up a command for.
                _ = to_simulator.try_send(FromBridge::Logged(format!("[{level}] [{name}]: {text}")));
            }
        }
    });
    Ok(())
}
