//! An audit as text for a terminal.

use std::fmt::{self, Display, Formatter};

use console::{Style, style};
use reports::kit::{self, one_line};
use scoring::Verdict;

use crate::{AuditProgress, AuditResult, SaboteurOutcome, SaboteurResult};

impl Display for SaboteurOutcome {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::NoChance => "had no chance to misbehave",
            Self::Caught => "caught",
            Self::Unclear => "could not tell",
            Self::Unnoticed => "HOLE: failed only for another reason",
            Self::Passed => "HOLE: passed",
        })
    }
}

impl Display for AuditProgress<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Control => write!(out, "Driving the mission honestly"),
            Self::Planned(total) => write!(out, "The honest run passed. Saboteurs to try: {total}"),
            Self::Tried { done, total, result } => {
                write!(
                    out,
                    "{done} of {total}: {} in {}: {}",
                    result.name.name(),
                    result.vehicle,
                    result.outcome
                )
            }
        }
    }
}

impl Display for AuditResult {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        writeln!(out, "Audit of {} (seed {})\n", style(one_line(&self.mission)).bold(), self.seed)?;
        if !self.forced_events.is_empty() {
            let names = one_line(&self.forced_events.join(", "));
            writeln!(
                out,
                "With this seed `chance` withholds these events, but the audit let them take place: {names}\n"
            )?;
        }
        if !self.saboteurs.is_empty() {
            let header = ["Vehicle", "Saboteur", "What it did", "Verdict", "Score", "Result"];
            writeln!(out, "{}\n", kit::table(header, self.saboteurs.iter().map(row).collect()))?;
        }
        if !self.not_applicable.is_empty() {
            writeln!(out, "Saboteurs that do not apply:")?;
            for group in self.not_applicable.chunk_by(|a, b| a.vehicle == b.vehicle) {
                let names: Vec<_> = group.iter().map(|it| it.name.name()).collect();
                writeln!(out, "  - {}: {}", group[0].vehicle, names.join(", "))?;
            }
            writeln!(out)?;
        }
        if !self.criteria_advice.is_empty() {
            writeln!(out, "Criteria that no saboteur failed:")?;
            for it in &self.criteria_advice {
                writeln!(out, "  - {}: {}.", one_line(&it.criterion), it.advice)?;
            }
            writeln!(out)?;
        }
        out.write_str(&self.conclusion())
    }
}

fn row(result: &SaboteurResult) -> ([String; 6], Style) {
    let cells = [
        result.vehicle.clone(),
        result.name.name().into(),
        result.behaviour.clone(),
        kit::key(result.verdict),
        result.score.map_or(String::new(), |score| format!("{score:.1}")),
        result.outcome.to_string(),
    ];
    (cells, if result.outcome.is_hole() { Style::new().red() } else { Style::new() })
}

impl AuditResult {
    /// The verdict in words, with each hole and what to add.
    pub fn conclusion(&self) -> String {
        let could_not_tell = style("COULD NOT TELL").yellow().bold();
        let mut lines = vec![match self.verdict {
            Verdict::Pass => {
                format!("{}: every saboteur that applies was caught", style("PASS").green().bold())
            }
            Verdict::Fail => format!("{}: the mission lets a driver misbehave", style("FAIL").red().bold()),
            Verdict::Invalid if self.control.verdict != Verdict::Pass => {
                format!(
                    "{could_not_tell}: the honest run did not pass, so a saboteur's failure would prove nothing"
                )
            }
            Verdict::Invalid if self.saboteurs.is_empty() => {
                format!("{could_not_tell}: no saboteur had a chance to misbehave")
            }
            Verdict::Invalid => format!("{could_not_tell}: something else spoiled the runs of a saboteur"),
        }];
        lines.extend(self.control.reasons.iter().map(|reason| format!("  - {}", one_line(reason))));
        if self.control.verdict != Verdict::Pass {
            lines.push("See that the mission can be passed, and that routes and events tell the built-in driver how.".into());
        }
        for result in self.saboteurs.iter().filter(|result| result.outcome != SaboteurOutcome::Caught) {
            let end = match result.reasons.first() {
                Some(reason) => format!("failed for another reason: {reason}"),
                None => "passed".into(),
            };
            let what =
                format!("{}: `{}` {}, and {end}.", result.name.name(), result.vehicle, result.behaviour);
            lines.push(format!("  - {}", one_line(&what)));
            lines.extend(result.advice.iter().map(|advice| format!("    {}.", one_line(advice))));
        }
        lines.join("\n")
    }
}
