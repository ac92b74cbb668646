//! Keeping control characters, from files or from a stack, away from the terminal.

/// Bold, red, green, yellow and their end: all that our own reports are styled with.
const STYLES: [&str; 5] = ["\x1b[0m", "\x1b[1m", "\x1b[31m", "\x1b[32m", "\x1b[33m"];

/// The marks that turn the direction of text can disguise a line, as an escape sequence can.
fn is_unsafe(letter: char) -> bool {
    letter.is_control() && !['\n', '\t'].contains(&letter)
        || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Writes them out as `\u001b`, which in a JSON string means the same.
pub fn escaped(text: &str, keeps_styles: bool) -> String {
    let mut printable = String::with_capacity(text.len());
    for (at, letter) in text.char_indices() {
        let is_style = || keeps_styles && STYLES.iter().any(|style| text[at..].starts_with(style));
        match is_unsafe(letter) && !is_style() {
            true => printable += &format!("\\u{:04x}", u32::from(letter)),
            false => printable.push(letter),
        }
    }
    printable
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_styles_pass_and_only_when_asked() {
        let text = "\x1b[1mé\x1b[0m\t\x1b]0;title\x07\r\u{9b}2J\n";
        assert_eq!(escaped(text, true), "\x1b[1mé\x1b[0m\t\\u001b]0;title\\u0007\\u000d\\u009b2J\n");
        assert!(!escaped(text, false).contains('\x1b'));
    }
}
