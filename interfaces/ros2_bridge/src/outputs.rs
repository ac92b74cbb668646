//! From the simulator to ROS 2.

use bridge_protocol::OutputTopic;
use r2r::{Node, PublisherUntyped, QosProfile};

use crate::Result;

/// There is none for a type that this ROS 2 lacks.
pub struct Publishers(Vec<Option<PublisherUntyped>>);

impl Publishers {
    /// Queues are bounded, so that a slow subscriber loses messages and holds nothing up.
    pub fn advertise(
        node: &mut Node,
        outputs: &[OutputTopic],
        mut is_known: impl FnMut(&String) -> bool,
    ) -> Result<Self> {
        let publishers = outputs.iter().map(|OutputTopic { topic, message_type, qos, depth }| {
            let profile = QosProfile::default().keep_last((*depth).into());
            let profile = if qos.is_reliable { profile.reliable() } else { profile.best_effort() };
            let profile = if qos.is_latched { profile.transient_local() } else { profile.volatile() };
            let publisher =
                is_known(message_type).then(|| node.create_publisher_untyped(topic, message_type, profile));
            publisher
                .transpose()
                .map_err(|error| format!("cannot publish {message_type} on {topic}: {error}").into())
        });
        publishers.collect::<Result<_>>().map(Self)
    }

    pub fn publish(&self, output: usize, cdr: &[u8]) -> Result {
        let publisher = self.0.get(output).ok_or("the simulator named an unknown topic")?;
        Ok(publisher.iter().try_for_each(|publisher| publisher.publish_raw(cdr))?)
    }
}
