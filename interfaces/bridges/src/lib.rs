//! Carriers between the simulator and a stack under test. They move messages, and know nothing of their meaning.
//!
//! Beside them are the links to other systems, over UDP: [`dis`], [`flightgear`] and [`stanag`]. None of those ever waits.

pub mod dis;
mod drop_counts;
mod earth;
mod fast_dds;
pub mod flightgear;
mod ros2;
mod rosbridge;
pub mod stanag;
mod udp;

use std::time::Duration;

use bridge_protocol::{FromBridge, ToBridge};
pub use drop_counts::DropCounts;
pub use earth::{EarthFrame, GeodeticState};
pub use ros2::Ros2Bridge;
pub use rosbridge::RosbridgeServer;
pub use udp::UdpPort;

/// A way to the stack. Nothing that the stack or the carrier does can hang the caller.
pub trait StackTransport {
    /// What it is, and what it can do.
    fn greeting(&self) -> &bridge_protocol::BridgeHello;

    /// Passes a frame on.
    fn send(&mut self, frame: ToBridge) -> Result<(), Error>;

    /// The next frame, if one comes within this time.
    fn receive(&mut self, wait: Duration) -> Result<Option<FromBridge>, Error>;
}

/// Why there is no working carrier.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The ROS 2 bridge has not been built.
    #[error(
        "fieldtrial-ros2 is neither beside fieldtrial nor on PATH. Build it with `make ros` in fieldtrial's source \
         folder, with your ROS 2 sourced; with none sourced, that sets up a private one. \
         docs/install.md has other ways, and --rosbridge needs no ROS"
    )]
    Missing,
    /// It ended before it was ready.
    #[error(
        "fieldtrial-ros2 could not start: {0}. Source the ROS 2 that it was built against \
         (the private one with `. target/ros/setup.bash`), or build it again with `make ros`"
    )]
    CannotStart(String),
    /// It ended.
    #[error("the ROS 2 bridge died: {0}")]
    Died(String),
    /// It stopped answering.
    #[error("the ROS 2 bridge hung for {} s", .0.as_secs())]
    Hung(Duration),
    /// The rosbridge server could not have its port.
    #[error("rosbridge cannot listen on {0}: {1}. Give --rosbridge another address or port")]
    CannotListen(std::net::SocketAddr, std::io::Error),
}
