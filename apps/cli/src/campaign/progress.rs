//! Progress and the time left: a bar on a terminal, and now and then a line in a log.

use std::path::Path;
use std::time::{Duration, Instant};

use campaigns::{CampaignProgress, counted};
use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use crate::terminal::Terminal;

const BETWEEN_LINES: Duration = Duration::from_secs(15);

pub struct ProgressMeter {
    bar: ProgressBar,
    terminal: Terminal,
    /// Runs from before a resume say nothing of the pace.
    done_before: usize,
    workers: usize,
    last_line: Instant,
    has_warned: bool,
}

impl ProgressMeter {
    pub fn start(
        progress: CampaignProgress,
        workers: usize,
        folder: &Path,
        needs_resume: bool,
        terminal: Terminal,
    ) -> Self {
        let flag = if needs_resume { " with --resume" } else { "" };
        let (done, due, folder) = (progress.done(), counted(progress.to_come, "run"), folder.display());
        terminal.note(match (done, progress.to_come) {
            (_, 0) => format!("No run is due in {folder}"),
            (0, _) => format!(
                "Making {due}, {workers} at a time, in {folder}. If it stops, the same command goes on{flag}."
            ),
            _ => format!("Going on in {folder}, with {done} done and {due} to come, {workers} at a time"),
        });
        let style =
            ProgressStyle::with_template("{bar:24.cyan/blue} {wide_msg}").expect("the template is valid");
        let bar = ProgressBar::new(1).with_style(style).with_finish(ProgressFinish::AndClear);
        let mut meter =
            Self { bar, terminal, done_before: done, workers, last_line: Instant::now(), has_warned: false };
        meter.show(progress);
        meter
    }

    pub fn show(&mut self, progress: CampaignProgress) {
        let (done, CampaignProgress { passed, failed, invalid, to_come, trouble }) =
            (progress.done(), progress);
        // A slip in the set-up spoils every run, and should not take them all to show.
        if let Some(trouble) = trouble.filter(|_| !self.has_warned) {
            self.bar.suspend(|| self.terminal.warn(format_args!("the first invalid run is {trouble}")));
            self.has_warned = true;
        }
        let mut text = format!("{done} of {}: {passed} passed, {failed} failed", done + to_come);
        if invalid > 0 {
            text += &format!(", {invalid} invalid");
        }
        // Until each worker has finished one, the pace would look slower than it is.
        if done - self.done_before >= self.workers {
            let left = self.bar.elapsed().mul_f64(to_come as f64 / (done - self.done_before) as f64);
            text += &format!("; about {} left", HumanDuration(left));
        }
        if self.bar.is_hidden() && self.last_line.elapsed() >= BETWEEN_LINES {
            self.terminal.note(&text);
            self.last_line = Instant::now();
        }
        self.bar.set_length((done + to_come) as u64);
        self.bar.set_position(done as u64);
        self.bar.set_message(text);
    }
}
