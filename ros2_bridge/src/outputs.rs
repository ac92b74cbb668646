//! From the simulator to ROS 2.

use std::io::BufReader;
use std::os::unix::net::UnixStream;
use std::time::Instant;

use bridges::link::{self, FromBridge, Output, Publish};
use r2r::{Context, Node, PublisherUntyped, QosProfile};
use tokio::sync::mpsc::Sender;

use crate::{GRAPH_INTERVAL, Result};

pub struct Outputs {
    publishers: Vec<PublisherUntyped>,
    /// The publishers live as long as this does.
    _node: Node,
}

impl Outputs {
    /// Publishers are reliable, which serves both kinds of subscriber. Their queues are bounded, so that a
    /// slow subscriber loses messages and holds nothing up.
    pub fn advertise(context: Context, outputs: &[Output]) -> Result<Self> {
        let mut node = Node::create(context, "fieldtrial", "")?;
        let publishers = outputs.iter().map(|output| {
            let qos = match output.is_latched {
                true => QosProfile::default().reliable().transient_local().keep_last(1),
                false => QosProfile::default().reliable().volatile().keep_last(20),
            };
            node.create_publisher_untyped(&output.topic, &output.message_type, qos).map_err(|error| {
                format!("cannot publish {} on {}: {error}", output.message_type, output.topic).into()
            })
        });
        Ok(Self { publishers: publishers.collect::<Result<_>>()?, _node: node })
    }

    /// Publishes what the simulator sends, until it hangs up, and tells it which topics are listened to.
    pub fn publish_all(self, simulator: UnixStream, to_simulator: &Sender<FromBridge>) -> Result {
        let mut simulator = BufReader::new(simulator);
        let (mut subscribed, mut next_look) = (Vec::new(), Instant::now());
        while let Ok(Publish { output, bytes }) = link::receive(&mut simulator) {
            self.publishers.get(output).ok_or("the simulator named an unknown topic")?.publish_raw(&bytes)?;
            if Instant::now() >= next_look {
                next_look = Instant::now() + GRAPH_INTERVAL;
                let counts =
                    self.publishers.iter().map(PublisherUntyped::get_inter_process_subscription_count);
                let now: Vec<bool> = counts.map(|count| count.is_ok_and(|count| count > 0)).collect();
                // Waiting for room here could leave each side waiting for the other.
                if now != subscribed && to_simulator.try_send(FromBridge::Subscribed(now.clone())).is_ok() {
                    subscribed = now;
                }
            }
        }
        Ok(())
    }
}
