//! Choosing and starting the way to the stack.

use std::net::SocketAddr;

use bridge_protocol::{BridgeSetup, Qos};
use bridges::{Ros2Bridge, RosbridgeServer, StackTransport};
use config::InputError;
use messages::MessageSchema;
use record::RunFolder;
use ros_topics::{RosInterface, TopicPurpose};
use scenario::Scenario;

use super::nav2;
use super::services::SERVICES;
use crate::InvalidRun;
use crate::arguments::address;

/// Whether the stack is reached over ROS 2 or over rosbridge.
#[derive(Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct TransportArgs {
    /// Serve rosbridge v2 over WebSocket in place of ROS 2, on a port of this machine or at ADDRESS:PORT
    #[arg(long, value_name = "[ADDRESS:]PORT", num_args = 0..=1, default_missing_value = "9090", value_parser = address)]
    pub rosbridge: Option<SocketAddr>,
    /// Let web pages from this origin use rosbridge, such as http://localhost:8000
    #[arg(long = "allow-origin", value_name = "ORIGIN", requires = "rosbridge")]
    pub origins: Vec<String>,
}

/// With the variables that tell a stack where to find it.
type StartedTransport = (Box<dyn StackTransport>, Vec<(&'static str, String)>);

impl TransportArgs {
    pub(super) fn is_chosen(&self) -> bool {
        self.rosbridge.is_some()
    }

    pub(super) fn check(&self, scenario: &Scenario) -> Result<(), InputError> {
        match self.rosbridge {
            Some(_) if !scenario.needs_ros() => {
                Err(InputError::new("--rosbridge is given, but nothing outside takes part")
                    .help(format!("add --set vehicles.{}.driver=ros", scenario.vehicles[0].name)))
            }
            Some(_) if scenario.ros.goals.is_action() => {
                Err(InputError::new("this rosbridge server carries no actions")
                    .help("set `ros.goals` to goal_pose"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn start(
        &self,
        interface: &RosInterface,
        folder: &RunFolder,
    ) -> Result<StartedTransport, InvalidRun> {
        if let Some(address) = self.rosbridge {
            let inputs = interface.inputs.iter().flat_map(|input| input.types.iter().copied());
            let schemas: Vec<MessageSchema> = interface
                .topics
                .iter()
                .map(|topic| topic.schema)
                .chain(inputs)
                .chain(ros_topics::RECORDED_TYPES)
                .collect();
            let origins = self.origins.iter().map(|origin| origin.trim_end_matches('/').into()).collect();
            let server = RosbridgeServer::start(setup(interface), schemas, address, origins)?;
            let url = format!("ws://{}", server.address());
            tracing::info!("rosbridge is at {url}");
            return Ok((Box::new(server), vec![("FIELDTRIAL_ROSBRIDGE", url)]));
        }
        let bridge = Ros2Bridge::start(&setup(interface), &folder.bridge_log())?;
        if bridge.greeting().missing.iter().any(|missing| missing.starts_with("nav2_msgs/action/")) {
            Err(
                "the ROS 2 bridge was built without nav2_msgs: install that and run `make ros` again, or set `ros.goals` to goal_pose",
            )?;
        }
        Ok((Box::new(bridge), Vec::new()))
    }
}

/// An interface, as a carrier is told of it.
pub fn setup(interface: &RosInterface) -> BridgeSetup {
    let outputs = interface.topics.iter().map(|topic| bridge_protocol::OutputTopic {
        topic: topic.name.clone(),
        message_type: topic.schema.message_type.into(),
        qos: Qos { is_reliable: topic.is_reliable, is_latched: topic.is_latched },
        depth: topic.depth,
    });
    let inputs = interface.inputs.iter().map(|input| bridge_protocol::InputTopic {
        topic: input.topic.clone(),
        types: input.types.iter().map(|schema| schema.message_type.into()).collect(),
        is_barrier: input.purpose == TopicPurpose::StepDone,
    });
    let is_no_input = |topic: &&String| interface.inputs.iter().all(|input| input.topic != **topic);
    BridgeSetup {
        outputs: outputs.collect(),
        inputs: inputs.collect(),
        services: SERVICES
            .iter()
            .map(|it| (format!("/fieldtrial/{}", it.name), it.service_type.into()))
            .collect(),
        clients: interface.goals.clients.iter().map(nav2::actions).collect(),
        recorded: interface.recorded.names.iter().filter(is_no_input).cloned().collect(),
    }
}
