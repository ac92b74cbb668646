//! Telling the user why a stack does nothing.

use super::StackSession;
use crate::stack::error_lines::ErrorLines;
use crate::stack::log;

/// Findings, to follow a sentence.
pub(super) fn listed(findings: &[String]) -> String {
    findings.iter().map(|finding| format!("; {finding}")).collect()
}

impl StackSession<'_> {
    /// From what the stack has printed if it was started here, or else from `/rosout`.
    fn error_lines(&self) -> ErrorLines {
        let printed = self.args.stack.as_ref().and_then(|_| log::error_lines(&self.folder.stack_log()).ok());
        printed.filter(|lines| !lines.findings().is_empty()).unwrap_or_else(|| self.exchange.logged.clone())
    }

    pub(super) fn last_errors(&self) -> Vec<String> {
        self.error_lines().findings()
    }

    /// Warns of these, and of the stack's last errors.
    pub(super) fn warn_of(&mut self, findings: Vec<String>) {
        [findings, self.last_errors()]
            .concat()
            .iter()
            .for_each(|finding| self.exchange.warning_log.warn(finding));
    }

    /// Tells what has become of the goals, and the stack's last errors, while the wait for it goes on.
    pub(super) fn explain_wait(&self) {
        for finding in [self.exchange.goal_states(), self.last_errors()].concat() {
            tracing::info!("Nothing moves yet: {}", finding.replace(char::is_control, ""));
        }
    }

    /// The reason of a run that did not start within `wait` seconds.
    pub(super) fn why_no_start(&self, wait: f64, awaited: String) -> String {
        let unanswered = self.called_at.and_then(|then| self.exchange.unanswered(then));
        let awaited = unanswered.map_or(awaited, |(topic, _)| topic.into());
        let mut findings = self.exchange.findings();
        findings.truncate(5);
        findings.extend(self.last_errors());
        let lead = if self.exchange.sees_other_nodes() {
            "the stack did not start the mission"
        } else {
            "no stack came"
        };
        let mend = match self.args.stack {
            Some(_) => format!("See {}", self.folder.stack_log().display()),
            None if self.exchange.sees_other_nodes() => "See what the stack has printed".into(),
            None => "Start it with --stack".into(),
        };
        let or_wait = if self.error_lines().has_errors() { "" } else { ", or raise --wait-for-stack" };
        format!("{lead}: the run waited {wait} s for {awaited}{}. {mend}{or_wait}", listed(&findings))
    }
}
