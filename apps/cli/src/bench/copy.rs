//! `fieldtrial bench copy`: what it costs to copy a simulation that is under way.

use std::hint::black_box;
use std::path::Path;

use serde_json::json;
use sim_node::Simulation;
use world::Tick;

use super::cpu_timed;
use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

pub fn execute(terminal: Terminal) -> CommandResult {
    /// A copy is made at each tick of this time, so some copies hold a picture and a cloud.
    const MEASURED: Tick = Tick(2 * Tick::PER_SECOND);
    const REPEATS: u32 = 10;
    let mut simulation = Simulation::new(missions::load(Path::new("first_drive"), &[])?.into());
    let ((), stepping_s) = cpu_timed(|| (0..10 * MEASURED.0).for_each(|_| simulation.step()));
    let step_ms = 1e3 * stepping_s / (10 * MEASURED.0) as f64;
    let copy_ms = |_| {
        simulation.step();
        let ((), cpu_s) = cpu_timed(|| (0..REPEATS).for_each(|_| drop(black_box(simulation.clone()))));
        1e3 * cpu_s / f64::from(REPEATS)
    };
    let times: Vec<f64> = (0..MEASURED.0).map(copy_ms).collect();
    let (mean, max) =
        (times.iter().sum::<f64>() / times.len() as f64, times.iter().copied().fold(0.0, f64::max));
    terminal.result(
        &json!({ "copy_mean_ms": mean, "copy_max_ms": max, "step_mean_ms": step_ms }),
        format_args!("A copy of first_drive in mid-run takes {mean:.3} ms of CPU time, and at most {max:.3} ms. A step takes {step_ms:.3} ms."),
    );
    Ok(ExitStatus::Passed)
}
