//! `fieldtrial bench campaign`: how short runs scale with workers, and what many of them do to memory.

use std::path::Path;
use std::time::Instant;

use campaigns::{CampaignFolder, Isolation, Launcher, Loaded, Progress, Reuse, Runner, Shard, Summary};
use config::{Fault, Faults};
use serde_json::json;

use super::{memory_mib, peak_memory_mib};
use crate::console::Console;
use crate::{Outcome, Status};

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

pub fn execute(args: &Args, console: Console) -> Outcome {
    let scratch =
        tempfile::tempdir().map_err(|error| Fault::new(format!("cannot make a folder: {error}")))?;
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
        campaigns::forms::write(&Summary::read(&out)?, &CampaignFolder::at(&out))?;
        let peak = peak_memory_mib().unwrap_or(f64::NAN);
        let steps: Vec<String> =
            memory.iter().map(|(runs, mib)| format!("{mib:.1} MiB after {runs} runs")).collect();
        text += &format!("\nMemory: {}, and {peak:.1} MiB at the most, with the reports.", steps.join(", "));
        document["memory_mib_by_runs"] = json!(memory);
        document["peak_memory_mib"] = json!(peak);
    }
    console.result(&document, text);
    Ok(Status::Passed)
}

/// The seconds that the runs took, each on one thread.
fn run(folder: &Path, runs: usize, workers: usize, mut watch: impl FnMut(Progress)) -> Result<f64, Faults> {
    let (file, out, program) =
        (folder.join("bench.yaml"), CampaignFolder::at(&folder.join("out")), crate::campaign::program()?);
    std::fs::write(&file, CAMPAIGN).map_err(record::Error::at(&file))?;
    let loaded = Loaded::read(&file, &[format!("sampling={{latin_hypercube: {runs}}}")], &program)?;
    let launcher = Launcher::new(&loaded.campaign.design, folder, &program, Isolation::Namespaces, 1)?;
    let mut runner =
        Runner::open(&loaded, &out, Shard::WHOLE, Reuse { overwrite: true, ..Reuse::default() })?;
    let started = Instant::now();
    runner.run(&launcher, workers, &mut watch)?;
    match runner.progress() {
        Progress { invalid: 0, .. } => Ok(started.elapsed().as_secs_f64()),
        Progress { invalid, .. } => {
            Err(Fault::new(format!("{invalid} of the benchmark's runs were invalid")))?
        }
    }
}

fn load_average() -> String {
    let averages = std::fs::read_to_string("/proc/loadavg").unwrap_or_default();
    averages.split(' ').next().unwrap_or_default().into()
}
