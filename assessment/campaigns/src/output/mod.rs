//! What a campaign found, in the forms that people and their tools read. Nothing here judges.

mod html;
mod junit;
mod plot;
mod spreadsheet;
pub mod terminal;
mod words;

use std::io::Write;

use config::InputError;
use record::ReportFormat;

use crate::folder::{CampaignFolder, REPORTS};
use crate::summary::CampaignSummary;

/// Writes every form into the campaign's folder. The page links to those runs' pages that are there.
pub fn write(summary: &CampaignSummary, folder: &CampaignFolder) -> Result<(), InputError> {
    REPORTS.into_iter().try_for_each(|format| {
        folder.write(&folder.report(format), |file| match format {
            ReportFormat::JUnit => file.write_all(junit::write(summary).as_bytes()),
            ReportFormat::Csv => Ok(spreadsheet::write(summary, file)?),
            ReportFormat::Html => file.write_all(html::write(summary, folder).as_bytes()),
            _ => serde_json::to_writer_pretty(&mut *file, summary)
                .map_err(Into::into)
                .and_then(|()| writeln!(file)),
        })
    })
}
