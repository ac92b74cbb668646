//! The page with a short video of each incident in it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use config::InputErrors;
use record::{RecordReader, ReportFormat, RunFolder};
use scenario::Scenario;
use scoring::Report;

use crate::history::RunHistory;
use crate::html::{self, EventImages};

/// Each takes up to 1 MB.
const MOST_CLIPS: usize = 12;
/// In seconds.
const BEFORE: f64 = 6.0;
const AFTER: f64 = 2.0;

/// A part of a run to make a video of.
pub struct ClipRequest<'a> {
    /// That of the incident.
    pub number: usize,
    /// The one to follow.
    pub vehicle: &'a str,
    /// In the mission's time.
    pub span: [f64; 2],
}

/// Writes the page of the run in `run` into `out`. `make_clip` gives an MP4.
pub fn write_page_with_clips(
    report: &Report,
    run: &RunFolder,
    mission: &Scenario,
    out: &RunFolder,
    mut make_clip: impl FnMut(&ClipRequest) -> Result<Vec<u8>, InputErrors>,
) -> Result<(), InputErrors> {
    let reader = RecordReader::open(run)?;
    let history = RunHistory::new(&reader.manifest().clone(), reader, report).with_faults_of(Some(mission));
    let mut clips = EventImages::new();
    for index in history.separate_incidents().into_iter().take(MOST_CLIPS).filter(|_| report.sim_time_s > 0.0)
    {
        let (moment, time) = (&history.moments[index], history.moments[index].tick.seconds());
        let clip = make_clip(&ClipRequest {
            number: moment.number.unwrap_or_default(),
            vehicle: &history.tracks[moment.vehicle.unwrap_or(0)].name,
            span: [(time - BEFORE).max(0.0), time + AFTER],
        })?;
        clips.insert(index, format!("data:video/mp4;base64,{}", BASE64_STANDARD.encode(clip)));
    }
    let page = html::write(report, &history, Some(mission), run, &clips);
    Ok(out.write_whole(&out.report(ReportFormat::Html), page.as_bytes())?)
}
