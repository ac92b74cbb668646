//! `fieldtrial-ros2`: carries encoded messages between `fieldtrial` and ROS 2, and knows nothing of their meaning.

mod definitions;
mod goals;
mod graph;
mod inputs;
mod observer;
mod outputs;
mod recorded;
mod services;

use std::io::BufReader;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::process::ExitCode;

use bridge_protocol::{BridgeHello, BridgeSetup, ToBridge};
use r2r::{Context, Node, WrappedNativeMsgUntyped};
use tokio::sync::mpsc;
use tokio::task::spawn_blocking;

use crate::goals::GoalClients;
use crate::graph::RosGraph;
use crate::inputs::Subscriptions;
use crate::outputs::Publishers;
use crate::recorded::RecordedTopics;
use crate::services::PendingServiceCalls;

const NODE: &str = "fieldtrial";

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    if std::env::args().skip(1).ne([bridge_protocol::PROTOCOL]) {
        eprintln!("fieldtrial-ros2 is started by `fieldtrial run`, and both must be of the same version");
        return ExitCode::from(2);
    }
    bridge().await.map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

async fn bridge() -> Result {
    let mut to_simulator = UnixStream::from(std::io::stdin().as_fd().try_clone_to_owned()?);
    let mut from_simulator = BufReader::new(to_simulator.try_clone()?);
    let mut setup: BridgeSetup = bridge_protocol::receive(&mut from_simulator)?;

    let context = Context::create()?;
    let mut node = Node::create(context.clone(), NODE, "")?;
    let (sender, mut frames) = mpsc::channel(64);
    let mut missing = Vec::new();
    let mut is_known = |message_type: &String| {
        WrappedNativeMsgUntyped::new_from(message_type)
            .inspect_err(|_| missing.push(message_type.clone()))
            .is_ok()
    };
    setup.inputs.iter_mut().for_each(|input| input.types.retain(&mut is_known));
    let outputs = Publishers::advertise(&mut node, &setup.outputs, is_known)?;
    let services = PendingServiceCalls::serve(&mut node, &setup.services, &sender, &mut missing)?;
    let goals = GoalClients::connect(&mut node, &setup.clients, &sender, &mut missing);
    let recorded = RecordedTopics::new(context.clone(), setup.recorded.clone(), sender.clone())?;
    let inputs =
        Subscriptions::subscribe(context, setup.inputs.clone(), RosGraph::new(setup)?, sender.clone())?;
    bridge_protocol::send(
        &mut to_simulator,
        &BridgeHello { name: format!("ROS 2 {}", r2r::ROS_DISTRO), missing },
    )?;

    let mut listening = spawn_blocking(move || inputs.listen());
    let mut recording = spawn_blocking(move || recorded.listen());
    spawn_blocking(move || {
        while !sender.is_closed() {
            node.spin_once(bridge_protocol::BEAT);
        }
    });
    let mut obeying = spawn_blocking(move || {
        while let Ok(frame) = bridge_protocol::receive(&mut from_simulator) {
            match frame {
                ToBridge::Publish { output, bytes } => outputs.publish(output, &bytes)?,
                ToBridge::Reply { call, response } => services.reply(call, &response)?,
                ToBridge::Goal { client, forms } => goals.set(client, &forms)?,
            }
        }
        Ok(())
    });
    let result = loop {
        tokio::select! {
            Some(frame) = frames.recv() => if bridge_protocol::send(&mut to_simulator, &frame).is_err() {
                break Ok(());
            },
            ended = &mut obeying => break ended?,
            ended = &mut listening => break ended?,
            ended = &mut recording => break ended?,
        }
    };
    // Each thread watches its channel, and the runtime waits for them.
    _ = to_simulator.shutdown(std::net::Shutdown::Both);
    result
}
