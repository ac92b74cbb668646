//! The publishers and subscribers of the other nodes.

use bridge_protocol::{BridgeSetup, GraphEndpoint};
use r2r::Node;

use crate::observer::{GraphObserver, endpoint};
use crate::{NODE, Result};

/// Every node has these.
const COMMONPLACE: [&str; 2] = ["/rosout", "/parameter_events"];

pub struct RosGraph {
    setup: BridgeSetup,
    observer: GraphObserver,
}

impl RosGraph {
    pub fn new(setup: BridgeSetup) -> Result<Self> {
        Ok(Self { setup, observer: GraphObserver::new()? })
    }

    /// In a fixed order. Subscribers to the simulator's inputs are left out, since its own are among them.
    pub fn look(&self, node: &Node) -> Result<Vec<GraphEndpoint>> {
        let mut endpoints = Vec::new();
        for topic in self.observer.topics()?.iter().filter(|topic| !COMMONPLACE.contains(&topic.as_str())) {
            // Programs that are not ROS can have topics whose names it refuses.
            let mut publishers = node.get_publishers_info_by_topic(topic, false).unwrap_or_default();
            // Another simulator's node has the same name, so only one is ours.
            let own = publishers.iter().position(|it| it.node_name == NODE);
            own.filter(|_| self.setup.outputs.iter().any(|it| it.topic == *topic))
                .map(|own| publishers.remove(own));
            endpoints.extend(
                publishers
                    .into_iter()
                    .map(|it| endpoint(topic, true, it.topic_type, &it.node_name, &it.qos_profile)),
            );
            if self.setup.inputs.iter().all(|input| input.topic != *topic) {
                endpoints.extend(self.observer.subscribers(topic));
            }
        }
        endpoints.sort();
        Ok(endpoints)
    }
}
