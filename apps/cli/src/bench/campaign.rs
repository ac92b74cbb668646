//! `fieldtrial bench campaign`: how short runs scale with workers, and what many of them do to memory.

use std::path::Path;
use std::time::Instant;

use campaigns::{
    CampaignFolder, CampaignProgress, CampaignRunner, CampaignSummary, LoadedCampaign, NetworkIsolation,
    ReusePolicy, RunLauncher, Shard,
};
use config::{InputError, InputErrors};
use serde_json::json;

use super::{memory_mib, peak_memory_mib};
use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

const CAMPAIGN: &str = "
version: 1
missions: [first_drive]
set:
  site.generate.size: [100 m, 100 m]
  vehicles.ugv.sensors: []
  vehicles.ugv.route: [[-40, 0], [40, 0]]
parameters:
  vehicles.ugv.speed: {between: [15 km/h, 30 km/h]}
";
const TIMED_RUNS: usize = 40;
const ROUNDS: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    /// How many runs to watch memory over; 0 leaves that out
    #[arg(long, value_name = "N", default_value_t = 1000)]
    runs: usize,
}

pub fn execute(args: &Args, terminal: Terminal) -> CommandResult {
    let scratch =
        tempfile::tempdir().map_err(|error| InputError::new(format!("cannot make a folder: {error}")))?;
    let (folder, load) = (scratch.path(), load_average());
    // In turn, so that a change in the machine's load falls on both.
    let mut seconds = [Vec::new(), Vec::new()];
    for workers in [1, 2].repeat(ROUNDS) {
        seconds[workers - 1].push(run(folder, TIMED_RUNS, workers, |_| ())?);
    }
    let [one, two] = seconds.map(|mut seconds| {
        seconds.sort_by(f64::total_cmp);
        TIMED_RUNS as f64 / seconds[ROUNDS / 2]
    });
    let mut text = format!(
        "Runs a second, the median of {ROUNDS} times {TIMED_RUNS}: {one:.1} with one worker and {two:.1} with two, \
         which is {:.2} times. The load before was {load}.",
        two / one
    );
    let mut document = json!({ "runs_per_s": [one, two], "speed_up": two / one, "load_before": load });

    if args.runs > 0 {
        let mut memory = Vec::new();
        run(folder, args.runs, 2, |progress| {
            if [args.runs / 10, args.runs / 2, args.runs].contains(&progress.done()) {
                memory.extend(memory_mib("VmRSS:").map(|mib| (progress.done(), mib)));
            }
        })?;
        let out = folder.join("out");
        campaigns::output::write(&CampaignSummary::read(&out)?, &CampaignFolder::at(&out))?;
        let peak = peak_memory_mib().unwrap_or(f64::NAN);
        let steps: Vec<String> =
            memory.iter().map(|(runs, mib)| format!("{mib:.1} MiB after {runs} runs")).collect();
        text += &format!("\nMemory: {}, and {peak:.1} MiB at the most, with the reports.", steps.join(", "));
        document["memory_mib_by_runs"] = json!(memory);
        document["peak_memory_mib"] = json!(peak);
    }
    terminal.result(&document, text);
    Ok(ExitStatus::Passed)
}

/// The seconds that the runs took, each on one thread.
fn run(
    folder: &Path,
    runs: usize,
    workers: usize,
    mut watch: impl FnMut(CampaignProgress),
) -> Result<f64, InputErrors> {
    let (file, out, program) =
        (folder.join("bench.yaml"), CampaignFolder::at(&folder.join("out")), crate::host::program()?);
    std::fs::write(&file, CAMPAIGN).map_err(record::Error::at(&file))?;
    let loaded = LoadedCampaign::read(&file, &[format!("sampling={{latin_hypercube: {runs}}}")], &program)?;
    let launcher =
        RunLauncher::new(&loaded.campaign.design, folder, &program, NetworkIsolation::Namespaces, 1)?;
    let mut runner = CampaignRunner::open(
        &loaded,
        &out,
        Shard::WHOLE,
        ReusePolicy { overwrite: true, ..ReusePolicy::default() },
    )?;
    let started = Instant::now();
    runner.run(&launcher, workers, &mut watch)?;
    match runner.progress() {
        CampaignProgress { invalid: 0, .. } => Ok(started.elapsed().as_secs_f64()),
        CampaignProgress { invalid, .. } => {
            Err(InputError::new(format!("{invalid} of the benchmark's runs were invalid")))?
        }
    }
}

fn load_average() -> String {
    let averages = std::fs::read_to_string("/proc/loadavg").unwrap_or_default();
    averages.split(' ').next().unwrap_or_default().into()
}
