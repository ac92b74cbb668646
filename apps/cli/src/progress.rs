//! The progress bar, which shows only on a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use runtime::ProgressDisplay;
use world::Schedule;

use crate::terminal::Terminal;

const STEPS: f64 = 1000.0;

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40.cyan/blue} {percent:>3}%  {msg}")
        .expect("the template is valid");
    ProgressBar::new(STEPS as u64).with_style(style).with_finish(ProgressFinish::AndClear)
}

/// What shows the share of some work that is done. Where there is no terminal, it writes a line for each quarter.
pub fn of_share(work: &'static str, terminal: Terminal) -> impl FnMut(f64) {
    let (bar, mut quarters) = (new_bar().with_message(work), None);
    move |share| {
        bar.set_position((share * STEPS) as u64);
        let done = (4.0 * share) as u32;
        if bar.is_hidden() && quarters.replace(done) != Some(done) {
            terminal.note(format_args!("{work}: {} %", 25 * done));
        }
    }
}

pub fn start_bar() -> ProgressDisplay {
    let bar = new_bar();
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
