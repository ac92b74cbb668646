//! Values as users type them on a command line.

use std::net::{Ipv4Addr, SocketAddr};

use config::InputError;
use config::units::TIME;

/// Parses a time such as `90`, `90s` or `1.5 min`.
pub fn seconds(text: &str) -> Result<f64, InputError> {
    TIME.parse(text, 0.0..=1e8)
}

/// Parses a port on loopback, or an address and a port.
pub fn address(text: &str) -> Result<SocketAddr, InputError> {
    let on_loopback =
        text.trim_start_matches("localhost:").parse().map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    on_loopback
        .or(text.parse())
        .map_err(|_| InputError::new("this is no address").help("give a port, or as in 0.0.0.0:9090"))
}
