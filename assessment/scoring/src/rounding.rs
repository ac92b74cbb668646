//! Keeping the rounding of numbers out of verdicts, and out of the way of those who read them.

/// Two amounts that differ by no more than this are equal but for the arithmetic that led to them.
pub(crate) const SLACK: f64 = 1e-9;

/// `least` decimals, or as many more as it takes for a value not to look like its limit.
pub fn decimals_apart(value: f64, limit: f64, least: usize) -> usize {
    (least..=9).find(|&it| format!("{value:.it$}") != format!("{limit:.it$}")).unwrap_or(least)
}

/// The value, to [`decimals_apart`].
pub(crate) fn beside(value: f64, limit: f64, least: usize) -> String {
    format!("{value:.*}", decimals_apart(value, limit, least))
}

/// The limit that it is shown beside, with no zeros at its end.
pub(crate) fn limit_beside(value: f64, limit: f64) -> String {
    beside(limit, value, 3).trim_end_matches('0').trim_end_matches('.').into()
}
