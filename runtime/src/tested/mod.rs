//! What the report says of the stack that was tested.

mod secrets;

use std::path::Path;
use std::process::{Command, Stdio};

use record::TestedStack;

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

/// That of the first file in the command that Git tracks. A command that names no file gets the working folder's.
fn find_commit(command: &str) -> Option<TestedStack> {
    let words = command.split(|letter: char| letter.is_whitespace() || "'\";:=".contains(letter));
    // The interpreter says nothing of the stack.
    let is_source =
        |path: &&Path| path.exists() && path.parent().is_none_or(|folder| !folder.ends_with("bin"));
    let paths: Vec<&Path> = words.filter(|word| *word != ".").map(Path::new).filter(is_source).collect();
    let here = paths.is_empty().then_some(Path::new("."));
    paths.into_iter().chain(here).take(10).find_map(|path| {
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
