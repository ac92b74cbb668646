//! The text of a URDF, expanded by the ROS project's own `xacro` if it needs that and the user allows it.

use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use config::{InputError, SourceLocation, store, xml};

use super::UrdfSource;
use super::packages::PackageFinder;

const LARGEST_FILE: u64 = 16 << 20;

/// The URDF, and the name under which messages give its lines. A run's folder keeps it, so only the first run expands.
pub(super) fn read_expanded(
    path: &Path,
    source: &UrdfSource,
    packages: &PackageFinder,
) -> Result<(String, PathBuf), InputError> {
    store::value(&format!("URDF of {}", path.display()), || {
        let text = xml::decode(&config::read_at_most(path, LARGEST_FILE)?, path)?;
        if !xml::read(path, &text, |file| Ok(has_macros(file)))? {
            return match source.args.keys().next() {
                Some(name) => Err(InputError::new(format!(
                    "{} has no xacro in it, so it has no argument `{name}`",
                    path.display()
                ))
                .help("remove the argument")),
                None => Ok((text, path.into())),
            };
        }
        if !source.may_expand {
            return Err(InputError::new(format!(
                "{} is a xacro file, and expanding it can run any Python code",
                path.display()
            ))
            .help("add --trust if you trust it, or give the URDF that `xacro` makes of it"));
        }
        let expanded =
            expand(path, source, packages).map_err(|error| error.or_at(&SourceLocation::file(path)))?;
        Ok((expanded, format!("{} (expanded)", path.display()).into()))
    })
}

fn has_macros(file: &xml::XmlFile) -> bool {
    file.root().descendants().any(|node| {
        let is_macro = node.tag_name().namespace().is_some_and(|space| space.contains("xacro"));
        let mut texts = node.attributes().map(|it| it.value()).chain(node.text().filter(|_| node.is_text()));
        is_macro || texts.any(|text| text.contains("${") || text.contains("$(arg "))
    })
}

/// That which fieldtrial runs in, that which `make build` has installed, or else the user's.
fn python() -> PathBuf {
    let own = std::env::current_exe()
        .ok()
        .and_then(|program| Some(program.parent()?.parent()?.join("xacro/bin/python")));
    crate::ImportOptions::current().python.or(own.filter(|path| path.is_file())).unwrap_or("python3".into())
}

fn expand(path: &Path, source: &UrdfSource, packages: &PackageFinder) -> Result<String, InputError> {
    const HOW_TO_INSTALL: &str = "source a ROS 2 that has xacro, or run `pip install xacro`";
    let cannot_run =
        |error: io::Error| InputError::new(format!("cannot run xacro: {error}")).help(HOW_TO_INSTALL);
    let mut log = tempfile::tempfile().map_err(cannot_run)?;
    let mut child = Command::new(python())
        .args(["-c", include_str!("expand_xacro.py")])
        .arg(std::path::absolute(path).map_err(cannot_run)?)
        .args(source.args.iter().map(|(name, value)| format!("{name}:={value}")))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(log.try_clone().map_err(cannot_run)?)
        .spawn()
        .map_err(cannot_run)?;
    let outcome = converse(&mut child, packages);
    _ = child.kill();
    _ = child.wait();
    match outcome.map_err(cannot_run)? {
        XacroOutcome::Expanded(text) => Ok(text),
        XacroOutcome::NoPackage(error) => Err(error),
        XacroOutcome::NotInstalled => Err(InputError::new("xacro is not installed").help(HOW_TO_INSTALL)),
        XacroOutcome::Failed => {
            let mut said = Vec::new();
            log.rewind().and_then(|()| log.take(4000).read_to_end(&mut said)).map_err(cannot_run)?;
            let said = String::from_utf8_lossy(&said);
            let help = match said.contains("No such file") {
                true => {
                    "build and source its workspace, or give the folder of the built packages with --package-path"
                }
                false => {
                    "give an argument with --xacro-arg NAME:=VALUE, or in a file as `{file: FILE, args: {NAME: VALUE}}`"
                }
            };
            Err(InputError::new(format!("xacro cannot expand it: {}", said.trim())).help(help))
        }
    }
}

enum XacroOutcome {
    Expanded(String),
    NoPackage(InputError),
    NotInstalled,
    Failed,
}

/// Answers the script's questions until it gives a result.
fn converse(child: &mut Child, packages: &PackageFinder) -> io::Result<XacroOutcome> {
    let (mut answers, output) =
        child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let mut output = BufReader::new(output.take(4 * LARGEST_FILE));
    loop {
        let mut line = String::new();
        output.read_line(&mut line)?;
        match line.trim_end().split_once(' ').unwrap_or((line.trim_end(), "")) {
            ("find", package) => match packages.find(package) {
                Ok(folder) => answers.write_all(&[folder.as_os_str().as_bytes(), b"\n"].concat())?,
                Err(error) => return Ok(XacroOutcome::NoPackage(error)),
            },
            ("done", _) => return io::read_to_string(output).map(XacroOutcome::Expanded),
            ("missing", _) => return Ok(XacroOutcome::NotInstalled),
            _ => return Ok(XacroOutcome::Failed),
        }
    }
}
