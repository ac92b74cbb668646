//! Shares, parameters and settings as text.

use indexmap::IndexMap;

/// Only all is 100 %, and only none is 0 %.
pub(crate) fn percent(share: f64) -> String {
    let text = |decimals: usize| format!("{:.decimals$}", share * 100.0);
    let is_clear = |text: &String| {
        !(1e-9..1.0 - 1e-9).contains(&share) || text.parse().is_ok_and(|shown: f64| shown % 100.0 != 0.0)
    };
    format!("{} %", (0..5).map(text).find(is_clear).unwrap_or_else(|| text(5)))
}

pub(crate) fn values(parameters: &IndexMap<String, String>) -> String {
    parameters.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
}

/// As `sh` needs it.
pub(crate) fn quoted(word: &str) -> String {
    match word.chars().all(|letter| letter.is_alphanumeric() || "_-./=,:".contains(letter))
        && !word.is_empty()
    {
        true => word.into(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}

pub(crate) fn as_flags(settings: &[String]) -> String {
    settings.iter().map(|setting| format!("--set {}", quoted(setting))).collect::<Vec<_>>().join(" ")
}
