//! The progress bar, which shows only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use runtime::ProgressDisplay;
use world::Schedule;

const STEPS: f64 = 1000.0;

pub fn start_bar() -> ProgressDisplay {
    let style = ProgressStyle::with_template("{bar:40.cyan/blue} {percent:>3}%  {msg}")
        .expect("the template is valid");
    let bar = ProgressBar::new(STEPS as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    Box::new(move |simulation| {
        if Schedule::hertz(5.0).is_due(simulation.tick()) {
            let time = simulation.tick().seconds();
            bar.set_position((simulation.share_done() * STEPS) as u64);
            bar.set_message(format!(
                "{time:.0} s simulated, {:.1} x real time",
                time / bar.elapsed().as_secs_f64()
            ));
        }
    })
}
