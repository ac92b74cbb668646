//! `fieldtrial log`, and the arguments that say how a log is read.

use std::path::{Path, PathBuf};

use ::console::Style;
use config::InputError;
use field_logs::{FieldLog, Role, TopicChoice, TopicSummary};
use serde_json::json;

use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show its topics, its length, and the distance that was driven
    Info {
        /// A folder of rosbag2, a .mcap, .db3 or .bag file, or a table
        log: PathBuf,
        #[command(flatten)]
        reading: LogArgs,
    },
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading a log")]
pub struct LogArgs {
    /// The topic of the vehicle's pose or odometry, or `none` [default: the only one]
    #[arg(long, value_name = "TOPIC")]
    pose_topic: Option<String>,
    /// The same for its satellite fixes
    #[arg(long, value_name = "TOPIC")]
    fix_topic: Option<String>,
    /// The same for the twists that it was given
    #[arg(long, value_name = "TOPIC")]
    command_topic: Option<String>,
    /// The same for its IMU
    #[arg(long, value_name = "TOPIC")]
    imu_topic: Option<String>,
    /// Which column of a table is which, such as t=Zeit
    #[arg(long = "column", value_name = "NAME=HEADING", value_parser = column)]
    columns: Vec<(String, String)>,
}

fn column(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, heading)| (name.trim().into(), heading.trim().into()))
        .ok_or("write it like t=Zeit")
}

impl LogArgs {
    pub fn read(&self, path: &Path) -> Result<FieldLog, InputError> {
        FieldLog::read(path, &self.columns)
    }

    pub fn topics(&self) -> TopicChoice {
        TopicChoice(
            [&self.pose_topic, &self.fix_topic, &self.command_topic, &self.imu_topic].map(Clone::clone),
        )
    }

    pub fn is_given(&self) -> bool {
        !self.columns.is_empty() || self.topics().0.iter().any(Option::is_some)
    }
}

pub fn execute(Command::Info { log: path, reading }: &Command, terminal: Terminal) -> CommandResult {
    let (log, choice) = (reading.read(path)?, reading.topics());
    let mut warnings = log.warnings.clone();
    let (mut settled, mut chosen, mut candidates) =
        (Vec::new(), serde_json::Map::new(), serde_json::Map::new());
    let mut roles = String::new();
    for role in Role::ALL {
        let (topic, told) = match log.topic(role, &choice) {
            Err(error) if choice.0[role as usize].is_some() => Err(error)?,
            Err(_) => (
                None,
                format!("one of {}; choose with --{}-topic", log.candidates(role).join(", "), role.name()),
            ),
            Ok(topic) => {
                settled.push(role);
                (topic, topic.unwrap_or("none").into())
            }
        };
        roles += &format!("\n{:<9} {}", role.name(), reports::kit::one_line(&told));
        chosen.insert(role.name().into(), json!(topic));
        candidates.insert(role.name().into(), json!(log.candidates(role)));
    }
    let drive = log.drive(&settled, &choice)?;
    let track = drive.track_of([f64::MIN, f64::MAX]).filter(|_| drive.pieces.is_empty());
    let distance = track.as_ref().map(field_logs::Track::distance).or_else(|| drive.distance());
    warnings.extend(track.iter().flat_map(|track| track.notes.clone()));
    warnings.iter().for_each(|warning| terminal.warn(warning));

    let row = |topic: &TopicSummary| {
        let rate = topic
            .stamp_span_s
            .filter(|span| *span > 0.0)
            .map(|span| format!("{:.1} Hz", (topic.count - 1) as f64 / span));
        let role = topic.role.map_or("", Role::name).into();
        (
            [
                topic.name.clone(),
                topic.message_type.clone(),
                topic.count.to_string(),
                rate.unwrap_or_default(),
                role,
            ],
            Style::new(),
        )
    };
    let table =
        reports::kit::table(["Topic", "Type", "Messages", "Rate", "Can be"], log.topics().map(row).collect());
    let driven =
        distance.map_or("no distance is known".into(), |distance| format!("{distance:.1} m were driven"));
    terminal.result(
        &json!({
            "format": log.format, "start_ns": log.start_ns, "duration_s": log.duration, "cut_off": log.is_cut_off,
            "distance_m": distance, "track_from": track.map(|track| track.source),
            "first_fix": drive.fixes.values.first().map(|fix| fix.place),
            "chosen": chosen, "candidates": candidates, "topics": log.topics().collect::<Vec<_>>(), "warnings": warnings,
        }),
        format_args!("{} of {:.1} s, in which {driven}\n\n{table}\n{roles}", log.format, log.duration),
    );
    Ok(ExitStatus::Passed)
}
