//! Picking one of a file's several lines, surfaces or grids by its name.

use std::path::Path;

use config::{InputError, did_you_mean};

/// Which to take.
#[derive(Clone, Copy, Default)]
pub(crate) struct NameSelection<'a> {
    pub name: Option<&'a str>,
    /// A look at a file may settle for the first. A mission may not: it could be scored on the wrong one.
    pub settles_for_first: bool,
}

impl NameSelection<'_> {
    /// The index of the chosen one among `names`, of which there is at least one. `kind` is what they name.
    pub fn among(
        self,
        names: &[String],
        kind: &str,
        path: &Path,
        warnings: &mut Vec<InputError>,
    ) -> Result<usize, InputError> {
        const MOST_LISTED: usize = 20;
        let path = path.display();
        if let Some(wanted) = self.name {
            let alike = || names.iter().position(|name| name.to_lowercase() == wanted.trim().to_lowercase());
            return names.iter().position(|name| name == wanted).or_else(alike).ok_or_else(|| {
                InputError::new(format!("{path} has no {kind} named `{wanted}`"))
                    .help(did_you_mean(wanted, names.iter().map(String::as_str)))
            });
        }
        if names.len() == 1 {
            return Ok(0);
        }
        let listed: Vec<_> = names.iter().take(MOST_LISTED).map(|name| format!("`{name}`")).collect();
        let more = if names.len() > MOST_LISTED { " and more" } else { "" };
        let several = format!("{path} has {} {kind}s: {}{more}", names.len(), listed.join(", "));
        if self.settles_for_first {
            warnings
                .push(InputError::new(format!("{several}; this is the first")).help("choose with --name"));
            return Ok(0);
        }
        Err(InputError::new(several)
            .help(format!("choose one, as in `{{file: FILE, name: {:?}}}`", names[0])))
    }
}

/// Makes names fit to choose by: those that are missing or repeated get their number.
pub(crate) fn tell_apart(names: impl IntoIterator<Item = String>) -> Vec<String> {
    let names: Vec<String> = names.into_iter().collect();
    let mut counts = std::collections::BTreeMap::<&str, usize>::new();
    names.iter().for_each(|name| *counts.entry(name).or_default() += 1);
    let numbered = |(number, name): (usize, &String)| match counts[name.as_str()] {
        1 if !name.is_empty() => name.clone(),
        _ => format!("{name} {number}").trim_start().to_owned(),
    };
    (1..).zip(&names).map(numbered).collect()
}
