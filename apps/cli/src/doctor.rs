//! `fieldtrial doctor`.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Instant;

use bridge_protocol::{BridgeSetup, FromBridge, GraphEndpoint, InputTopic};
use bridges::{Ros2Bridge, StackTransport};
use config::InputError;
use ros_topics::RosInterface;
use runtime::GraphDiagnosis;
use runtime::arguments::seconds;
use serde::Serialize;
use serde_json::json;

use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

/// One type of each package, and what is lost without it.
const PACKAGES: [(&str, &str); 6] = [
    ("tf2_msgs/msg/TFMessage", "tf"),
    ("visualization_msgs/msg/MarkerArray", "markers for RViz"),
    ("ackermann_msgs/msg/AckermannDrive", "cmd_ackermann"),
    ("vision_msgs/msg/Detection3DArray", "reports as detections"),
    ("nav2_msgs/action/NavigateToPose", "goals and speed limits for Nav2"),
    ("simulation_interfaces/msg/Result", "its services; the plain ones stay"),
];

#[derive(clap::Args)]
pub struct Args {
    /// A mission to check the running stack against
    mission: Option<PathBuf>,
    /// Change a key of the mission, such as vehicles.ugv.driver=ros
    #[arg(long = "set", value_name = "PATH=VALUE", requires = "mission")]
    settings: Vec<String>,
    /// How long to listen for other nodes
    #[arg(long, value_name = "T", default_value = "4s", value_parser = seconds)]
    listen: f64,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Severity {
    Ok,
    Note,
    Fault,
}

type Diagnostic = (Severity, String);

pub fn execute(args: &Args, terminal: Terminal) -> CommandResult {
    let mission = args.mission.as_ref().map(|path| missions::load(path, &args.settings)).transpose()?;
    let wanted = mission.as_ref().map(RosInterface::new).transpose()?.as_ref().map(runtime::setup);
    let log = tempfile::NamedTempFile::new().map_err(|error| {
        InputError::new(format!("cannot make a temporary file: {error}"))
            .help("set TMPDIR to a folder that can be written")
    })?;

    let mut findings = environment();
    if let Some(mission) = mission.filter(|mission| !mission.needs_ros()) {
        let mend = format!("add --set vehicles.{}.driver=ros", mission.vehicles[0].name);
        findings.push((Severity::Fault, format!("the mission has no part for a stack; {mend}")));
    }
    let seen = Ros2Bridge::start(&probe(), log.path())
        .and_then(|mut bridge| Ok((look(&mut bridge, args.listen)?, bridge)));
    match seen {
        Ok((graph, bridge)) => {
            findings.extend(abilities(&bridge));
            findings.extend(network(&graph, wanted.as_ref(), &bridge.greeting().missing));
        }
        Err(error) => findings.push((Severity::Fault, error.to_string())),
    }

    let line = |(grade, text): &Diagnostic| format!("{:<6}{text}", json!(grade).as_str().unwrap_or_default());
    let document: Vec<_> =
        findings.iter().map(|(grade, text)| json!({ "grade": grade, "text": text })).collect();
    terminal
        .result(&json!({ "findings": document }), findings.iter().map(line).collect::<Vec<_>>().join("\n"));
    Ok(if findings.iter().any(|(grade, _)| *grade == Severity::Fault) {
        ExitStatus::Failed
    } else {
        ExitStatus::Passed
    })
}

fn environment() -> Vec<Diagnostic> {
    /// A segment for large messages takes 64 MB, which is all that a container has unless told otherwise.
    const LEAST_SHARED_MEMORY: u64 = 128 << 20;
    let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
    let settings = [
        "ROS_DOMAIN_ID",
        "RMW_IMPLEMENTATION",
        "ROS_AUTOMATIC_DISCOVERY_RANGE",
        "ROS_LOCALHOST_ONLY",
        "ROS_DISCOVERY_SERVER",
    ];
    let set: Vec<_> =
        settings.iter().filter_map(|name| Some(format!("{name}={}", variable(name)?))).collect();
    let mut findings = vec![
        variable("ROS_DISTRO")
            .map_or((Severity::Note, "no ROS 2 is sourced; --rosbridge works without one".into()), |name| {
                (Severity::Ok, format!("ROS 2 {name} is sourced"))
            }),
        (
            Severity::Ok,
            format!(
                "the stack must share these settings: {}",
                if set.is_empty() { "the defaults".into() } else { set.join(", ") }
            ),
        ),
    ];
    let free = rustix::fs::statvfs("/dev/shm").map(|room| room.f_bavail * room.f_frsize);
    if let Some(free) = free.ok().filter(|free| *free < LEAST_SHARED_MEMORY) {
        findings.push((
            Severity::Note,
            format!("/dev/shm has only {} MB free, which may lose clouds and images", free >> 20),
        ));
    }
    findings
}

/// It publishes nothing, so that it cannot disturb a run that is under way.
fn probe() -> BridgeSetup {
    let (actions, messages): (Vec<_>, Vec<_>) =
        PACKAGES.iter().map(|(it, _)| it.to_string()).partition(|it| it.contains("/action/"));
    BridgeSetup {
        inputs: vec![InputTopic { topic: "/_fieldtrial_doctor".into(), types: messages, is_barrier: false }],
        clients: actions.into_iter().map(|it| vec![("/_fieldtrial_doctor".into(), it)]).collect(),
        ..BridgeSetup::default()
    }
}

fn look(bridge: &mut Ros2Bridge, seconds: f64) -> Result<Vec<GraphEndpoint>, bridges::Error> {
    let (since, mut graph) = (Instant::now(), Vec::new());
    while since.elapsed().as_secs_f64() < seconds {
        if let Some(FromBridge::Beat(Some(latest))) = bridge.receive(bridge_protocol::BEAT)? {
            graph = latest;
        }
    }
    Ok(graph)
}

fn abilities(bridge: &Ros2Bridge) -> Vec<Diagnostic> {
    let greeting = bridge.greeting();
    let lacking = PACKAGES.iter().filter(|(it, _)| greeting.missing.iter().any(|missing| missing == it)).map(
        |(it, loss)| {
            (
                Severity::Note,
                format!(
                    "the bridge was built without {}, and so without {loss}",
                    it.split('/').next().unwrap_or_default()
                ),
            )
        },
    );
    [(Severity::Ok, format!("the bridge starts, and was built for {}", greeting.name))]
        .into_iter()
        .chain(lacking)
        .collect()
}

fn network(graph: &[GraphEndpoint], wanted: Option<&BridgeSetup>, missing: &[String]) -> Vec<Diagnostic> {
    let nodes: BTreeSet<&str> = graph.iter().map(|endpoint| endpoint.node.as_str()).collect();
    let seen = (!nodes.is_empty())
        .then(|| (Severity::Ok, format!("in sight: {}", Vec::from_iter(nodes).join(", "))));
    let Some(setup) = wanted else {
        let clocks = graph.iter().filter(|it| it.is_publisher && it.topic == "/clock");
        let clocks = clocks
            .map(|it| (Severity::Fault, format!("there is another clock: {} publishes /clock", it.node)));
        return [seen.unwrap_or((Severity::Note, "no other node is in sight".into()))]
            .into_iter()
            .chain(clocks)
            .collect();
    };
    let diagnosis = GraphDiagnosis { setup, missing, graph };
    let faults = diagnosis.faults().into_iter().map(|fault| (Severity::Fault, fault));
    seen.into_iter()
        .chain(faults)
        .chain(diagnosis.hints().into_iter().map(|hint| (Severity::Note, hint)))
        .collect()
}
