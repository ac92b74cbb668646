//! An error in the user's input: where it is, what it is, and how to mend it.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

/// Where in the input something was written.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct SourceLocation {
    /// The file as the user named it, or the flag that gave the value.
    pub file: String,
    /// Counted from 1; 0 when the place is the whole file.
    pub line: usize,
    /// The text of that line, for showing with an error.
    #[serde(skip)]
    pub excerpt: String,
    /// What paths written here are relative to.
    #[serde(skip)]
    pub folder: PathBuf,
}

impl SourceLocation {
    /// A file as a whole.
    pub fn file(path: &Path) -> Self {
        let folder = path.parent().unwrap_or(Path::new("")).to_owned();
        Self { file: path.display().to_string(), folder, ..Self::default() }
    }

    /// A line of the same file, whose text is `excerpt`.
    pub fn at_line(&self, line: usize, excerpt: &str) -> Self {
        const LONGEST_EXCERPT: usize = 120;
        Self { line, excerpt: excerpt.trim().chars().take(LONGEST_EXCERPT).collect(), ..self.clone() }
    }

    /// An error at this place.
    pub fn error(&self, message: impl Into<String>) -> InputError {
        InputError::new(message).or_at(self)
    }
}

impl fmt::Display for SourceLocation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => write!(out, "{}", self.file),
            line => write!(out, "{}:{line}", self.file),
        }
    }
}

/// One thing that is wrong with the input, or that deserves a warning.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct InputError {
    /// Where it is, if it is in a file.
    #[serde(flatten)]
    pub place: Option<Box<SourceLocation>>,
    /// The cause.
    pub message: String,
    /// The mend.
    pub help: Option<String>,
}

impl InputError {
    /// An error that has no place yet.
    pub fn new(message: impl Into<String>) -> Self {
        Self { place: None, message: message.into(), help: None }
    }

    /// Says how to mend it.
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Gives it a place, unless it knows a better one.
    pub fn or_at(self, place: &SourceLocation) -> Self {
        Self { place: self.place.or_else(|| Some(Box::new(place.clone()))), ..self }
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Some(place) => write!(out, "{place}: {}", self.message)?,
            None => write!(out, "{}", self.message)?,
        }
        if let Some(place) = self.place.as_ref().filter(|place| !place.excerpt.is_empty()) {
            write!(out, "\n{:>6} | {}", place.line, place.excerpt)?;
        }
        self.help.iter().try_for_each(|help| write!(out, "\n  help: {help}"))?;
        let excerpt = self.place.as_ref().map(|place| &place.excerpt);
        let mut texts = [Some(&self.message), excerpt, self.help.as_ref()].into_iter().flatten();
        match texts.find_map(|text| text.chars().find(|letter| [INVALID_BYTE, '\0'].contains(letter))) {
            Some('\0') => write!(out, "\n  note: the file has NUL bytes, as UTF-16 has; save it as UTF-8"),
            Some(_) => write!(out, "\n  note: {INVALID_BYTE} stands for bytes that are not UTF-8"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for InputError {}

/// Every error found so far, so that the user can mend them in one go.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct InputErrors(Vec<InputError>);

impl InputErrors {
    /// Adds an error, unless it is already known or there are more than anyone would read.
    pub fn push(&mut self, error: InputError) {
        const MOST: usize = 200;
        if self.0.len() < MOST && !self.0.contains(&error) {
            self.0.push(error);
        }
    }

    /// Unwraps a result, keeping its errors for later.
    pub fn keep<T>(&mut self, result: Result<T, impl Into<InputErrors>>) -> Option<T> {
        result.map_err(|errors| errors.into().0.into_iter().for_each(|error| self.push(error))).ok()
    }

    /// `value` if nothing was found wrong. It may be `None` only after an error.
    pub fn or_value<T>(self, value: Option<T>) -> Result<T, Self> {
        value.filter(|_| self.0.is_empty()).ok_or(self)
    }

    /// Gives a place to those that have none.
    pub fn or_at(self, place: &SourceLocation) -> Self {
        Self(self.0.into_iter().map(|error| error.or_at(place)).collect())
    }

    /// The errors, in the order they were found.
    pub fn as_slice(&self) -> &[InputError] {
        &self.0
    }
}

impl From<InputError> for InputErrors {
    fn from(error: InputError) -> Self {
        Self(vec![error])
    }
}

impl fmt::Display for InputErrors {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let errors: Vec<String> = self.0.iter().map(InputError::to_string).collect();
        out.write_str(&errors.join("\n"))
    }
}

impl std::error::Error for InputErrors {}

/// The candidate that `word` is most likely a misspelling of.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LEAST_LIKENESS: f64 = 0.8;
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&word, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness >= LEAST_LIKENESS)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// Help for an unknown `word`: the closest candidate, or else all of them.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let candidates: Vec<&str> = candidates.into_iter().collect();
    match closest(word, candidates.iter().copied()) {
        Some(candidate) => format!("did you mean `{candidate}`?"),
        None if candidates.is_empty() => "there is nothing to choose from here".into(),
        None => format!("choose from: {}", candidates.join(", ")),
    }
}

/// The index of a name among the `known` names of some `kind` of thing.
pub fn find_name<'a>(
    name: &str,
    kind: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Result<usize, InputError> {
    let known: Vec<&str> = known.into_iter().collect();
    known.iter().position(|known| *known == name).ok_or_else(|| {
        InputError::new(format!("no {kind} is named `{name}`"))
            .help(did_you_mean(name, known.iter().copied()))
    })
}

/// What bytes that are not valid in a file's encoding are decoded to.
pub const INVALID_BYTE: char = char::REPLACEMENT_CHARACTER;
