//! Coordinates as people and spreadsheets write them.

use config::INVALID_BYTE;
use serde_json::Value;

/// A number, or text that holds one.
pub(crate) fn of_json(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| parse(value.as_str()?))
}

/// Reads `-79.1`, `-79,1`, `7 886 163,7`, `79.1° W`, `W79.1` or `79°06'00"W`.
pub(crate) fn parse(text: &str) -> Option<f64> {
    if text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-'))
        && let Ok(plain) = text.parse::<f64>()
    {
        return plain.is_finite().then_some(plain);
    }
    let mut text = text.trim().replace(['\u{2212}', '\u{2013}'], "-");
    // Excel's degree sign is not UTF-8. Where nothing else could stand, losing it costs nothing.
    if hemisphere(&text).is_some() || text.contains('\'') || text.ends_with(INVALID_BYTE) {
        text = text.replace(INVALID_BYTE, "°");
    }
    // A spreadsheet's ways of keeping a number as text.
    let text = text.trim_start_matches(['\'', '=', '"']).trim_end_matches('"');
    let text = text.strip_suffix(" m").or(text.strip_suffix("deg")).unwrap_or(text).trim();
    let side = hemisphere(text);
    let text = if side.is_some() { text.trim_matches(SIDES).trim() } else { text };
    let (is_negative, digits) = match text.strip_prefix('-') {
        Some(_) if side.is_some() => return None,
        Some(rest) => (true, rest),
        None => (matches!(side, Some('S' | 'W')), text.strip_prefix('+').unwrap_or(text)),
    };
    let size = match side.is_some() || digits.contains(['°', 'º']) {
        true => sexagesimal(digits).or_else(|| decimal(digits)),
        false => decimal(digits),
    };
    size.map(|size| if is_negative { -size } else { size })
}

const SIDES: [char; 4] = ['N', 'S', 'E', 'W'];

/// The letter of the hemisphere that a number starts or ends with.
pub(crate) fn hemisphere(text: &str) -> Option<char> {
    let text = text.trim();
    [text.chars().next(), text.chars().last()].into_iter().flatten().find(|letter| SIDES.contains(letter))
}

/// Whether some text has a decimal number anywhere in it.
pub(crate) fn is_held_in(text: &str) -> bool {
    text.as_bytes().windows(3).any(|three| matches!(three, [b'0'..=b'9', b'.' | b',', b'0'..=b'9']))
}

/// Whether a mark in the text could as well mark thousands as decimals, as in `1,234`.
pub(crate) fn is_ambiguous(text: &str, mark: char) -> bool {
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    text.trim().trim_start_matches('-').split_once(mark).is_some_and(|(before, after)| {
        (1..=3).contains(&before.len())
            && !before.starts_with('0')
            && after.len() == 3
            && is_digits(before)
            && is_digits(after)
    })
}

fn sexagesimal(text: &str) -> Option<f64> {
    let parts =
        text.split(['°', 'º', '\'', '′', '’', '"', '″', '”', ' ', ':']).filter(|part| !part.is_empty());
    match parts.map(decimal).collect::<Option<Vec<_>>>()?[..] {
        [degrees] => Some(degrees),
        [degrees, minutes] if degrees.fract() == 0.0 && minutes < 60.0 => Some(degrees + minutes / 60.0),
        [degrees, minutes, seconds]
            if degrees.fract() + minutes.fract() == 0.0 && minutes.max(seconds) <= 60.0 =>
        {
            Some(degrees + minutes / 60.0 + seconds / 3600.0)
        }
        _ => None,
    }
}

/// The last point or comma marks the decimals, unless it is one of several. All other marks part thousands.
fn decimal(text: &str) -> Option<f64> {
    let mark = text.rfind(['.', ',']).filter(|&at| text.matches(&text[at..=at]).count() == 1);
    let (whole, fraction) = mark.map_or((text, ""), |at| (&text[..at], &text[at + 1..]));
    let groups: Vec<&str> = whole.split(['.', ',', ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let is_grouped_well = groups.len() == 1
        || (1..=3).contains(&groups[0].len()) && groups[1..].iter().all(|group| group.len() == 3);
    let plain = if mark.is_some() { format!("{}.{fraction}", groups.concat()) } else { groups.concat() };
    let starts_well = plain.starts_with(|first: char| first.is_ascii_digit() || first == '.');
    plain.parse().ok().filter(|number: &f64| is_grouped_well && starts_well && number.is_finite())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn every_spelling_gives_the_same_number() {
        for text in [
            "-79.1",
            " -79,1",
            "−79.1",
            "-7.91E1",
            "79.1 W",
            "W79,1",
            "79°06'00\"W",
            "79° 6′ W",
            "-79°6'",
            "'-79.1",
            "79\u{fffd}06'W",
        ] {
            assert!((parse(text).unwrap() + 79.1).abs() < 1e-12, "{text}");
        }
        for text in ["7886163.5", "7,886,163.5", "7.886.163,5", "7 886 163,5", "7'886'163.5", "7886163.5 m"] {
            assert_eq!(parse(text), Some(7_886_163.5), "{text}");
        }
    }

    #[test]
    fn what_is_not_one_number_is_refused() {
        for text in [
            "",
            "N",
            "NaN",
            "inf",
            "1e999",
            "35.1.2",
            "35.1 79.1",
            "35,1,79,1",
            "-79.1 W",
            "35°61'",
            "--1",
            "WP1",
        ] {
            assert_eq!(parse(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_number_survives_either_decimal_mark(number in -1e7..1e7f64) {
            prop_assert_eq!(parse(&number.to_string()), Some(number));
            prop_assert_eq!(parse(&number.to_string().replace('.', ",")), Some(number));
        }

        #[test]
        fn whatever_is_accepted_is_finite(text in "[-+0-9.,eEN°'\" −]{0,12}") {
            prop_assert!(parse(&text).is_none_or(f64::is_finite));
        }
    }
}
