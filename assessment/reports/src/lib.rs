//! A scored run in the forms that people and their tools read, and two runs compared.
//!
//! Nothing here measures or judges. What a mission has named stays text in every form.

mod clips;
mod commanded;
mod compare;
mod features;
mod geojson;
pub mod history;
mod html;
mod junit;
mod kml;
mod live;
mod markdown;
mod markup;
mod spreadsheet;
pub mod terminal;
mod track;
mod words;

/// What other reports are made of, so that they look the same and are as safe.
pub mod kit {
    pub use crate::compare::is_more_better;
    pub use crate::html::{DRAWING_SCRIPT, STYLE, backdrop, data_url, facts, page, section, with_prose};
    pub use crate::junit::problem;
    pub use crate::markup::{Element, element};
    pub use crate::spreadsheet::{number as cell_number, text as cell_text};
    pub use crate::terminal::table;
    pub use crate::track::vehicle_colour;
    pub use crate::words::{clock, driven_with, key, limit, one_line, title, value};
}

use std::cell::LazyCell;

pub use clips::{ClipRequest, write_page_with_clips};
pub use compare::RunComparison;
pub use live::LiveMap;
use record::{Error, RecordReader, ReportFormat, RunFolder};
use scenario::Scenario;
use scoring::Report;

use crate::history::RunHistory;

/// Writes the report of the run in `run` into `out`. Without its `mission`, the page has no pictures.
pub fn write(
    report: &Report,
    formats: &[ReportFormat],
    run: &RunFolder,
    mission: Option<&Scenario>,
    out: &RunFolder,
) -> Result<(), Error> {
    let reader = RecordReader::open(run)?;
    let history =
        LazyCell::new(|| RunHistory::new(&reader.manifest().clone(), reader, report).with_faults_of(mission));
    formats.iter().try_for_each(|&format| {
        let text = match format {
            ReportFormat::Json => report.to_json(),
            ReportFormat::JUnit => junit::write(report),
            ReportFormat::Csv => spreadsheet::write(report),
            ReportFormat::Markdown => markdown::write(report),
            ReportFormat::GeoJson => geojson::write(&features::of(&history, report)),
            ReportFormat::Kml => kml::write(&report.mission, &features::of(&history, report)),
            ReportFormat::Html => html::write(report, &history, mission, run, &html::EventImages::new()),
        };
        out.write_whole(&out.report(format), text.as_bytes())
    })
}
