//! From the simulator to ROS 2.

use std::io::BufReader;
use std::os::unix::net::UnixStream;

use bridges::link::{self, Output, Publish};
use r2r::{Context, Node, PublisherUntyped, QosProfile};

use crate::Result;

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

    /// Publishes what the simulator sends, until it hangs up.
    pub fn publish_all(self, simulator: UnixStream) -> Result {
        let mut simulator = BufReader::new(simulator);
        while let Ok(Publish { output, bytes }) = link::receive(&mut simulator) {
            self.publishers.get(output).ok_or("the simulator named an unknown topic")?.publish_raw(&bytes)?;
        }
        Ok(())
    }
}
