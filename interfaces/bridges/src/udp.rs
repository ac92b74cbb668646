//! A UDP socket that never waits.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

use crate::DropCounts;

/// Taken at one time. A flood must not keep the simulation from going on.
const MOST_DATAGRAMS: usize = 64;
const LARGEST_DATAGRAM: usize = 65_536;

/// One end of a link.
pub struct UdpPort {
    socket: UdpSocket,
    address: SocketAddr,
    buffer: Vec<u8>,
}

impl UdpPort {
    /// Listens at an address, which may be that of a multicast group.
    pub fn listen(address: SocketAddr) -> io::Result<Self> {
        let socket = UdpSocket::bind(address)?;
        match address.ip() {
            IpAddr::V4(group) if group.is_multicast() => {
                socket.join_multicast_v4(&group, &Ipv4Addr::UNSPECIFIED)?
            }
            IpAddr::V6(group) if group.is_multicast() => socket.join_multicast_v6(&group, 0)?,
            _ => {}
        }
        socket.set_nonblocking(true)?;
        Ok(Self { address: socket.local_addr()?, socket, buffer: vec![0; LARGEST_DATAGRAM] })
    }

    /// Takes any free port from which a peer can be reached. For a peer on loopback, it is on loopback.
    pub fn towards(peer: SocketAddr) -> io::Result<Self> {
        let own: IpAddr = match (peer.is_ipv4(), peer.ip().is_loopback()) {
            (true, true) => Ipv4Addr::LOCALHOST.into(),
            (true, false) => Ipv4Addr::UNSPECIFIED.into(),
            (false, true) => Ipv6Addr::LOCALHOST.into(),
            (false, false) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let port = Self::listen((own, 0).into())?;
        port.socket.set_broadcast(true)?;
        Ok(port)
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Sends a datagram, or counts that it could not.
    pub fn send(&self, datagram: &[u8], to: SocketAddr, tally: &mut DropCounts) {
        if self.socket.send_to(datagram, to).is_err() {
            tally.count("a datagram could not be sent; check the address and the route to it");
        }
    }

    /// The datagrams that have come, each with its sender.
    pub fn receive(&mut self) -> Vec<(Vec<u8>, SocketAddr)> {
        let next = || {
            let (length, sender) = self.socket.recv_from(&mut self.buffer).ok()?;
            Some((self.buffer[..length].to_vec(), sender))
        };
        std::iter::from_fn(next).take(MOST_DATAGRAMS).collect()
    }
}
