//! `fieldtrial-ros2`: carries encoded messages between `fieldtrial` and ROS 2, and knows nothing of their meaning.

mod inputs;
mod outputs;

use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::process::ExitCode;
use std::time::Duration;

use bridges::link::{self, FromBridge, Setup};
use tokio::sync::mpsc;
use tokio::task::spawn_blocking;

use crate::inputs::Inputs;
use crate::outputs::Outputs;

/// How often the ROS graph is looked at.
const GRAPH_INTERVAL: Duration = Duration::from_millis(100);

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    if std::env::args().skip(1).ne([link::PROTOCOL]) {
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
    let mut from_simulator = UnixStream::from(std::io::stdin().as_fd().try_clone_to_owned()?);
    let mut to_simulator = from_simulator.try_clone()?;
    let setup: Setup = link::receive(&mut from_simulator)?;

    let context = r2r::Context::create()?;
    let (sender, mut frames) = mpsc::channel(64);
    let outputs = Outputs::advertise(context.clone(), &setup.outputs)?;
    let inputs = Inputs::subscribe(context, setup.inputs, sender.clone())?;
    link::send(&mut to_simulator, &FromBridge::Ready)?;

    let mut publishing = spawn_blocking(move || outputs.publish_all(from_simulator, &sender));
    let mut listening = spawn_blocking(move || inputs.listen());
    let result = loop {
        tokio::select! {
            Some(frame) = frames.recv() => if link::send(&mut to_simulator, &frame).is_err() {
                break Ok(());
            },
            ended = &mut publishing => break ended?,
            ended = &mut listening => break ended?,
        }
    };
    // Both threads watch their channel, and the runtime waits for them.
    _ = to_simulator.shutdown(std::net::Shutdown::Both);
    result
}
