//! One client's WebSocket: who is let in, and the two threads that serve it.

use std::io::{self, Read, Write};
use std::net::{IpAddr, Shutdown, SocketAddr, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use tungstenite::handshake::server::{Callback, ErrorResponse, Request, Response};
use tungstenite::http::{StatusCode, Uri};
use tungstenite::protocol::Role;
use tungstenite::{Message, WebSocket};

use super::router::MessageRouter;
use super::send_queue::{QueuedMessage, SendQueue};

/// A client that neither answers a ping nor reads for this long is gone.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
const PING_INTERVAL: Duration = Duration::from_secs(2);

pub(super) fn serve(stream: TcpStream, peer: SocketAddr, hub: &MessageRouter) -> io::Result<()> {
    stream.set_nonblocking(false)?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(LONGEST_WAIT))?;
    stream.set_write_timeout(Some(LONGEST_WAIT))?;
    let writer = tungstenite::accept_hdr(&stream, WebSocketOriginCheck(hub))
        .map_err(|error| io::Error::other(error.to_string()))?;
    let mut reader = WebSocket::from_raw_socket(SocketReadHalf(&stream), Role::Server, None);
    let outbox = hub.join(peer);
    thread::scope(|scope| {
        scope.spawn(|| {
            _ = write_all(writer, &outbox);
            _ = stream.shutdown(Shutdown::Both);
        });
        while let Ok(frame) = reader.read() {
            match frame {
                Message::Text(text) => {
                    hub.receive_datagram(peer, serde_json::from_str(&text).map_err(|error| error.to_string()))
                }
                Message::Binary(bytes) => hub.receive_datagram(
                    peer,
                    ciborium::from_reader(&*bytes).map_err(|error| error.to_string()),
                ),
                Message::Ping(payload) => outbox.post(Message::Pong(payload)),
                Message::Close(_) => break,
                Message::Pong(_) | Message::Frame(_) => {}
            }
        }
        hub.leave(peer);
        outbox.post(Message::Close(None));
    });
    Ok(())
}

fn write_all(mut socket: WebSocket<&TcpStream>, outbox: &SendQueue) -> tungstenite::Result<()> {
    let mut last_ping = Instant::now();
    loop {
        let frame = outbox.take(PING_INTERVAL).and_then(|letter| match letter {
            QueuedMessage::Publication(publication, compression) => publication.to_frame(compression),
            QueuedMessage::Frame(frame) => Some(frame),
        });
        match frame {
            Some(frame @ Message::Close(_)) => return socket.send(frame),
            Some(frame) => socket.send(frame)?,
            None => {}
        }
        if last_ping.elapsed() >= PING_INTERVAL {
            last_ping = Instant::now();
            socket.send(Message::Ping(Default::default()))?;
        }
    }
}

/// The reader's own answers to pings could land in the middle of a frame of the writer's, so they are dropped.
struct SocketReadHalf<'a>(&'a TcpStream);

impl Read for SocketReadHalf<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for SocketReadHalf<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Any web page can open a WebSocket to this machine. Its browser then says where it is from.
struct WebSocketOriginCheck<'a>(&'a MessageRouter);

impl Callback for WebSocketOriginCheck<'_> {
    fn on_request(self, request: &Request, response: Response) -> Result<Response, ErrorResponse> {
        let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        match header("origin") {
            Some(origin)
                if !self.0.origins.iter().any(|it| it == origin) && !is_own(origin, header("host")) =>
            {
                self.0.notify(format!(
                    "rosbridge refused a web page from {origin:?}; to let it in, add --allow-origin"
                ));
                let mut refusal = ErrorResponse::new(Some("pages from this origin are not let in".into()));
                *refusal.status_mut() = StatusCode::FORBIDDEN;
                Err(refusal)
            }
            _ => Ok(response),
        }
    }
}

/// Some libraries give the server's own address as their origin. A name is not trusted, as anyone can point theirs here.
fn is_own(origin: &str, host: Option<&str>) -> bool {
    let Some(authority) = origin.parse::<Uri>().ok().and_then(|uri| uri.authority().cloned()) else {
        return false;
    };
    let name = authority.host().trim_matches(['[', ']']);
    Some(authority.as_str()) == host && (name == "localhost" || name.parse::<IpAddr>().is_ok())
}
