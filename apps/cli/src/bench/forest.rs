//! The benchmarks that run a whole mission on a generated forest: `bench site` and `bench sensors`.

use std::path::Path;
use std::time::Instant;

use config::InputErrors;
use scenario::Scenario;
use serde_json::json;
use sim_node::Simulation;

use super::{cpu_timed, peak_memory_mib};
use crate::mission_args::ThreadArgs;
use crate::terminal::Terminal;
use crate::{CommandResult, ExitStatus};

const TREES_PER_SQUARE_KM: u32 = 12_500;
const SENSORS: &str = "[{lidar_64: {columns: 2048}}, {depth_camera: {look: plain}}, odometry]";

/// A straight drive through the middle of a square forest.
fn mission(side_km: u32, trees_per_square_km: u32, sensors: &str) -> Result<Scenario, InputErrors> {
    let settings = [
        format!("site.generate.size=[{side_km} km, {side_km} km]"),
        format!("site.margin={side_km} km"),
        format!(
            "site.layers=[{{surface: {{is: forest_floor}}}}, {{trees: {{density: {trees_per_square_km} /km2}}}}, \
             {{clear: {{from: {{line: [[-60, 0], [60, 0]], width: 7 m}}}}}}]"
        ),
        "vehicles.ugv.route=[{x: -50, y: 0}, {x: 50, y: 0}]".into(),
        format!("vehicles.ugv.sensors={sensors}"),
    ];
    missions::load(Path::new("first_drive"), &settings)
}

pub fn site(terminal: Terminal) -> CommandResult {
    let (mut sites, mut text) = (Vec::new(), "Loading a generated forest with 1 m cells:".to_owned());
    for side_km in [1, 2, 4] {
        let (mission, cpu_s) = cpu_timed(|| mission(side_km, TREES_PER_SQUARE_KM, "[]"));
        let (trees, per_area) = (mission?.world.scenery.all().len(), cpu_s / f64::from(side_km * side_km));
        text += &format!(
            "\n  {side_km} x {side_km} km, {trees:6} trees: {cpu_s:5.2} CPU s, or {per_area:.3} for each km2"
        );
        sites.push(json!({ "side_km": side_km, "trees": trees, "cpu_s": cpu_s }));
    }
    text.extend(peak_memory_mib().map(|memory| format!("\nThe whole process took at most {memory:.0} MiB.")));
    terminal.result(&json!({ "sites": sites, "memory_mib": peak_memory_mib() }), text);
    Ok(ExitStatus::Passed)
}

pub fn sensors(terminal: Terminal) -> CommandResult {
    ThreadArgs::default().start()?;
    let mission = mission(1, 20_000, SENSORS)?;
    let started = Instant::now();
    let (simulated, cpu_s) = cpu_timed(|| {
        let mut simulation = Simulation::new(mission.into());
        while simulation.ending().is_none() {
            simulation.step();
        }
        simulation.tick().seconds()
    });
    let (speed, threads) = (simulated / started.elapsed().as_secs_f64(), rayon::current_num_threads());
    let text = format!(
        "A 64 x 2048 LiDAR at 10 Hz and a 672 x 376 coloured depth cloud at 15 Hz, for {simulated:.0} s among 200 trees to the hectare:\n  \
         {speed:.2} times real time on {threads} threads; {:.2} simulated seconds per CPU second",
        simulated / cpu_s
    );
    terminal.result(
        &json!({ "times_real_time": speed, "threads": threads, "sim_s_per_cpu_s": simulated / cpu_s }),
        text,
    );
    Ok(ExitStatus::Passed)
}
