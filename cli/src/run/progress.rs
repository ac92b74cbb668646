//! The progress bar, which shows only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use record::Sink;
use sim_node::Simulation;
use world::Schedule;

const STEPS: f64 = 1000.0;

pub struct Progress(ProgressBar);

impl Progress {
    pub fn start() -> Self {
        let style = ProgressStyle::with_template("{bar:40.cyan/blue} {percent:>3}%  {msg}")
            .expect("the template is valid");
        Self(ProgressBar::new(STEPS as u64).with_style(style).with_finish(ProgressFinish::AndClear))
    }

    pub fn show(&self, simulation: &Simulation<impl Sink>) {
        if Schedule::hertz(5.0).is_due(simulation.tick()) {
            let time = simulation.tick().seconds();
            self.0.set_position((simulation.share_done() * STEPS) as u64);
            self.0.set_message(format!(
                "{time:.0} s simulated, {:.1} x real time",
                time / self.0.elapsed().as_secs_f64()
            ));
        }
    }
}
