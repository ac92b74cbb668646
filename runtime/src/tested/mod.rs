//! What the report says of the stack that was tested.

mod secrets;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use record::TestedStack;
use regex_lite::{Captures, Regex};

use self::secrets::without_secrets;

/// What the user says of the stack.
#[derive(Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct TestedArgs {
    /// A fact for the report, such as branch=main. It can be given many times
    #[arg(long = "label", value_name = "NAME=VALUE", value_parser = label)]
    pub labels: Vec<(String, String)>,
    /// The stack's commit, for the report [default: that of the files that --stack names]
    #[arg(long, value_name = "COMMIT")]
    pub stack_commit: Option<String>,
    /// The stack's container image, for the report
    #[arg(long, value_name = "IMAGE")]
    pub stack_image: Option<String>,
}

fn label(text: &str) -> Result<(String, String), &'static str> {
    let pair = text.split_once('=').filter(|(name, _)| !name.trim().is_empty());
    pair.map(|(name, value)| (name.trim().into(), value.into())).ok_or("write it like branch=main")
}

impl TestedArgs {
    pub(crate) fn describe(&self, command: Option<&str>) -> TestedStack {
        // A script passes a variable that is not set as an empty value.
        let given = |value: &Option<String>| value.clone().filter(|value| !value.is_empty());
        let (commit, image) = (given(&self.stack_commit), given(&self.stack_image));
        let found = command.filter(|_| commit.is_none() && image.is_none()).and_then(find_commit);
        TestedStack {
            command: command.map(without_secrets),
            image: image.as_deref().map(secrets::without_passwords_in_addresses),
            labels: self.labels.iter().cloned().collect(),
            ..found.unwrap_or(TestedStack { commit, ..TestedStack::default() })
        }
    }
}

/// With `~` and the variables of the environment in place.
fn expanded(word: &str) -> String {
    let variable = Regex::new(r"^~|\$\{?(\w+)\}?").expect("the pattern is valid");
    let value = |found: &Captures| {
        std::env::var(found.get(1).map_or("HOME", |it| it.as_str())).unwrap_or(found[0].into())
    };
    variable.replace_all(word, value).into()
}

/// The files and the folders that a command names. One that names none gets its working folder.
fn sources(command: &str) -> Vec<PathBuf> {
    let words: Vec<String> =
        secrets::words_of(command).iter().map(|word| expanded(word.trim_end_matches(';'))).collect();
    let (mut folder, mut found, mut may_name_others) = (PathBuf::new(), Vec::new(), false);
    for (index, word) in words.iter().enumerate() {
        let before = index.checked_sub(1).map_or("", |before| &words[before]);
        let name = word.strip_prefix(record::FUNCTION_PREFIX).and_then(|it| it.split(':').next());
        let path = folder.join(name.or(word.rsplit('=').next()).unwrap_or(word));
        // What sets up the stack, or interprets it, says nothing of it.
        let is_tool =
            ["source", "."].contains(&before) || path.parent().is_some_and(|it| it.ends_with("bin"));
        if before == "cd" {
            folder = path;
        } else if path.exists() {
            found.extend((word != "." && !is_tool).then_some(path));
        } else {
            may_name_others |= word.contains(['$', ' ']) || word.contains('/') && !word.contains('=');
        }
    }
    let here = if folder == Path::new("") { ".".into() } else { folder };
    if found.is_empty() && !may_name_others { vec![here] } else { found }
}

/// That of the first of those that Git tracks.
fn find_commit(command: &str) -> Option<TestedStack> {
    sources(command).into_iter().take(10).find_map(|path| {
        let whole = path.canonicalize().ok()?;
        let folder = if whole.is_dir() { &whole } else { whole.parent()? };
        let git = |arguments: &[&str]| {
            let mut git = Command::new("git");
            git.args(["--no-optional-locks", "--literal-pathspecs", "-C"]).arg(folder).args(arguments);
            let output = git.stdin(Stdio::null()).output().ok().filter(|output| output.status.success())?;
            Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
        };
        git(&["ls-files", "--error-unmatch", "--", whole.to_str()?])?;
        Some(TestedStack {
            commit: Some(git(&["rev-parse", "HEAD"])?),
            commit_of: Some(path.display().to_string()),
            has_changes: Some(!git(&["status", "--porcelain", "--untracked-files=no"])?.is_empty()),
            ..TestedStack::default()
        })
    })
}
