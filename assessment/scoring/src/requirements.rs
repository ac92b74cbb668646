//! The requirements that criteria test, each with what became of it.

use crate::{MetricResult, MetricStatus, RequirementResult};

/// In the order of their identifiers, in which numbers count as numbers.
pub(crate) fn of(metrics: &[MetricResult]) -> Vec<RequirementResult> {
    use MetricStatus::*;
    let mut ids: Vec<&String> = metrics.iter().filter_map(|metric| metric.requirement.as_ref()).collect();
    ids.sort_by_cached_key(|id| {
        let parts = id.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        parts.map(|part| (if part[0].is_ascii_digit() { part.len() } else { 0 }, part)).collect::<Vec<_>>()
    });
    ids.dedup();
    let result = |id: &String| {
        let own = || metrics.iter().filter(|metric| metric.requirement.as_ref() == Some(id));
        // A criterion has been tested if it was for one of its vehicles.
        let is_tested =
            |one: &MetricResult| own().any(|it| it.criterion == one.criterion && it.status == Passed);
        let status = [Failed, NotEvaluated, NotApplicable, Passed]
            .into_iter()
            .find(|it| own().any(|own| own.status == *it && !(*it == NotApplicable && is_tested(own))));
        let mut criteria: Vec<String> = own().filter_map(|metric| metric.criterion.clone()).collect();
        criteria.dedup();
        RequirementResult { id: id.clone(), status: status.unwrap_or(NotJudged), criteria }
    };
    ids.into_iter().map(result).collect()
}
