//! The report as GitHub's Markdown.

use scoring::{MetricResult, Report};

use crate::words;

pub(crate) fn write(report: &Report) -> String {
    let score = report.score.map(|score| format!("**Score: {} of 100.** ", words::score(score)));
    let (criteria, measurements): (Vec<_>, Vec<_>) =
        report.metrics.iter().partition(|metric| metric.limit.is_some());
    let mut facts = vec![format!("Seed: {}", report.seed), format!("Aids: {}", words::aids(report))];
    facts.extend(report.parameters.iter().map(|(name, value)| format!("Parameter {name}: {value}")));
    facts.extend(report.digest.iter().map(|digest| format!("Digest: {digest}")));
    facts.extend(words::link(report).iter().map(|line| format!("Link: {line}")));
    facts.extend(report.inputs.iter().map(|input| format!("Input: {input}")));
    facts.extend(report.warnings.iter().map(|warning| format!("Warning: {warning}")));
    let blocks = [
        format!("# {}: {}", words::verdict(report.verdict), text(&report.mission)),
        score.unwrap_or_default() + &text(&words::summary(report)),
        list(&report.reasons),
        tested(report),
        requirements(report),
        table("Criteria", &criteria, 6),
        table("Other measurements", &measurements, 4),
        events(report),
        format!("## The run\n\n{}", list(&facts)),
    ];
    blocks.into_iter().filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n"
}

fn requirements(report: &Report) -> String {
    let row = |it| format!("\n| {} |", words::requirement(it, report).map(|cell| text(&cell)).join(" | "));
    match report.requirements.iter().map(row).collect::<String>() {
        rows if rows.is_empty() => rows,
        rows => format!(
            "## Requirements\n\n| {} |\n| --- | --- | --- |{rows}",
            words::REQUIREMENT_HEADINGS.join(" | ")
        ),
    }
}

fn tested(report: &Report) -> String {
    let lines: Vec<_> =
        words::tested(&report.tested).iter().map(|(name, value)| format!("{name}: {value}")).collect();
    if lines.is_empty() { String::new() } else { format!("## What was tested\n\n{}", list(&lines)) }
}

fn events(report: &Report) -> String {
    let lines: Vec<_> = report.events.iter().map(words::event).collect();
    if lines.is_empty() { String::new() } else { format!("## Events\n\n{}", list(&lines)) }
}

fn list(items: &[String]) -> String {
    items.iter().map(|item| format!("- {}", text(item))).collect::<Vec<_>>().join("\n")
}

fn table(title: &str, metrics: &[&MetricResult], columns: usize) -> String {
    if metrics.is_empty() {
        return String::new();
    }
    let line = |cells: [&str; 6]| format!("\n| {} |", cells[..columns].join(" | "));
    let row = |metric: &&MetricResult| {
        let result = words::result(metric.status);
        line([
            &words::key(metric.category),
            &text(&metric.vehicle),
            &text(words::label(metric)),
            &words::value(metric),
            &words::limit(metric),
            &if metric.passed == Some(false) { format!("**{result}**") } else { result.into() },
        ])
    };
    let header = line(["Category", "Vehicle", "Metric", "Value", "Limit", "Result"]);
    let rule = line(["---", "---", "---", "--:", "--:", "---"]);
    format!("## {title}\n{header}{rule}{}", metrics.iter().map(row).collect::<String>())
}

/// Escapes what could begin markup, a link or a block, and leaves the rest easy to read as it is.
fn text(text: &str) -> String {
    let text = words::one_line(text.trim());
    let mut safe = String::new();
    for (index, letter) in text.char_indices() {
        let (before, after) = (&text[..index], &text[index + letter.len_utf8()..]);
        let is_markup = match letter {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '#' | '$' | '@' => true,
            '_' => !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)),
            '-' | '+' => before.is_empty(),
            ':' => after.starts_with(|next: char| next == '/' || next.is_alphabetic()),
            '.' | ')' => before.ends_with("www") || before.chars().all(|digit| digit.is_ascii_digit()),
            _ => false,
        };
        safe.extend(is_markup.then_some('\\').into_iter().chain([letter]));
    }
    safe
}
