//! A rosbridge v2 server: the same topics and services over WebSocket, with no ROS.

mod connection;
mod protocol;
mod router;
mod send_queue;

use std::net::{SocketAddr, TcpListener};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use bridge_protocol::{BridgeHello, BridgeSetup, FromBridge, GraphEndpoint, ToBridge};
use messages::MessageSchema;

use self::router::MessageRouter;
use crate::{Error, StackTransport};

/// Frames that may wait to be taken. Beyond this, clients wait.
const QUEUE_LENGTH: usize = 256;

/// A running server. Dropping it hangs up on its clients.
pub struct RosbridgeServer {
    hub: Arc<MessageRouter>,
    incoming: Receiver<FromBridge>,
    address: SocketAddr,
    greeting: BridgeHello,
    graph: Vec<GraphEndpoint>,
    next_beat: Instant,
}

impl RosbridgeServer {
    /// `schemas` has every type in the set-up. Web pages are let in only from `origins`.
    pub fn start(
        setup: BridgeSetup,
        schemas: Vec<MessageSchema>,
        address: SocketAddr,
        origins: Vec<String>,
    ) -> Result<Self, Error> {
        let listen = || {
            let listener = TcpListener::bind(address)?;
            listener.set_nonblocking(true)?;
            Ok((listener.local_addr()?, listener))
        };
        let (address, listener) = listen().map_err(|error| Error::CannotListen(address, error))?;
        let (to_simulator, incoming) = mpsc::sync_channel(QUEUE_LENGTH);
        let hub = Arc::new(MessageRouter::new(setup, schemas, origins, to_simulator));
        let weak = Arc::downgrade(&hub);
        thread::spawn(move || accept(&listener, &weak));
        let greeting = BridgeHello { name: "rosbridge".into(), missing: Vec::new() };
        Ok(Self { hub, incoming, address, greeting, graph: Vec::new(), next_beat: Instant::now() })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

fn accept(listener: &TcpListener, hub: &Weak<MessageRouter>) {
    const MOST_CLIENTS: usize = 64;
    while let Some(hub) = hub.upgrade() {
        match listener.accept() {
            // Each connection holds the hub once.
            Ok((stream, peer)) if Arc::strong_count(&hub) <= MOST_CLIENTS + 1 => {
                thread::spawn(move || connection::serve(stream, peer, &hub));
            }
            _ => thread::sleep(bridge_protocol::BEAT / 5),
        }
    }
}

impl StackTransport for RosbridgeServer {
    fn greeting(&self) -> &BridgeHello {
        &self.greeting
    }

    fn send(&mut self, frame: ToBridge) -> Result<(), Error> {
        match frame {
            ToBridge::Publish { output, bytes } => self.hub.publish(output, bytes.into_vec()),
            ToBridge::Reply { call, response } => self.hub.reply(call, &response),
            ToBridge::Goal { .. } => {}
        }
        Ok(())
    }

    fn receive(&mut self, wait: Duration) -> Result<Option<FromBridge>, Error> {
        if Instant::now() < self.next_beat {
            return Ok(self.incoming.recv_timeout(wait).ok());
        }
        self.next_beat = Instant::now() + bridge_protocol::BEAT;
        let before = std::mem::replace(&mut self.graph, self.hub.graph());
        Ok(Some(FromBridge::Beat((before != self.graph).then(|| self.graph.clone()))))
    }
}

impl Drop for RosbridgeServer {
    fn drop(&mut self) {
        self.hub.disconnect();
    }
}
